/* What the editor remembers between runs, in editor.conf in the user's configuration folder. */
#pragma once

#include "base/status.h"

#include <stddef.h>

typedef enum tool {
    TOOL_SELECT,
    TOOL_RAISE,
    TOOL_LOWER,
    TOOL_FLATTEN,
    TOOL_SMOOTH,
    TOOL_ROUGHEN,
    TOOL_ERODE,
    TOOL_RAMP,
    TOOL_ERASE,
    TOOL_PAINT,
    TOOL_TINT,
    TOOL_HOLE,
    TOOL_FILL,
    TOOL_ROAD,
    TOOL_RIVER,
    TOOL_LAKE,
    TOOL_PLANT,
    TOOL_CLEAR,
    TOOL_COUNT
} tool;

static inline bool tool_lays_points(tool which) {
    return which >= TOOL_ROAD && which <= TOOL_LAKE;
}

static inline bool tool_is_brush(tool which) {
    return which != TOOL_SELECT && !tool_lays_points(which);
}

#define BRUSH_LEAST_STRENGTH 0.01
enum { SETTINGS_LINE_BYTES = 1024, SETTINGS_COMMANDS = 64, MAP_LEAST_SPAN_M = 256, MAP_MOST_SPAN_M = 262144 };

typedef struct settings {
    tool chosen;
    double radius, strength, hardness, tint[3];
    double map_span;
    bool help_seen, shows_map, shows_history, shows_people, shows_graphs;
    char material[SETTINGS_LINE_BYTES]; /* its name; "" for automatic */
    char shape[SETTINGS_LINE_BYTES], address[SETTINGS_LINE_BYTES], name[SETTINGS_LINE_BYTES];

    char commands[SETTINGS_COMMANDS][SETTINGS_LINE_BYTES]; /* as typed in the console, the newest last */
    size_t command_count;
} settings;

/* Whatever is missing or makes no sense keeps its default. */
void settings_load(settings *out);
status settings_save(const settings *self, fault *why);

void settings_remember_command(settings *self, const char *line);
