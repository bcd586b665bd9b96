#include "commands/command.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { MAX_SCRIPT_DEPTH = 16 };

static status command_exec(call *self);
static status command_help(call *self);
static status command_quit(call *self);

#define OPTIONS(...)                                                                                                   \
    .options = (const char *const[]) {                                                                                 \
        __VA_ARGS__, NULL                                                                                              \
    }
#define BRUSH(name, words, help, count, tool)                                                                          \
    {                                                                                                                  \
        name, words " [strength=1] [hardness=0] [layer=NAME] [shape=IMAGE]", help, count, count, command_brush,        \
            OPTIONS("strength", "hardness", "layer", "shape"), .variant = (tool)                                       \
    }

static const command commands[] = {
    {"height", "X Y", "The height of the ground there, from streamed pages.", 2, 2, .run = command_height},
    {"ray", "X Y Z DX DY DZ [MAX]", "Where a ray first meets the ground, within MAX metres (10,000).", 6, 7,
     .run = command_ray},
    {"material", "X Y", "The materials there, strongest first.", 2, 2, .run = command_material},
    {"tile", "TX TY", "Streams one whole 512 m tile, and tells its packed size and range.", 2, 2, .run = command_tile},
    {"locate", "LAT LON",
     "The place in a georeferenced world of a point on the globe, such as 42.5, -1.52 or 42.5N 1.52W.", 1,
     COMMAND_ANY_COUNT, .run = command_locate},
    {"where", "X Y", "The latitude and longitude of a place in a georeferenced world.", 2, 2, .run = command_where},
    {"export heights", "FILE X0 Y0 X1 Y1 [step=1] [range=\"LOW HIGH\"]",
     "Saves an area's heights, both corners included, as .tif, .png, .r16 (or .raw), .r32 or .exr.", 5, 5,
     command_export_grid, OPTIONS("step", "range")},
    {"export map", "FILE.png X0 Y0 X1 Y1 [step=1]", "Saves a shaded map of an area.", 5, 5, command_export_grid,
     OPTIONS("step"), .variant = true},
    {"export splat", "FILE.png X0 Y0 X1 Y1 [step=1]",
     "Saves the weights of the materials, four to an RGBA image: FILE.png, FILE_1.png and so on.", 5, 5,
     command_export_splat, OPTIONS("step")},
    {"export mesh", "FILE X0 Y0 X1 Y1 MAX_ERROR",
     "Saves an area as triangles within MAX_ERROR metres of the ground, as .glb or .obj.", 6, 6,
     .run = command_export_mesh},
    {"export mission", "FILE.mis", "Saves the whole world as a mission, with its files and brushwork in FILE_assets.",
     1, 1, .run = command_export_mission},
    {"export torque", "FOLDER", "Saves a level for Torque3D, with the ground baked into its TerrainBlocks.", 1, 1,
     .run = command_export_torque},
    {"goto", "X Y [Z [HEADING PITCH]] | X Y above=METRES [HEADING PITCH] | USER",
     "Moves the viewpoint. Z defaults to eye height; heading 0 is north, 90 east. lat= and lon= may stand for X Y.", 0,
     5, command_goto, OPTIONS("above", "lat", "lon")},
    {"wait", "", "Waits until the view is complete, and every page held has every edit confirmed so far.", 0, 0,
     .run = command_wait},
    {"screenshot", "FILE.png", "Waits, then saves the view. Needs terrane-client.", 1, 1, .run = command_screenshot},
    {"draw", "shaded|wireframe|levels|tiles|normals|materials|silhouette|frozen",
     "Chooses how the ground is drawn; frozen holds the levels of detail until shaded. Needs terrane-client.", 1, 1,
     .run = command_draw},
    {"walk", "[SECONDS [HEADING]] [run=0] [rise=0] [wait=1]",
     "Goes on foot, and walks ahead for that long. A swimmer dives with rise=-1.", 0, 2, command_walk,
     OPTIONS("run", "rise", "wait")},
    {"jump", "", "Takes off, if the walker stands.", 0, 0, .run = command_jump},
    {"fly", "", "Stops walking or following.", 0, 0, .run = command_fly},
    {"simulate", "SECONDS [wait=1]",
     "Lets time pass for the walker and the bodies. With wait=0, it does not wait for their ground to come.", 1, 1,
     command_simulate, OPTIONS("wait")},
    {"confetti", "N [X Y [Z]] [shape=sphere|box|capsule] [seed=]",
     "Throws N bodies ahead, or drops them over a place. Only this client has them.", 1, 4, command_confetti,
     OPTIONS("shape", "seed")},
    {"confetti clear", "", "Removes all bodies.", 0, 0, .run = command_confetti_clear},
    {"bodies", "", "Lists the bodies.", 0, 0, .run = command_bodies},
    {"follow", "[ID]", "Keeps the eye behind a body; by default, the newest.", 0, 1, .run = command_follow},
    {"collider on", "[MAX_ERROR]", "Lays the collision meshes around the eye over the ground (default 0.05 m).", 0, 1,
     .run = command_collider_on},
    {"collider off", "", "Hides them.", 0, 0, .run = command_collider_off},
    {"quality", "[low|medium|high]", "Chooses what the picture may cost, or tells. Needs terrane-client.", 0, 1,
     .run = command_quality},
    {"list", "", "Lists the mission's objects with their ids.", 0, 0, .run = command_list},
    {"get", "NAME.FIELD | NAME", "A field's value, or its default; or all the fields of an object.", 1, 1,
     .run = command_get},
    {"set", "NAME.FIELD VALUE | NAME.FIELD=VALUE | NAME FIELD=VALUE...",
     "Changes fields for everyone. Several fields are one edit.", 1, COMMAND_ANY_COUNT, .run = command_set},
    {"new", "CLASS NAME [FIELD=VALUE]...",
     "Makes an object. A layer goes on top of the stamps. Files are read here and uploaded.", 2, COMMAND_ANY_COUNT,
     .run = command_new},
    {"delete", "NAME", "Deletes an object with all that it holds.", 1, 1, .run = command_delete},
    {"move", "NAME before|after|into OTHER", "Reorders objects. Later layers lie on top.", 3, 3, .run = command_move},
    {"duplicate", "NAME COPY", "Copies an object with all that it holds, and puts the copy just after it.", 2, 2,
     .run = command_duplicate},
    {"group", "GROUP NAME...", "Puts objects into a new SimGroup, which takes the place of the first.", 2,
     COMMAND_ANY_COUNT, .run = command_group},
    {"reload", "[force=1] [upgrade=1]",
     "Applies what has changed in the server's mission file. force=1 may drop layers that hold strokes. upgrade=1 "
     "takes the corrected ground in a world of version 1.0.",
     0, 0, command_reload, OPTIONS("force", "upgrade")},
    BRUSH("raise", "X Y RADIUS METRES", "Raises the ground: by METRES at the centre, fading to nothing at RADIUS.", 4,
          TERRANE_RAISE),
    BRUSH("lower", "X Y RADIUS METRES", "The opposite of raise.", 4, TERRANE_RAISE),
    BRUSH("flatten", "X Y RADIUS HEIGHT", "Moves the ground towards a height.", 4, TERRANE_FLATTEN),
    BRUSH("smooth", "X Y RADIUS", "Evens out bumps.", 3, TERRANE_SMOOTH),
    BRUSH("roughen", "X Y RADIUS METRES", "Adds bumps of up to METRES either way.", 4, TERRANE_ROUGHEN),
    BRUSH("erode", "X Y RADIUS", "Cuts gullies into slopes, and lets steep ones slide.", 3, TERRANE_ERODE),
    {"ramp", "X0 Y0 Z0 X1 Y1 Z1 WIDTH [material=MATERIAL] [strength=1] [hardness=0.5] [layer=NAME] [shape=IMAGE]",
     "Makes an even slope, with a shoulder of half its width on each side. Either Z may be the word `ground`.", 7, 7,
     command_ramp, OPTIONS("material", "strength", "hardness", "layer", "shape")},
    BRUSH("erase", "X Y RADIUS", "Takes a layer's brushwork away: heights, paint, tint and holes.", 3, TERRANE_ERASE),
    BRUSH("paint", "X Y RADIUS MATERIAL", "Paints a material, or `automatic`.", 4, TERRANE_PAINT),
    BRUSH("tint", "X Y RADIUS R G B", "Colours the ground. Each is from 0 to 1, or all from 0 to 255.", 6,
          TERRANE_TINT),
    BRUSH("hole", "X Y RADIUS", "Cuts a hole.", 3, TERRANE_CUT_HOLE),
    BRUSH("fill", "X Y RADIUS", "Closes holes.", 3, TERRANE_FILL_HOLE),
    {"stroke", "begin|end", "The edits between the two are one step to undo.", 1, 1, .run = command_stroke},
    {"undo", "", "Takes back your last step, also from an earlier connection.", 0, 0, .run = command_undo},
    {"redo", "", "Takes back your last undo.", 0, 0, .run = command_redo},
    {"history", "[COUNT] [before=EDIT]", "Lists who did what, where and when; the last 50 steps by default.", 0, 1,
     command_history, OPTIONS("before")},
    {"rollback", "USER AFTER_EDIT",
     "Takes back all that one person did after an edit. USER is a name or a key from `history`.", 2, 2,
     .run = command_rollback},
    {"who", "", "Lists the people who are connected.", 0, 0, command_who, .ask = terrane_who},
    {"say", "TEXT", "Says something to everyone.", 1, COMMAND_ANY_COUNT, .run = command_say},
    {"chat", "", "The last lines that were said since you joined.", 0, 0, .run = command_chat},
    {"verify", "", "Compares every page held with one that the server composes afresh; fails if any differs.", 0, 0,
     .run = command_verify},
    {"stats", "", "This client's counters.", 0, 0, .run = command_stats},
    {"status", "", "The server's counters.", 0, 0, command_status, .ask = terrane_server_status},
    {"whoami", "", "Your name, role and key, and the server's address and key.", 0, 0, .run = command_whoami},
    {"invite", "viewer|editor|admin [hours=168] [address=HOST:PORT]", "Makes a token that gives one person that role.",
     1, 1, command_invite, OPTIONS("hours", "address")},
    {"invitations", "", "Lists those that are still open.", 0, 0, command_invitations, .ask = terrane_invitations},
    {"uninvite", "ID|TOKEN|all", "Withdraws invitations that nobody has used yet.", 1, 1, .run = command_uninvite},
    {"join", "TOKEN", "Takes an invitation.", 1, 1, .run = command_join},
    {"role", "USER viewer|editor|admin|guest", "Changes someone's role, at once. USER is a name or digits of a key.", 2,
     2, .run = command_role},
    {"kick", "USER", "Ends someone's connections. They may come back.", 1, 1, command_sanction,
     .variant = TERRANE_KICK},
    {"ban", "USER", "Ends someone's connections, and refuses their key from now on.", 1, 1, command_sanction,
     .variant = TERRANE_BAN},
    {"unban", "USER", "Lifts a ban. They have their role again.", 1, 1, command_sanction, .variant = TERRANE_UNBAN},
    {"forget", "USER", "Ends someone's connections, drops their role or ban, and frees their names.", 1, 1,
     command_sanction, .variant = TERRANE_FORGET},
    {"members", "", "Lists everyone whom the world knows, with their keys and roles.", 0, 0, command_members,
     .ask = terrane_members},
    {"protect", "NAME X0 Y0 X1 Y1 [USER]...", "Lets only those people, and admins, change the ground of a rectangle.",
     5, COMMAND_ANY_COUNT, .run = command_protect},
    {"unprotect", "NAME", "Lifts that.", 1, 1, .run = command_unprotect},
    {"areas", "", "Lists the protected areas.", 0, 0, command_areas, .ask = terrane_areas},
    {"exec", "FILE", "Runs the commands in a file, one a line.", 1, 1, .run = command_exec},
    {"help", "[COMMAND]", "Lists the commands, or explains one.", 0, 2, .run = command_help},
    {"quit", "", "Ends the program.", 0, 0, .run = command_quit},
};

