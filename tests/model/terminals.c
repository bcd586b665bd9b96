#include "terminals.h"

#include "base/bounds.h"
#include "commands/console.h"
#include "host.h"

#include <stdlib.h>
#include <string.h>

enum { PATIENCE_STEPS = 3000, HOLD_MARGIN = 2 };

struct terminals {
    host *server;
    console people[PEOPLE];
    terrane_hold *ground;
    int steps_waited;
    outcome answer;
    complaint refusal;
};

static bool pump(terminals *self) {
    host_step(self->server);
    return ++self->steps_waited < PATIENCE_STEPS;
}

static void hear(void *context, console_voice voice, const char *line) {
    terminals *self = context;
    if (voice == CONSOLE_FAILURE) self->answer.passed = complain(&self->refusal, "%s", line);
    if (voice == CONSOLE_ANSWER && strncmp(line, "edit ", 5) == 0)
        self->answer.edit_number = strtoull(line + 5, NULL, 10);
    if (getenv("TERRANE_MODEL_LOG")) fprintf(stderr, "    %s\n", line);
}

static bool join(terminals *self, actor who, complaint *why) {
    console *person = &self->people[who];
    if (person->client) return true;
    *person = (console){"terrane-ctl", host_connect(self->server, (int)who, actor_names[who]), .listener = {hear, self},
                        .keep_going = true, .memory_bytes = CLIENT_MEMORY_BYTES};
    for (self->steps_waited = 0; terrane_poll(person->client) != TERRANE_READY;) {
        if (!pump(self))
            return complain(why, "%s cannot connect: %s", actor_names[who], terrane_close_reason(person->client));
    }
    return true;
}

terminals *terminals_start(const char *source, complaint *why) {
    terminals *self = calloc(1, sizeof *self);
    if (!self) abort();
    self->server = host_start(source, why);
    if (!self->server || !join(self, ANN, why)) {
        terminals_stop(self);
        return NULL;
    }
    self->ground = terrane_hold_surface(self->people[ANN].client, 0, HOLD_MARGIN, HOLD_MARGIN, SIDE, SIDE, NULL);
    return self;
}

void terminals_stop(terminals *self) {
    if (!self) return;
    host_stop(self->server);
    free(self);
}

static bool sync_with(terminals *self, terrane_client *client, complaint *why) {
    terrane_request request = terrane_sync(client, NULL);
    const terrane_result *result;
    for (self->steps_waited = 0; !(result = terrane_take_result(client, request));) {
        if (!pump(self)) return complain(why, "a sync is never answered");
    }
    return result->ok || complain(why, "a sync fails: %s", result->error.text);
}

bool terminals_type(terminals *self, actor who, const char *command, outcome *out, complaint *why) {
    /* An area's keepers must be known to the server. */
    if (!join(self, who, why) || (strstr(command, " bob") && !join(self, BOB, why))) return false;
    self->answer = (outcome){.passed = true};
    self->refusal.text[0] = 0;
    self->steps_waited = 0;
    console *person = &self->people[who];
    console_start_line(person, command);
    for (console_state state; !person->finished && (state = console_advance(person)) != CONSOLE_IDLE;)
        person->finished = state == CONSOLE_WAITING && !pump(self);
    console_cancel(person);
    *out = self->answer;
    *why = self->refusal;
    return !person->stops_script || complain(why, "no answer came: %s", self->refusal.text);
}

static bool look_at_objects(const terrane_client *client, sight *out, complaint *why) {
    out->count = 0;
    for (terrane_id id = 0; (id = terrane_next_object(client, id));) {
        if (out->count == MAX_ITEMS) return complain(why, "there are over %d objects", MAX_ITEMS);
        terrane_object found = terrane_get_object(client, id);
        seen_object *each = &out->objects[out->count++];
        *each = (seen_object){id, found.parent, word_of(found.class_name), .name = word_of(found.name)};
        each->fields[AT_NAME] = each->name;
        terrane_field given;
        for (size_t i = 0; (given = terrane_get_given_field(client, id, i)).name; i++) {
            int field = name_index(field_names, AT_COUNT, given.name);
            if (field >= 0) each->fields[field] = word_of(given.value);
        }
    }
    return true;
}

/* Several ids may stand for the automatic choice, since those of deleted materials do. */
static void look_at_splat(const terrane_client *client, terrane_splat splat, terrane_id *objects, seen_spot *out) {
    for (int i = 0; i < 4 && splat.weights[i]; i++) {
        terrane_id *object = &objects[splat.ids[i]];
        if (*object == UINT32_MAX) *object = splat.ids[i] ? terrane_get_material(client, splat.ids[i]).object : 0;
        if (i == 0) out->material_id = *object;
        if (*object == out->material_id) out->material_weight = (uint8_t)(out->material_weight + splat.weights[i]);
    }
}

static bool look_at_ground(const terrane_client *client, sight *out) {
    const terrane_page *heights = terrane_find_page(client, 0, 0, 0);
    const terrane_surface_page *splats = terrane_find_splat(client, 0, 0, 0),
                               *colors = terrane_find_colors(client, 0, 0, 0);
    if (!heights || !splats || !colors) return false;
    terrane_id objects[256];
    memset(objects, 0xff, sizeof objects);
    for (int i = 0; i < SAMPLES; i++) {
        int at = i / SIDE * TERRANE_PAGE_SIDE + i % SIDE;
        terrane_color tint = colors->samples ? ((const terrane_color *)colors->samples)[at] : (terrane_color){0};
        out->ground[i] = (seen_spot){heights->heights_mm[at], .tint = {tint.red, tint.green, tint.blue, tint.strength},
                                     .is_hole = HAS(heights->holes[at / 8], at % 8)};
        look_at_splat(client,
                      splats->samples ? ((const terrane_splat *)splats->samples)[at] : (terrane_splat){{0}, {255}},
                      objects, &out->ground[i]);
    }
    return true;
}

bool terminals_look(terminals *self, sight *out, complaint *why) {
    terrane_client *client = self->people[ANN].client;
    if (!sync_with(self, client, why)) return false;
    for (self->steps_waited = 0; !terrane_hold_is_ready(client, self->ground) || !look_at_ground(client, out);) {
        if (!pump(self)) return complain(why, "the ground never comes");
    }
    return look_at_objects(client, out, why);
}
