#include "editor/help_card.h"

#include "base/memory.h"

enum { KEY_WIDTH = 150, CARD_WIDTH = 480, CARD_HEIGHT = 440 };

static const char *const rows[][2] = {
    {"Drag, or arrow keys", "look around; in the editor, right-drag"},
    {"W A S D, E Q", "fly, rise, sink"},
    {"Shift, Ctrl, wheel", "faster, slower, set the pace"},
    {"F, C, Home", "walk, throw confetti, back to the start"},
    {"F2 to F8", "ways of drawing"},
    {"` and Enter", "console and chat"},
    {"H", "this card"},
    {"F1", "the editor, in which:"},
    {NULL},
    {"1, and 2 to 0", "select, and the brushes"},
    {"R, V, L, P, X", "road, river, lake, plant, clear"},
    {"Drag", "use the tool"},
    {"Ctrl+drag, Shift+drag", "do the opposite, smooth"},
    {"[ ] or Ctrl+wheel", "radius"},
    {"Shift+wheel", "strength"},
    {"Ctrl+Z, Ctrl+Y", "undo, redo"},
    {"Ctrl+D, Delete, G", "duplicate, delete, go to the selection"},
    {"M", "map"},
    {"Drop a file", "make it a stamp or a model there"},
};

void help_card_show(ui_point window_size) {
    ui_box place = {window_size.x / 2, window_size.y / 2, window_size.x < CARD_WIDTH ? window_size.x : 0,
                    window_size.y < CARD_HEIGHT ? window_size.y : 0};
    ui_raise_next_panel();
    if (!ui_begin_panel("Help", place, (ui_point){0.5f, 0.5f})) return;
    ui_text(UI_WHITE, "Terrane");
    ui_same_line(KEY_WIDTH);
    ui_text(UI_GREY, "Any key or click closes this card.");
    ui_separator();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i][0]) {
            ui_separator();
            continue;
        }
        ui_text(UI_YELLOW, "%s", rows[i][0]);
        ui_same_line(KEY_WIDTH);
        ui_text(UI_WHITE, "%s", rows[i][1]);
    }
    ui_end();
}
