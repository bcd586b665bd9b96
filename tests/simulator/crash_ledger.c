#include "simulator/crash_ledger.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A site is a corner where four pages meet. Every dab acts fully within PLATEAU_M of it. */
enum { SITES_APART_M = 2048, PLATEAU_M = 12, COARSE_LEVEL = 2 };
enum { RELIEF_HALF = 128, RELIEF_SIDE = 2 * RELIEF_HALF + 1, RELIEF_Y_M = 8192, PATIENCE_MS = 60000 };

const char crash_ledger_mission[] =
    "new SimGroup(MissionGroup) {\n"
    "   new ScriptObject(Mark) { first = 0; second = 0; };\n"
    "   new TerrainStamp(Relief) { generator = flat; position = \"0 8192 0\"; falloff = 0; };\n"
    "};\n";

static terrane_request send_mark(terrane_client *editor, int mark) {
    char text[16];
    snprintf(text, sizeof text, "%d", mark);
    const terrane_field fields[] = {{"first", text, NULL}, {"second", text, NULL}};
    return terrane_set_fields(editor, terrane_find_object(editor, "Mark"), fields, 2, NULL);
}

void crash_ledger_send_edit(crash_ledger *self, terrane_client *editor, uint32_t chance) {
    if (self->open_count == LEDGER_MAX_OPEN) return;
    ledger_edit sent = {0};
    if (chance % 8 == 0) {
        sent.mark = ++self->last_mark;
        sent.request = send_mark(editor, sent.mark);
    } else if (chance % 8 == 1 && !self->open_count && self->undoable.metres > 0) {
        sent = (ledger_edit){terrane_undo(editor, NULL), self->undoable.site, .metres = -self->undoable.metres};
    } else {
        sent.site = (int)(chance >> 8) % LEDGER_SITES;
        sent.metres = 1 + (int)(chance >> 16) % 9;
        terrane_dab dab = {sizeof dab,     sent.site * SITES_APART_M, 0, 2 * PLATEAU_M + (chance >> 28), sent.metres,
                           .hardness = 0.5};
        sent.request = terrane_brush(editor, &dab, NULL);
    }
    self->undoable.metres = 0;
    if (sent.request) self->open[self->open_count++] = sent;
}

static int relief_metres(int serial, int32_t column, int32_t row) {
    return serial ? 10 + (int)(scramble((uint32_t)((serial * RELIEF_SIDE + row) * RELIEF_SIDE + column)) % 200) : 0;
}

void crash_ledger_upload(crash_ledger *self, terrane_client *uploader) {
    if (self->relief_request) return;
    if (!self->upload) {
        terrane_raster raster = {sizeof raster, RELIEF_SIDE, RELIEF_SIDE, .scale = 1, .spacing_x = 1, .spacing_y = 1};
        self->upload = terrane_upload_begin(uploader, &raster, NULL);
        self->rows_sent = 0;
        self->next_relief++;
        return;
    }
    terrane_asset asset;
    terrane_upload_state state;
    while ((state = terrane_upload_advance(uploader, self->upload, &asset, NULL)) == TERRANE_UPLOAD_WANTS_ROWS) {
        float row[RELIEF_SIDE];
        for (int32_t x = 0; x < RELIEF_SIDE; x++) row[x] = (float)relief_metres(self->next_relief, x, self->rows_sent);
        self->rows_sent += terrane_upload_add_row(self->upload, row);
    }
    if (state == TERRANE_UPLOAD_BUSY) return;
    terrane_upload_end(uploader, self->upload);
    self->upload = NULL;
    char name[16];
    snprintf(name, sizeof name, "%d.tif", self->next_relief);
    if (state == TERRANE_UPLOAD_DONE)
        self->relief_request = terrane_set_fields(uploader, terrane_find_object(uploader, "Relief"),
                                                  &(terrane_field){"file", name, &asset}, 1, NULL);
}

static void apply(ledger_state *state, const ledger_edit *edit) {
    state->metres[edit->site] += edit->metres;
    if (edit->mark) state->mark = edit->mark;
}

/* A client that has lost its server fails all requests, which says nothing of their fate. */
static const terrane_result *take_answer(crash_ledger *self, terrane_client *client, terrane_request request) {
    const terrane_result *answer = terrane_poll(client) == TERRANE_READY ? terrane_take_result(client, request) : NULL;
    if (answer && answer->ok) self->last_edit = MAX(self->last_edit, answer->edit);
    return answer;
}

void crash_ledger_take_answers(crash_ledger *self, terrane_client *editor, terrane_client *uploader) {
    const terrane_result *answer;
    while (self->open_count && (answer = take_answer(self, editor, self->open[0].request))) {
        if (answer->ok) apply(&self->confirmed, &self->open[0]);
        if (answer->ok && self->open_count == 1) self->undoable = self->open[0];
        self->confirmed_count += answer->ok;
        memmove(self->open, self->open + 1, (size_t)--self->open_count * sizeof *self->open);
    }
    terrane_poll(uploader);
    if (!self->relief_request || !(answer = take_answer(self, uploader, self->relief_request))) return;
    self->relief_request = 0;
    self->relief_count += answer->ok;
    if (answer->ok) self->relief = self->next_relief;
}

