#include "editor/ui.h"

#include <imgui.h>

#include <backends/imgui_impl_opengl3.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace {

constexpr float FONT_POINTS = 14, HELP_WIDTH = 340, TAG_MARGIN = UI_TAG_MARGIN;
constexpr uint32_t ACCENT = 0x2f6fb5ff;

std::vector<void (*)()> scope_ends; // the innermost last
int window_depth, struck_key;
bool draws_in_front;
std::vector<ImDrawVert> drawn;

ImVec4 rgba(uint32_t color) {
    return {float(color >> 24) / 255, float(color >> 16 & 255) / 255, float(color >> 8 & 255) / 255,
            float(color & 255) / 255};
}

ImVec2 vec(ui_point point) {
    return {point.x, point.y};
}

ImVec2 far_corner(ui_box box) {
    return {box.x + box.width, box.y + box.height};
}

ImU32 ink(uint32_t color) {
    return ImGui::ColorConvertFloat4ToU32(rgba(color));
}

ImTextureID texture_id(uint32_t texture) {
    return reinterpret_cast<ImTextureID>(uintptr_t(texture)); // NOLINT(performance-no-int-to-ptr): as the back end asks
}

ImDrawList *sheet() {
    if (draws_in_front) return ImGui::GetForegroundDrawList();
    return window_depth ? ImGui::GetWindowDrawList() : ImGui::GetBackgroundDrawList();
}

void set_style() {
    ImGuiStyle &style = ImGui::GetStyle();
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 3;
    style.ItemSpacing = {6, 4};
    style.ScrollbarSize = 11;
    const struct {
        ImGuiCol part;
        uint32_t color;
    } colors[] = {{ImGuiCol_WindowBg, 0x1b1f26f5}, {ImGuiCol_PopupBg, 0x14171cff},       {ImGuiCol_FrameBg, 0x2c333eff},
                  {ImGuiCol_Button, 0x363f4dff},   {ImGuiCol_Header, 0x33507aff},        {ImGuiCol_TitleBg, 0x2c333eff},
                  {ImGuiCol_Text, UI_WHITE},       {ImGuiCol_PlotHistogram, 0x4f93ddff}, {ImGuiCol_SliderGrab, ACCENT}};
    for (const auto &each : colors) style.Colors[each.part] = rgba(each.color);
}

void map_keys(ImGuiIO &io) {
#define MAP_KEY(name, imgui_name) io.KeyMap[ImGuiKey_##imgui_name] = UI_KEY_##name;
    UI_TEXT_KEYS(MAP_KEY)
    const int keys[][2] = {{ImGuiKey_A, 'a'}, {ImGuiKey_C, 'c'}, {ImGuiKey_V, 'v'},
                           {ImGuiKey_X, 'x'}, {ImGuiKey_Y, 'y'}, {ImGuiKey_Z, 'z'}};
    for (const auto &each : keys) io.KeyMap[each[0]] = each[1];
}

bool scope(bool is_begun, void (*end)()) {
    if (is_begun) scope_ends.push_back(end);
    return is_begun;
}

void end_window() {
    window_depth--;
    ImGui::End();
}

bool begin(const char *name, bool *is_open, ImGuiWindowFlags flags) {
    window_depth++;
    if (scope(ImGui::Begin(name, is_open, flags), end_window)) return true;
    end_window();
    return false;
}

int on_typing_key(ImGuiInputTextCallbackData *data) {
    const auto *typing = static_cast<const ui_typing *>(data->UserData);
    if (data->EventFlag == ImGuiInputTextFlags_CallbackAlways) {
        data->CursorPos = data->SelectionStart = data->SelectionEnd = data->BufTextLen; // taking the focus selects all
        return 0;
    }
    std::vector<char> text(data->Buf, data->Buf + data->BufSize);
    typing->key(typing->context, ImGui::GetIO().KeyMap[data->EventKey], text.data(), text.size());
    data->DeleteChars(0, data->BufTextLen);
    data->InsertChars(0, text.data());
    return 0;
}

} // namespace