const command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

size_t command_name_words(const command *self) {
    return strchr(self->name, ' ') ? 2 : 1;
}

typedef struct command_name {
    char first[32];
    const char *second; /* NULL in a name of one word */
} command_name;

static command_name split_name(const command *self) {
    const char *space = strchr(self->name, ' ');
    command_name name = {.second = space ? space + 1 : NULL};
    snprintf(name.first, sizeof name.first, "%.*s", (int)strcspn(self->name, " "), self->name);
    return name;
}

static status explain_unknown(const char *const *words, size_t count, fault *why) {
    const char *seconds[COUNT_OF(commands) + 1] = {0};
    size_t second_count = 0;
    command_name suggestion = {{0}, NULL};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        command_name name = split_name(&commands[i]);
        if (text_same(words[0], name.first)) seconds[second_count++] = name.second;
        if (text_resembles(words[0], name.first)) suggestion = name;
    }
    if (second_count) {
        buffer choices = {0};
        text_append_choices(&choices, seconds);
        fault_write(why, "after %s comes %s", words[0], buffer_text(&choices));
        if (count > 1) fault_prefix(why, "there is no command \"%s %.80s\"; ", words[0], words[1]);
        buffer_free(&choices);
    } else if (*suggestion.first) {
        fault_write(why, "there is no command \"%s\"; did you mean %s?", words[0], suggestion.first);
    } else {
        fault_write(why, "there is no command \"%.80s\"; `help` lists them", words[0]);
    }
    return STATUS_NOT_FOUND;
}

