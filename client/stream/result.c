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

void result_read_person(wire_reader *in, void *out) {
    person_record row = person_record_read(in);
    const presence *at = &row.place;
    terrane_person *person = out;
    *person = (terrane_person){
        row.id,
        .role = role_name(row.rights),
        row.is_you,
        row.has_presence,
        row.is_banned,
        row.is_away,
        .presence = {{at->eye[0] / 100.0, at->eye[1] / 100.0, at->eye[2] / 100.0, at->heading, at->pitch},
                     at->brush[0] / 100.0,
                     at->brush[1] / 100.0,
                     at->brush_radius / 100.0}};
    if (row.key) snprintf(person->key, sizeof person->key, "%016" PRIx64, row.key);
    result_copy_text(person->name, sizeof person->name, bytes_of_text(row.name));
}

static void read_step(wire_reader *in, void *out) {
    step_record row = step_record_read(in);
    terrane_step *step = out;
    *step = (terrane_step){row.first_edit, row.last_edit, row.edit_count, row.time_ms,  .has_place = row.has_place,
                           row.is_undone,  row.place[0],  row.place[1],   row.place[2], row.place[3]};
    snprintf(step->key, sizeof step->key, "%016" PRIx64, row.key);
    result_copy_text(step->user, sizeof step->user, bytes_of_text(row.name));
    result_copy_text(step->what, sizeof step->what, bytes_of_text(row.what));
}

/* The same text in the copy, made printable. */
static const char *in_copy(char *copy, bytes rows, const char *text) {
    char *twin = copy + ((const uint8_t *)text - rows.data);
    text_make_printable(twin);
    return twin;
}

static terrane_area *read_areas(bytes rows, terrane_result *out) {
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
    return areas;
}

static void read_invitation(wire_reader *in, void *out) {
    invitation_record row = invitation_record_read(in);
    terrane_open_invitation *each = out;
    *each = (terrane_open_invitation){.role = role_name(row.rights), .expires_ms = row.expires_ms};
    snprintf(each->id, sizeof each->id, "%016" PRIx64, row.id);
    result_copy_text(each->issuer, sizeof each->issuer, bytes_of_text(row.issuer));
}

static void read_sample(wire_reader *in, void *out) {
    double height = wire_read_double(in);
    *(terrane_sample *)out =
        (terrane_sample){height, .ground = wire_read_unsigned(in, 1) ? TERRANE_HOLE : TERRANE_GROUND};
}

/* Up to the first that is malformed. */
static void *read_rows(stored_result *self, void (*read)(wire_reader *, void *), size_t size, size_t most,
                       size_t *count) {
    buffer rows = {0};
    for (wire_reader in = wire_open(buffer_bytes(&self->data)); wire_has_more(&in) && *count < most;
         *count += !in.failed)
        read(&in, buffer_extend(&rows, size));
    return self->rows = buffer_text(&rows); /* which is never NULL */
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

static void read_data(stored_result *self, terrane_result *out) {
    enum { MAX_PEOPLE = ROSTER_MAX_MEMBERS + ROSTER_MAX_GUESTS + SERVER_MAX_CLIENTS };
    out->data = self->data.data;
    out->data_size = self->data.size;
    if (self->asked == MESSAGE_AREAS) out->areas = self->rows = read_areas(buffer_bytes(&self->data), out);
    if (self->asked == MESSAGE_WHO || self->asked == MESSAGE_MEMBERS)
        out->people = read_rows(self, result_read_person, sizeof *out->people, MAX_PEOPLE, &out->person_count);
    if (self->asked == MESSAGE_HISTORY)
        out->steps = read_rows(self, read_step, sizeof *out->steps, HISTORY_MAX_STEPS, &out->step_count);
    if (self->asked == MESSAGE_INVITATIONS)
        out->invitations =
            read_rows(self, read_invitation, sizeof *out->invitations, INVITATION_MAX_LISTED, &out->invitation_count);
    if (self->asked == MESSAGE_SAMPLE)
        out->samples = read_rows(self, read_sample, sizeof *out->samples, SAMPLE_MAX_PLACES, &out->sample_count);
}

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
    read_data(self, &self->shown);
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