void ui_open(const ui_desc *desc) {
    static const ImWchar letters[] = {0x20, 0x24f, 0x370, 0x4ff, 0x2010, 0x2027, 0}; // Latin, Greek and Cyrillic
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = desc->layout_path;
    io.GetClipboardTextFn = desc->get_clipboard;
    io.SetClipboardTextFn = desc->set_clipboard;
    io.ClipboardUserData = desc->context;
    io.ConfigWindowsMoveFromTitleBarOnly = io.ConfigDragClickToInputText = true;
    io.FontGlobalScale = 1 / desc->scale;
    ImFontConfig font;
    font.SizePixels = FONT_POINTS * desc->scale;
    if (desc->font_path)
        io.Fonts->AddFontFromFileTTF(desc->font_path, font.SizePixels, &font, letters);
    else
        io.Fonts->AddFontDefault(&font);
    map_keys(io);
    set_style();
    ImGui_ImplOpenGL3_Init("#version 330");
}

void ui_close(void) {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

// ImGui's GLFW back end samples the state of the keys once a frame, and so loses what is quicker than a slow frame.
void ui_feed(const ui_event *event) {
    ImGuiIO &io = ImGui::GetIO();
    if (event->kind == UI_MOVE) io.MousePos = {event->x, event->y};
    if (event->kind == UI_BUTTON) io.MouseDown[event->code] = event->is_down;
    if (event->kind == UI_WHEEL) io.MouseWheel += event->y;
    if (event->kind == UI_MODIFIER) (event->code == UI_KEY_CTRL ? io.KeyCtrl : io.KeyShift) = event->is_down;
    if (event->kind == UI_KEY) io.KeysDown[struck_key = event->code] = true;
    if (event->kind == UI_TEXT) io.AddInputCharacter(unsigned(event->code));
}

void ui_begin_frame(ui_point size, float scale, double seconds) {
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = vec(size);
    io.DisplayFramebufferScale = {scale, scale};
    io.DeltaTime = std::max(float(seconds), 1e-5f);
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
}

void ui_end_frame(void) {
    ImGui::Render();
    ImGui::GetIO().KeysDown[struck_key] = false;
}

bool ui_looks_different(void) {
    const ImDrawData *data = ImGui::GetDrawData();
    if (size_t(data->TotalVtxCount) != drawn.size()) return true;
    const ImDrawVert *before = drawn.data();
    for (int i = 0; i < data->CmdListsCount; before += data->CmdLists[i++]->VtxBuffer.Size) {
        const ImVector<ImDrawVert> &now = data->CmdLists[i]->VtxBuffer;
        if (now.Size && memcmp(now.Data, before, size_t(now.size_in_bytes())) != 0) return true;
    }
    return false;
}

void ui_draw(void) {
    ImDrawData *data = ImGui::GetDrawData();
    drawn.clear();
    for (int i = 0; i < data->CmdListsCount; i++)
        drawn.insert(drawn.end(), data->CmdLists[i]->VtxBuffer.begin(), data->CmdLists[i]->VtxBuffer.end());
    ImGui_ImplOpenGL3_RenderDrawData(data);
}

ui_input ui_get_input(void) {
    const ImGuiIO &io = ImGui::GetIO();
    return {
        {io.MousePos.x, io.MousePos.y}, io.MouseWheel, io.WantCaptureMouse, io.WantTextInput, ImGui::IsAnyItemActive()};
}

void ui_set_clipboard(const char *text) {
    ImGui::SetClipboardText(text);
}

bool ui_begin_panel(const char *name, ui_box place, ui_point pivot) {
    ImGui::SetNextWindowPos({place.x, place.y}, ImGuiCond_Always, vec(pivot));
    ImGui::SetNextWindowSize({place.width, place.height});
    bool is_docked = place.width > 0 && place.height > 0 && pivot.x == 0;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, is_docked ? 0 : 1);
    bool is_shown = begin(name, nullptr,
                          ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                              ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing |
                              (is_docked ? ImGuiWindowFlags_NoBringToFrontOnFocus : 0));
    ImGui::PopStyleVar();
    return is_shown;
}