status command_find(const char *const *words, size_t count, const command **out, fault *why) {
    *out = NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        command_name name = split_name(&commands[i]);
        if (!text_same(words[0], name.first)) continue;
        if (name.second ? count > 1 && text_same(words[1], name.second) : !*out) *out = &commands[i];
    }
    return *out ? STATUS_OK : explain_unknown(words, count, why);
}

static status command_help(call *self) {
    const command *only = NULL, *each;
    if (self->count == 2) TRY(command_find(self->arguments, 2, &only, &self->why));
    json_t *listed = json_array();
    for (size_t i = 0; (each = command_at(i)); i++) {
        if (only ? each != only : self->count && !text_same(self->arguments[0], split_name(each).first)) continue;
        buffer_print(&self->text, "%s%s%s\n    %s\n", each->name, *each->usage ? " " : "", each->usage, each->help);
        json_array_append_new(listed,
                              json_pack("{ssssss}", "name", each->name, "usage", each->usage, "help", each->help));
    }
    if (!json_array_size(listed)) {
        json_decref(listed);
        return explain_unknown(self->arguments, self->count, &self->why);
    }
    call_reply(self, "commands", listed);
    return STATUS_OK;
}

static status end_script(call *self) {
    if (!self->has_failed_line) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID, "a command in %s failed", self->arguments[0]);
}

static status command_exec(call *self) {
    const char *path = self->arguments[0];
    int depth = 0;
    for (const call *outer = self->caller; outer; outer = outer->caller) depth++;
    if (depth == MAX_SCRIPT_DEPTH)
        return FAIL(&self->why, STATUS_LIMIT, "scripts may call each other at most %d deep", MAX_SCRIPT_DEPTH);
    TRY(file_check_readable(path, &self->why));
    self->script = fopen(path, "r");
    self->step = end_script;
    return self->script ? CALL_PENDING : FAIL(&self->why, STATUS_IO, "cannot read %s", path);
}

static status command_quit(call *self) {
    self->host->finished = true;
    return STATUS_OK;
}
