#include "stream/result.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "stream/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_COUNTERS = 64 };

void result_copy_text(char *out, size_t size, bytes text) {
    snprintf(out, size, "%.*s", (int)text.size, text.size ? (const char *)text.data : "");
    text_make_printable(out);
}

size_t result_read_people(bytes rows, terrane_person *out, size_t most) {
    size_t count = 0;
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && count < most; count += !in.failed) {
        person_record row = person_record_read(&in);
        const presence *at = &row.place;
        out[count] = (terrane_person){
            row.id,
            "",
            role_name(row.rights),
            row.is_you,
            row.has_presence,
            row.is_banned,
            row.is_away,
            .presence = {{at->eye[0] / 100.0, at->eye[1] / 100.0, at->eye[2] / 100.0, at->heading, at->pitch},
                         at->brush[0] / 100.0,
                         at->brush[1] / 100.0,
                         at->brush_radius / 100.0}};
        if (row.key) snprintf(out[count].key, sizeof out->key, "%016" PRIx64, row.key);
        result_copy_text(out[count].name, sizeof out->name, bytes_of_text(row.name));
    }
    return count;
}

static void *read_people(bytes rows, terrane_result *out) {
    enum { LEAST_ROW_BYTES = 11 };
    size_t most = MIN(rows.size / LEAST_ROW_BYTES, ROSTER_MAX_MEMBERS + ROSTER_MAX_GUESTS + SERVER_MAX_CLIENTS);
    terrane_person *people = memory_alloc(most, sizeof *people);
    out->person_count = result_read_people(rows, people, most);
    out->people = people;
    return people;
}

static void *read_steps(bytes rows, terrane_result *out) {
    terrane_step *steps = memory_alloc(MIN(rows.size, HISTORY_MAX_STEPS), sizeof *steps);
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && out->step_count < HISTORY_MAX_STEPS;
         out->step_count += !in.failed) {
        step_record row = step_record_read(&in);
        terrane_step *step = &steps[out->step_count];
        *step = (terrane_step){row.first_edit, row.last_edit, row.edit_count, row.time_ms,  .has_place = row.has_place,
                               row.is_undone,  row.place[0],  row.place[1],   row.place[2], row.place[3]};
        snprintf(step->key, sizeof step->key, "%016" PRIx64, row.key);
        result_copy_text(step->user, sizeof step->user, bytes_of_text(row.name));
        result_copy_text(step->what, sizeof step->what, bytes_of_text(row.what));
    }
    out->steps = steps;
    return steps;
}

/* The same text in the copy, made printable. */
static const char *in_copy(char *copy, bytes rows, const char *text) {
    char *twin = copy + ((const uint8_t *)text - rows.data);
    text_make_printable(twin);
    return twin;
}

static void *read_areas(bytes rows, terrane_result *out) {
    enum { LEAST_ROW_BYTES = 34 };
    size_t most = MIN(rows.size / LEAST_ROW_BYTES, PROTECTION_MAX_AREAS),
           most_keepers = MIN(rows.size, most * PROTECTION_MAX_KEEPERS);
    terrane_area *areas = memory_alloc(1, most * sizeof *areas + most_keepers * sizeof(char *) + rows.size + 1);
    const char **keepers = (const char **)(areas + most);
    char *copy = (char *)(keepers + most_keepers);
    if (rows.size) memcpy(copy, rows.data, rows.size);
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && out->area_count < most;) {
        const char *name = wire_read_text(&in, NAME_MAX_BYTES);
        area_record row = area_record_read(&in);
        if (in.failed) break;
        areas[out->area_count++] = (terrane_area){
            in_copy(copy, rows, name), row.x0, row.y0, row.x1, row.y1, keepers, .keeper_count = row.keeper_count};
        for (size_t i = 0; i < row.keeper_count; i++) *keepers++ = in_copy(copy, rows, row.keepers[i]);
    }
    out->areas = areas;
    return areas;
}

