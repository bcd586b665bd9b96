#include "editor/connect_box.h"

#include <string.h>

enum { BOX_WIDTH = 400, LABEL_WIDTH = 90 };

void connect_box_free(connect_box *self) {
    terrane_disconnect(self->trying);
    self->trying = NULL;
}

static void try_to_connect(connect_box *self, const char *address) {
    connect_box_free(self);
    terrane_connect_desc desc = self->desc;
    desc.address = address && *address ? address : NULL;
    desc.name = *self->name ? self->name : NULL;
    *self->failure.text = 0;
    self->trying = terrane_connect(&desc, &self->failure);
}

void connect_box_begin(connect_box *self, const settings *kept, const terrane_connect_desc *desc) {
    self->desc = *desc;
    snprintf(self->address, sizeof self->address, "%s", desc->address ? desc->address : kept->address);
    snprintf(self->name, sizeof self->name, "%s", desc->name ? desc->name : kept->name);
    try_to_connect(self, desc->address);
}

void connect_box_resume(connect_box *self, const char *reason) {
    snprintf(self->failure.text, sizeof self->failure.text, "%s", reason);
    self->was_connected = true;
    self->has_focused = false;
}

terrane_client *connect_box_advance(connect_box *self, settings *kept) {
    terrane_client *client = self->trying;
    terrane_state state = client ? terrane_poll(client) : TERRANE_CONNECTING;
    if (state == TERRANE_CONNECTING) return NULL;
    if (state == TERRANE_CLOSED) {
        snprintf(self->failure.text, sizeof self->failure.text, "%s", terrane_close_reason(client));
        connect_box_free(self);
        return NULL;
    }
    if (self->was_typed) {
        memcpy(kept->address, self->address, sizeof kept->address);
        memcpy(kept->name, self->name, sizeof kept->name);
    }
    self->trying = NULL;
    return client;
}

static bool show_field(const char *label, const char *hint, char *text, bool takes_focus) {
    ui_label(UI_GREY, label);
    ui_same_line_at(LABEL_WIDTH);
    ui_next_width(-1);
    ui_push_id(label);
    bool entered = ui_text_field("##text", hint, text, SETTINGS_LINE_BYTES, &(ui_typing){.takes_focus = takes_focus});
    ui_pop_id();
    return entered;
}

void connect_box_show(connect_box *self, ui_point window_size) {
    ui_draw_box((ui_box){0, 0, window_size.x, window_size.y}, 0x2b3a4dff, true);
    ui_box place = {window_size.x / 2, window_size.y / 2, fminf(BOX_WIDTH, window_size.x), 0};
    if (!ui_begin_panel("Connect", place, (ui_point){0.5f, 0.5f})) return;
    ui_text(UI_WHITE, "%s", self->was_connected ? "The connection has ended" : "Connect to a Terrane world");
    ui_separator();
    bool asked = show_field("Server", "127.0.0.1:28512", self->address, !self->has_focused);
    self->has_focused = ui_any_item_is_active() || (self->has_focused && !asked);
    asked |= show_field("Your name", "what others see", self->name, false);
    asked |= ui_button("Connect", -1, true);
    ui_paragraph(self->trying ? UI_GREY : UI_RED, self->trying ? "Connecting..." : self->failure.text);
    ui_end();
    if (!asked) return;
    self->was_typed = true;
    self->was_connected = false;
    try_to_connect(self, self->address);
}