void ui_raise_next_panel(void) {
    ImGui::SetNextWindowFocus();
}

bool ui_begin_window(const char *title, ui_box first_place, bool *is_open) {
    if (!*is_open) return false;
    ImGui::SetNextWindowPos({first_place.x, first_place.y}, ImGuiCond_FirstUseEver);
    ImGui::SetNextWindowSize({first_place.width, first_place.height}, ImGuiCond_FirstUseEver);
    ImGui::SetNextWindowSizeConstraints({160, 120}, ImGui::GetIO().DisplaySize);
    if (!begin(title, is_open, ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoFocusOnAppearing)) return false;
    ImVec2 corner = ImGui::GetWindowPos(), size = ImGui::GetWindowSize(), room = ImGui::GetIO().DisplaySize;
    ImVec2 inside = {std::max(std::min(corner.x, room.x - size.x), 0.0f),
                     std::max(std::min(corner.y, room.y - size.y), 0.0f)};
    if (!ImGui::IsMouseDown(0)) ImGui::SetWindowPos(inside); // its place may be that of a larger screen
    return true;
}

void ui_end(void) {
    scope_ends.back()();
    scope_ends.pop_back();
}

void ui_begin_region(const char *name, float height) {
    ImGui::BeginChild(name, {0, height});
    scope_ends.push_back(ImGui::EndChild);
}

void ui_follow_end(bool always) {
    if (always || ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
}

bool ui_begin_menu(const char *label, const char *help) {
    if (ImGui::Button(label)) ImGui::OpenPopup(label);
    if (help) ui_item_help(help);
    return scope(ImGui::BeginPopup(label), ImGui::EndPopup);
}

bool ui_begin_item_menu(void) {
    return scope(ImGui::BeginPopupContextItem("item menu"), ImGui::EndPopup);
}

bool ui_menu_item(const char *label) {
    return ImGui::MenuItem(label);
}

bool ui_begin_submenu(const char *label) {
    return scope(ImGui::BeginMenu(label), ImGui::EndMenu);
}

void ui_close_menu(void) {
    ImGui::CloseCurrentPopup();
}

void ui_rows(size_t count, void (*row)(void *context, size_t index), void *context) {
    ImGuiListClipper clipper;
    clipper.Begin(int(count));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) row(context, size_t(i));
    }
}

void ui_scroll_to_row(size_t index) {
    float pitch = ImGui::GetFrameHeightWithSpacing(), y = pitch * float(index) - ImGui::GetScrollY();
    if (y < 0 || y + pitch > ImGui::GetWindowHeight()) ImGui::SetScrollFromPosY(y + pitch / 2);
}

void ui_begin_id(uint64_t id) {
    ImGui::PushID(int(id));
    scope_ends.push_back(ImGui::PopID);
}

void ui_same_line(float x) {
    ImGui::SameLine(x);
}

void ui_indent(float width) {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + width);
}

void ui_next_width(float width) {
    ImGui::SetNextItemWidth(width);
}

void ui_separator(void) {
    ImGui::Separator();
}

void ui_begin_disabled(bool is_disabled) {
    ImGui::BeginDisabled(is_disabled);
    scope_ends.push_back(ImGui::EndDisabled);
}

ui_point ui_cursor(void) {
    return {ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y};
}

ui_point ui_room(void) {
    ImVec2 room = ImGui::GetContentRegionAvail();
    return {room.x, room.y};
}

ui_point ui_text_size(const char *text, float wrap_width) {
    ImVec2 size = ImGui::CalcTextSize(text, nullptr, false, wrap_width);
    return {size.x, size.y};
}

void ui_text(uint32_t color, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ImGui::TextColoredV(rgba(color), format, arguments);
    va_end(arguments);
}

void ui_paragraph(uint32_t color, const char *text) {
    ImGui::PushTextWrapPos();
    ImGui::PushStyleColor(ImGuiCol_Text, rgba(color));
    ImGui::TextUnformatted(text);
    ImGui::PopStyleColor();
    ImGui::PopTextWrapPos();
}