static void *read_invitations(bytes rows, terrane_result *out) {
    enum { LEAST_ROW_BYTES = 11 };
    size_t most = MIN(rows.size / LEAST_ROW_BYTES, INVITATION_MAX_LISTED);
    terrane_open_invitation *listed = memory_alloc(most + 1, sizeof *listed);
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && out->invitation_count < most;) {
        invitation_record row = invitation_record_read(&in);
        if (in.failed) break;
        terrane_open_invitation *each = &listed[out->invitation_count++];
        *each = (terrane_open_invitation){.role = role_name(row.rights), .expires_ms = row.expires_ms};
        snprintf(each->id, sizeof each->id, "%016" PRIx64, row.id);
        result_copy_text(each->issuer, sizeof each->issuer, bytes_of_text(row.issuer));
    }
    out->invitations = listed;
    return listed;
}

static void *read_samples(bytes rows, terrane_result *out) {
    terrane_sample *samples = memory_alloc(SAMPLE_MAX_PLACES, sizeof *samples);
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && out->sample_count < SAMPLE_MAX_PLACES;) {
        terrane_sample *next = &samples[out->sample_count];
        next->height = wire_read_double(&in);
        next->ground = wire_read_unsigned(&in, 1) ? TERRANE_HOLE : TERRANE_GROUND;
        out->sample_count += !in.failed;
    }
    out->samples = samples;
    return samples;
}

/* Lines of a name, a space and a number. */
static void read_counters(stored_result *self, const char *text) {
    self->shown.counters = self->counters = memory_alloc(MAX_COUNTERS, sizeof *self->counters);
    while (self->shown.counter_count < MAX_COUNTERS) {
        terrane_counter *counter = &self->counters[self->shown.counter_count];
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_0123456789");
        if (!length || length >= sizeof counter->name || text[length] != ' ') return;
        char *end;
        memcpy(counter->name, text, length);
        counter->value = strtoull(text + length, &end, 10);
        if (*end != '\n') return;
        text = end + 1;
        self->shown.counter_count++;
    }
}

static char *copy_printable_lines(const char *text) {
    char *copy = memory_copy_text(text);
    for (char *line = copy, *end; line; line = end ? end + 1 : NULL) {
        end = strchr(line, '\n');
        if (end) *end = 0;
        text_make_printable(line);
        if (end) *end = '\n';
    }
    return copy;
}

/* Each points the result at rows that the caller frees. */
static void *(*const row_readers[])(bytes rows, terrane_result *out) = {
    [MESSAGE_AREAS] = read_areas,    [MESSAGE_INVITATIONS] = read_invitations, [MESSAGE_WHO] = read_people,
    [MESSAGE_MEMBERS] = read_people, [MESSAGE_HISTORY] = read_steps,           [MESSAGE_SAMPLE] = read_samples};

void result_read(stored_result *self, const message *answer) {
    done_message outcome = message_outcome(answer);
    bytes data = message_data(answer);
    self->is_done = true;
    self->shown.ok = outcome.code == STATUS_OK;
    self->shown.code = error_code_of(outcome.code);
    self->shown.edit = outcome.edit;
    self->shown.object = outcome.object_id;
    self->shown.text = self->text = copy_printable_lines(outcome.text);
    buffer_append(&self->data, data.data, data.size);
    self->shown.data = self->data.data;
    self->shown.data_size = self->data.size;
    if (self->asked < COUNT_OF(row_readers) && row_readers[self->asked])
        self->rows = row_readers[self->asked](data, &self->shown);
    if (!self->shown.ok)
        error_set(&self->shown.error, self->shown.code, "%s", outcome.text);
    else if (*outcome.text)
        read_counters(self, outcome.text);
}

void result_destroy(void *item) {
    stored_result *self = item;
    if (!self) return;
    free(self->counters);
    free(self->text);
    free(self->rows);
    buffer_free(&self->data);
    free(self);
}
