#include "commands/command.h"

#include "base/memory.h"
#include "base/text.h"

static status command_help(call *self);
static status command_quit(call *self);

#define OPTIONS(...)                                                                                                   \
    .options = (const char *const[]) {                                                                                 \
        __VA_ARGS__, NULL                                                                                              \
    }
#define BRUSH_USAGE "X Y RADIUS METRES [strength=1] [hardness=0] [layer=NAME]"
#define BRUSH_OPTIONS OPTIONS("strength", "hardness", "layer")

static const command commands[] = {
    {"height", "X Y", "The height of the ground there, from streamed pages.", 2, 2, .run = command_height},
    {"tile", "TX TY", "Streams one whole 512 m tile, and tells its packed size and range.", 2, 2, .run = command_tile},
    {"locate", "LAT LON", "The place in a georeferenced world of a point on the globe.", 2, 2, .run = command_locate},
    {"where", "X Y", "The latitude and longitude of a place in a georeferenced world.", 2, 2, .run = command_where},
    {"export", "heights|map FILE X0 Y0 X1 Y1 [step=1] [range=\"LOW HIGH\"]",
     "Saves an area, both corners included: heights as .tif, .png, .r16, .r32 or .exr, or a shaded map as .png.", 6, 6,
     command_export, OPTIONS("step", "range")},
    {"goto", "X Y [Z [HEADING PITCH]]", "Moves the viewpoint. Z defaults to eye height; heading 0 is north, 90 east.",
     2, 5, .run = command_goto},
    {"wait", "", "Waits until the view is complete, and every page held has every edit confirmed so far.", 0, 0,
     .run = command_wait},
    {"screenshot", "FILE.png", "Waits, then saves the view. Needs terrane-client.", 1, 1, .run = command_screenshot},
    {"draw", "shaded|wireframe|levels|silhouette", "Chooses how the ground is drawn. Needs terrane-client.", 1, 1,
     .run = command_draw},
    {"list", "", "Lists the mission's objects with their ids.", 0, 0, .run = command_list},
    {"get", "NAME.FIELD", "A field's value, or its default.", 1, 1, .run = command_get},
    {"set", "NAME.FIELD VALUE | NAME FIELD=VALUE...", "Changes fields for everyone. Several fields are one edit.", 2,
     COMMAND_ANY_COUNT, .run = command_set},
    {"new", "CLASS NAME [FIELD=VALUE]...",
     "Makes an object. A layer goes on top of the stamps. Files are read here and uploaded.", 2, COMMAND_ANY_COUNT,
     .run = command_new},
    {"delete", "NAME", "Deletes an object with all that it holds.", 1, 1, .run = command_delete},
    {"move", "NAME before|after|into OTHER", "Reorders objects. Later layers lie on top.", 3, 3, .run = command_move},
    {"raise", BRUSH_USAGE, "Raises the ground: by METRES at the centre, fading to nothing at RADIUS.", 4, 4,
     command_raise, BRUSH_OPTIONS},
    {"lower", BRUSH_USAGE, "The opposite of raise.", 4, 4, command_lower, BRUSH_OPTIONS},
    {"verify", "", "Compares every page held with one that the server composes afresh; fails if any differs.", 0, 0,
     .run = command_verify},
    {"stats", "", "This client's counters.", 0, 0, .run = command_stats},
    {"status", "", "The server's counters.", 0, 0, .run = command_status},
    {"whoami", "", "Your name and role on this server.", 0, 0, .run = command_whoami},
    {"exec", "FILE", "Runs the commands in a file, one a line.", 1, 1, .run = command_exec},
    {"help", "[COMMAND]", "Lists the commands, or explains one.", 0, 1, .run = command_help},
    {"quit", "", "Ends the program.", 0, 0, .run = command_quit},
};

const command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

status command_find(const char *name, const command **out, fault *why) {
    const char *suggestion = NULL;
    for (size_t i = 0; (*out = command_at(i)); i++) {
        if (text_same(name, (*out)->name)) return STATUS_OK;
        if (text_resembles(name, (*out)->name)) suggestion = (*out)->name;
    }
    if (suggestion)
        return FAIL(why, STATUS_NOT_FOUND, "there is no command \"%s\"; did you mean %s?", name, suggestion);
    return FAIL(why, STATUS_NOT_FOUND, "there is no command \"%.80s\"; `help` lists them", name);
}

static status command_help(call *self) {
    const command *only = NULL, *each;
    if (self->count) TRY(command_find(self->arguments[0], &only, &self->why));
    json_t *listed = json_array();
    for (size_t i = 0; (each = command_at(i)); i++) {
        if (only && each != only) continue;
        buffer_print(&self->text, "%s%s%s\n    %s\n", each->name, *each->usage ? " " : "", each->usage, each->help);
        json_array_append_new(listed,
                              json_pack("{ssssss}", "name", each->name, "usage", each->usage, "help", each->help));
    }
    json_object_set_new(self->reply, "commands", listed);
    return STATUS_OK;
}

static status command_quit(call *self) {
    self->host->finished = true;
    return STATUS_OK;
}