void ui_label(uint32_t color, const char *text) {
    ImGui::AlignTextToFramePadding();
    ui_text(color, "%s", text);
}

bool ui_heading(const char *label, bool starts_open) {
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetStyleColorVec4(ImGuiCol_FrameBg));
    bool is_open = ImGui::CollapsingHeader(label, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    ImGui::PopStyleColor();
    return is_open;
}

bool ui_button(const char *label, float width, bool is_lit) {
    if (is_lit) ImGui::PushStyleColor(ImGuiCol_Button, rgba(ACCENT));
    bool clicked = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(is_lit);
    return clicked;
}

bool ui_arrow(bool is_open) {
    ImGui::PushStyleColor(ImGuiCol_Button, 0u);
    bool clicked = ImGui::ArrowButton("arrow", is_open ? ImGuiDir_Down : ImGuiDir_Right);
    ImGui::PopStyleColor();
    return clicked;
}

bool ui_checkbox(const char *label, bool *value) {
    return ImGui::Checkbox(label, value);
}

bool ui_selectable(const char *label, bool is_selected) {
    return ImGui::Selectable(label, is_selected);
}

bool ui_list_row(const char *text, const char *remark, bool is_selected, bool is_faint) {
    ImVec2 size = {std::max(ui_room().x, 1.0f), ImGui::GetFrameHeight()}, corner = ImGui::GetCursorScreenPos();
    bool clicked = ImGui::InvisibleButton("row", size);
    if (is_selected || ImGui::IsItemHovered())
        sheet()->AddRectFilled(corner, ImGui::GetItemRectMax(), ink(is_selected ? ACCENT : 0xffffff20), 3);
    float y = corner.y + ImGui::GetStyle().FramePadding.y, remark_x = size.x - ui_text_size(remark, 0).x - TAG_MARGIN;
    sheet()->AddText({corner.x + TAG_MARGIN, y}, ink(is_faint ? UI_GREY : UI_WHITE), text);
    if (remark_x > ui_text_size(text, 0).x + 3 * TAG_MARGIN)
        sheet()->AddText({corner.x + remark_x, y}, ink(UI_WHITE - 0x90), remark);
    return clicked;
}

bool ui_begin_choice(const char *label, const char *shown) {
    return scope(ImGui::BeginCombo(label, shown, ImGuiComboFlags_HeightLarge), ImGui::EndCombo);
}

bool ui_color(const char *label, double rgb[3]) {
    float narrow[] = {float(rgb[0]), float(rgb[1]), float(rgb[2])};
    bool changed = ImGui::ColorEdit3(label, narrow);
    if (changed) std::copy(narrow, narrow + 3, rgb);
    return changed;
}

bool ui_numbers(const char *label, double *numbers, size_t count, ui_range range) {
    ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp | (range.is_logarithmic ? ImGuiSliderFlags_Logarithmic : 0);
    if (range.step == 0) {
        return ImGui::SliderScalarN(label, ImGuiDataType_Double, numbers, int(count), &range.low, &range.high,
                                    range.format, flags);
    }
    return ImGui::DragScalarN(label, ImGuiDataType_Double, numbers, int(count), float(range.step), &range.low,
                              &range.high, range.format, flags);
}

bool ui_text_field(const char *label, const char *hint, char *text, size_t size, const ui_typing *typing) {
    ImGuiInputTextFlags flags = ImGuiInputTextFlags_EnterReturnsTrue;
    if (typing && typing->key) flags |= ImGuiInputTextFlags_CallbackCompletion | ImGuiInputTextFlags_CallbackHistory;
    if (typing && typing->takes_focus) {
        ImGui::SetKeyboardFocusHere();
        flags |= ImGuiInputTextFlags_CallbackAlways;
    }
    return ImGui::InputTextWithHint(label, hint, text, size, flags, on_typing_key, const_cast<ui_typing *>(typing));
}