/* NAN if it does not come. */
static double height_at(terrane_client *witness, int level, double x, double y) {
    double height = NAN;
    if (terrane_height(witness, level, x, y, &height) == TERRANE_GROUND) return height;
    terrane_hold *hold =
        terrane_hold_area(witness, level, x - PLATEAU_M, y - PLATEAU_M, x + PLATEAU_M, y + PLATEAU_M, NULL);
    for (uint64_t end_ms = clock_ms() + PATIENCE_MS;
         terrane_poll(witness) == TERRANE_READY && !terrane_hold_is_ready(witness, hold) && clock_ms() < end_ms;)
        terrane_idle(witness, 10);
    bool is_ground = terrane_height(witness, level, x, y, &height) == TERRANE_GROUND;
    terrane_release(witness, hold);
    return is_ground ? height : NAN;
}

static status read_site(terrane_client *witness, int site, int *metres, fault *why) {
    double x = site * SITES_APART_M, centre = height_at(witness, 0, x, 0);
    for (int probe = 0; probe < 8; probe++) {
        int level = probe & 4 ? COARSE_LEVEL : 0;
        double height = height_at(witness, level, x + (probe & 1 ? 4 : -4), probe & 2 ? 4 : -4);
        if (height != centre || height != floor(height))
            return FAIL(why, STATUS_DAMAGED,
                        "an edit is half applied at %g, 0: %g m there, and %g m beside it at level %d", x, centre,
                        height, level);
    }
    *metres = (int)centre;
    return STATUS_OK;
}

static int number_in_field(terrane_client *witness, const char *name, const char *field) {
    const char *text = terrane_get_field(witness, terrane_find_object(witness, name), field, NULL);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

static status judge_edits(crash_ledger *self, terrane_client *witness, int *open_edits_kept, fault *why) {
    ledger_state seen = {.mark = number_in_field(witness, "Mark", "first")};
    if (seen.mark != number_in_field(witness, "Mark", "second"))
        return FAIL(why, STATUS_DAMAGED, "an edit of two fields is half applied");
    for (int site = 0; site < LEDGER_SITES; site++) TRY(read_site(witness, site, &seen.metres[site], why));
    for (unsigned chosen = 0; chosen < 1u << self->open_count; chosen++) {
        ledger_state possible = self->confirmed;
        for (int i = 0; i < self->open_count; i++) {
            if (chosen >> i & 1) apply(&possible, &self->open[i]);
        }
        if (memcmp(&possible, &seen, sizeof seen) != 0) continue;
        *open_edits_kept = __builtin_popcount(chosen);
        self->confirmed = seen;
        self->open_count = self->undoable.metres = 0;
        return STATUS_OK;
    }
    return FAIL(why, STATUS_DAMAGED, "the world is not the %d confirmed edits plus any of the %d open ones",
                self->confirmed_count, self->open_count);
}

static status judge_relief(crash_ledger *self, terrane_client *witness, fault *why) {
    int serial = number_in_field(witness, "Relief", "file");
    if (serial != self->relief && !(self->relief_request && serial == self->next_relief))
        return FAIL(why, STATUS_DAMAGED, "upload %d was confirmed, and the stamp has %d", self->relief, serial);
    for (int32_t i = 0; i < RELIEF_SIDE * RELIEF_SIDE; i++) {
        int32_t column = i % RELIEF_SIDE, row = i / RELIEF_SIDE;
        double height = height_at(witness, 0, column - RELIEF_HALF, RELIEF_Y_M + RELIEF_HALF - row);
        if (height != relief_metres(serial, column, row))
            return FAIL(why, STATUS_DAMAGED, "upload %d has %g m in column %d of row %d", serial, height, column, row);
    }
    self->relief = serial;
    self->relief_request = 0;
    return STATUS_OK;
}

static status judge_history(const crash_ledger *self, terrane_client *witness, fault *why) {
    terrane_request request = terrane_history(witness, 0, 1, NULL);
    const terrane_result *answer;
    while (!(answer = terrane_take_result(witness, request)) && terrane_poll(witness) == TERRANE_READY)
        terrane_idle(witness, 10);
    uint64_t newest = answer && answer->step_count ? answer->steps[0].last_edit : 0;
    if (newest >= self->last_edit) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED, "edit %" PRIu64 " was confirmed, and the history ends at %" PRIu64,
                self->last_edit, newest);
}

status crash_ledger_judge(crash_ledger *self, terrane_client *witness, int *open_edits_kept, fault *why) {
    TRY(judge_history(self, witness, why));
    TRY(judge_edits(self, witness, open_edits_kept, why));
    return judge_relief(self, witness, why);
}
