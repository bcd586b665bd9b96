/* Dear ImGui, for C. One per process, on the thread that has the OpenGL context. Lengths are points, colours
 * 0xRRGGBBAA. Labels follow ImGui: what comes after "##" is not shown. A `begin` that returns false needs no ui_end. */
#pragma once

#include "editor/ui_event.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define UI_WHITE 0xf2f4f7ffu
#define UI_GREY 0x9aa3b0ffu
#define UI_RED 0xff7a6bffu
#define UI_YELLOW 0xffd45effu
#define UI_SHADE 0x000000a0u
#define UI_TAG_MARGIN 4

typedef struct ui_point {
    float x, y;
} ui_point;

typedef struct ui_box {
    float x, y, width, height;
} ui_box;

/* ---- Frames ---- */

typedef struct ui_desc {
    float scale;           /* pixels a point */
    const char *font_path; /* optional */
    char *layout_path;     /* optional; where windows remember their places. It must outlast the ui. */
    const char *(*get_clipboard)(void *context);
    void (*set_clipboard)(void *context, const char *text);
    void *context;
} ui_desc;

void ui_open(const ui_desc *desc);
void ui_close(void);

/* The next frame sees it. A key is down for that frame only. */
void ui_feed(const ui_event *event);

void ui_begin_frame(ui_point size, float scale, double seconds);
void ui_end_frame(void);

/* Whether the last frame differs from what was last drawn. */
bool ui_looks_different(void);
void ui_draw(void);

typedef struct ui_input {
    ui_point mouse;
    float wheel;
    bool wants_mouse, wants_text, has_active_item;
} ui_input;

ui_input ui_get_input(void);
void ui_set_clipboard(const char *text);

/* ---- Windows and layout ---- */

/* A panel stays where it is put, and fits its content along a side of length 0. `pivot` is the share of its size that
 * lies left of and above the given place. */
bool ui_begin_panel(const char *name, ui_box place, ui_point pivot);
void ui_raise_next_panel(void);

/* The user can move, size and close a window. */
bool ui_begin_window(const char *title, ui_box first_place, bool *is_open);

/* Ends what was begun last. */
void ui_end(void);

/* A part that scrolls. A negative height leaves that much below it. */
void ui_begin_region(const char *name, float height);
void ui_follow_end(bool always); /* keeps a region at its end, unless the user has scrolled up */

bool ui_begin_menu(const char *label, const char *help); /* from a button; `help` may be NULL */
bool ui_begin_item_menu(void);                           /* on a right click on the last item */
bool ui_menu_item(const char *label);
bool ui_begin_submenu(const char *label);
void ui_close_menu(void);

/* Calls `row` for those of `count` rows of equal height that are in sight. */
void ui_rows(size_t count, void (*row)(void *context, size_t index), void *context);
void ui_scroll_to_row(size_t index); /* unless it is in sight */

void ui_begin_id(uint64_t id);
void ui_same_line(float x);      /* 0 for just after the last item */
void ui_indent(float width);     /* of the next item */
void ui_next_width(float width); /* negative for all that is left, less that much */
void ui_separator(void);
void ui_begin_disabled(bool is_disabled);
ui_point ui_cursor(void); /* where the next item goes */
ui_point ui_room(void);
ui_point ui_text_size(const char *text, float wrap_width); /* 0 for no wrapping */

/* ---- Widgets. Those that edit return true when they have. ---- */

void ui_text(uint32_t color, const char *format, ...) UI_PRINTF(2);
void ui_paragraph(uint32_t color, const char *text);
void ui_label(uint32_t color, const char *text); /* level with the widget beside it */
bool ui_heading(const char *label, bool starts_open);
bool ui_button(const char *label, float width, bool is_lit);
bool ui_arrow(bool is_open);
bool ui_checkbox(const char *label, bool *value);
bool ui_selectable(const char *label, bool is_selected);
bool ui_list_row(const char *text, const char *remark, bool is_selected, bool is_faint); /* as high as a button */
bool ui_begin_choice(const char *label, const char *shown);
bool ui_color(const char *label, double rgb[3]);

typedef struct ui_range {
    double low, high;
    double step; /* for each point of dragging; 0 for a slider */
    const char *format;
    bool is_logarithmic;
} ui_range;

bool ui_numbers(const char *label, double *numbers, size_t count, ui_range range);

typedef struct ui_typing {
    /* Optional. Gets Tab, Up and Down, and may rewrite the text. */
    void (*key)(void *context, int code, char *text, size_t size);
    void *context;
    bool takes_focus;
} ui_typing;

/* True on Enter. `typing` may be NULL. */
bool ui_text_field(const char *label, const char *hint, char *text, size_t size, const ui_typing *typing);

bool ui_picture_button(uint32_t texture, float side, uint32_t tint, bool is_lit);
bool ui_canvas(const char *name, ui_point size); /* room to draw in; true on a click */
void ui_graph(const char *caption, const float *values, size_t count, size_t oldest, float top, float height);
void ui_progress(double fraction, const char *caption);

typedef struct ui_item {
    ui_box box;
    bool is_hovered, is_double_clicked;
} ui_item;

/* The last item. */
ui_item ui_last_item(void);
void ui_item_help(const char *text);
void ui_item_drags(uint32_t payload, const char *caption);
bool ui_item_catches(uint32_t *payload, bool *is_dropped); /* true while something is dragged over it */

/* ---- Drawing: in the present window, or outside any, behind them all ---- */

void ui_draw_line(ui_point from, ui_point to, uint32_t color, float width);
void ui_draw_disc(ui_point centre, float radius, uint32_t color);
void ui_draw_triangle(ui_point a, ui_point b, ui_point c, uint32_t color);
void ui_draw_box(ui_box box, uint32_t color, bool is_filled);
void ui_draw_picture(ui_box box, uint32_t texture);
void ui_note_new_picture(void); /* a texture has changed, which ui_looks_different cannot see */
void ui_draw_tag(ui_point corner, uint32_t color, const char *text, float wrap_width); /* on a dark ground */
void ui_draw_in_front(bool is_in_front);                /* of all windows, until it is turned off */
void ui_draw_caption(uint32_t color, const char *text); /* a tag beside the mouse */
void ui_begin_clip(ui_box box);

#ifdef __cplusplus
}
#endif