bool ui_picture_button(uint32_t texture, float side, uint32_t tint, bool is_lit) {
    if (is_lit) ImGui::PushStyleColor(ImGuiCol_Button, rgba(UI_YELLOW));
    bool clicked = ImGui::ImageButton(texture_id(texture), {side, side}, {0, 0}, {1, 1}, 2, {0, 0, 0, 0}, rgba(tint));
    ImGui::PopStyleColor(is_lit);
    return clicked;
}

bool ui_canvas(const char *name, ui_point size) {
    return ImGui::InvisibleButton(name, {std::max(size.x, 1.0f), std::max(size.y, 1.0f)});
}

void ui_graph(const char *caption, const float *values, size_t count, size_t oldest, float top, float height) {
    ImGui::PlotLines("##graph", values, int(count), int(oldest), caption, 0, top, {ui_room().x, height});
}

void ui_progress(double fraction, const char *caption) {
    ImGui::ProgressBar(float(fraction), {-1, 0}, caption);
}

ui_item ui_last_item(void) {
    ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
    bool is_hovered = ImGui::IsItemHovered();
    return {{corner.x, corner.y, size.x, size.y}, is_hovered, is_hovered && ImGui::IsMouseDoubleClicked(0)};
}

void ui_item_help(const char *text) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsMouseDown(0)) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(HELP_WIDTH);
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void ui_item_drags(uint32_t payload, const char *caption) {
    if (!ImGui::BeginDragDropSource()) return;
    ImGui::SetDragDropPayload("item", &payload, sizeof payload);
    ImGui::TextUnformatted(caption);
    ImGui::EndDragDropSource();
}

bool ui_item_catches(uint32_t *payload, bool *is_dropped) {
    if (!ImGui::BeginDragDropTarget()) return false;
    const ImGuiPayload *caught = ImGui::AcceptDragDropPayload("item", ImGuiDragDropFlags_AcceptPeekOnly);
    if (caught) {
        memcpy(payload, caught->Data, sizeof *payload);
        *is_dropped = caught->IsDelivery();
    }
    ImGui::EndDragDropTarget();
    return caught;
}

void ui_draw_line(ui_point from, ui_point to, uint32_t color, float width) {
    sheet()->AddLine(vec(from), vec(to), ink(color), width);
}

void ui_draw_disc(ui_point centre, float radius, uint32_t color) {
    sheet()->AddCircleFilled(vec(centre), radius, ink(color));
}

void ui_draw_triangle(ui_point a, ui_point b, ui_point c, uint32_t color) {
    sheet()->AddTriangleFilled(vec(a), vec(b), vec(c), ink(color));
}

void ui_draw_box(ui_box box, uint32_t color, bool is_filled) {
    if (is_filled)
        sheet()->AddRectFilled({box.x, box.y}, far_corner(box), ink(color));
    else
        sheet()->AddRect({box.x, box.y}, far_corner(box), ink(color));
}

void ui_draw_picture(ui_box box, uint32_t texture) {
    sheet()->AddImage(texture_id(texture), {box.x, box.y}, far_corner(box));
}

void ui_note_new_picture(void) {
    drawn.clear();
}

void ui_draw_tag(ui_point corner, uint32_t color, const char *text, float wrap_width) {
    ImVec2 size = ImGui::CalcTextSize(text, nullptr, false, wrap_width);
    sheet()->AddRectFilled({corner.x - TAG_MARGIN, corner.y - TAG_MARGIN / 2},
                           {corner.x + size.x + TAG_MARGIN, corner.y + size.y + TAG_MARGIN / 2}, ink(UI_SHADE), 3);
    sheet()->AddText(nullptr, 0, vec(corner), ink(color), text, nullptr, wrap_width);
}

void ui_draw_in_front(bool is_in_front) {
    draws_in_front = is_in_front;
}

void ui_draw_caption(uint32_t color, const char *text) {
    ui_draw_in_front(true);
    ui_draw_tag({ui_get_input().mouse.x + 18, ui_get_input().mouse.y + 14}, color, text, 0);
    ui_draw_in_front(false);
}

void ui_begin_clip(ui_box box) {
    sheet()->PushClipRect({box.x, box.y}, far_corner(box), true);
    scope_ends.push_back([] { sheet()->PopClipRect(); });
}
