#include "history/lineage.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/wire.h"
#include "store/baseline_store.h"
#include "store/history.h"

#include <sodium.h>

#define SETTING "runs" /* for each, its id and the number of the edit before it */

enum {
    LINEAGE_MAX_SPANS = 4096, /* of its own and from elsewhere, each; the oldest are forgotten */
    MAX_INFERRED_RUNS = 100
};

/* The history, from the newest edit to the oldest. */
typedef struct inference {
    lineage runs;
    log_entry later;
} inference;

static uint64_t name_run(bytes unique) {
    uint8_t hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, unique.data, unique.size, NULL, 0);
    wire_reader in = wire_open((bytes){hash, sizeof hash});
    return (wire_read_word(&in) & RUN_ID_MASK) | 1;
}

static void add_inferred_run(inference *self) {
    SCOPED(buffer) first = {0};
    wire_write_word(&first, self->later.origin.client_id);
    wire_write_word(&first, self->later.number);
    wire_write_signed(&first, self->later.time_ms);
    ARRAY_PUSH(&self->runs, (run_span){name_run(buffer_bytes(&first)), .from = self->later.number - 1});
}

static status infer_from_edit(void *context, const log_entry *entry, bool is_undone, fault *why) {
    (void)is_undone, (void)why;
    inference *self = context;
    if (self->later.number && entry->origin.client_id != self->later.origin.client_id) add_inferred_run(self);
    self->later = *entry;
    if (entry->number == 1) add_inferred_run(self);
    return self->runs.count < MAX_INFERRED_RUNS ? STATUS_OK : STATUS_ENOUGH;
}

/* Version 1.0 kept no runs. Two copies part ways where another client begins to edit, so each stretch of edits by one
 * client counts as a run, and gets the same name in every copy that has it. */
static void infer_runs(store *file, lineage *out) {
    inference found = {0};
    history_walk(file, INT64_MAX, infer_from_edit, &found, &(fault){{0}});
    while (found.runs.count) ARRAY_PUSH(out, found.runs.items[--found.runs.count]);
    lineage_free(&found.runs);
}

/* Leaves out the runs without edits. */
static status load_own(store *file, uint64_t last_edit, lineage *out, fault *why) {
    SCOPED(buffer) stored = {0};
    status result = store_get_setting(file, SETTING, &stored, why);
    run_span span = {.kind = SPAN_OWN};
    for (wire_reader in = wire_open(buffer_bytes(&stored));;) {
        bool is_last = !wire_has_more(&in);
        uint64_t next_run = wire_read_unsigned(&in, RUN_ID_MASK), next_from = wire_read_unsigned(&in, UINT64_MAX);
        span.edit = span.to = is_last ? last_edit : MIN(next_from, last_edit);
        if (span.run && span.to > span.from) ARRAY_PUSH(out, span);
        if (is_last) break;
        span = (run_span){next_run, next_from, .kind = SPAN_OWN};
    }
    return result;
}

static void write_run(buffer *out, uint64_t run, uint64_t from) {
    wire_write_unsigned(out, run);
    wire_write_unsigned(out, from);
}

void lineage_begin_run(store *file, uint64_t last_edit) {
    SCOPED(lineage) own = {0};
    SCOPED(buffer) runs = {0};
    fault why;
    if (sodium_init() < 0) abort();
    if (load_own(file, last_edit, &own, &why) != STATUS_OK) infer_runs(file, &own);
    for (size_t i = own.count - MIN(own.count, (size_t)LINEAGE_MAX_SPANS); i < own.count; i++)
        write_run(&runs, own.items[i].run, own.items[i].from);
    uint8_t chance[16];
    randombytes_buf(chance, sizeof chance);
    write_run(&runs, name_run((bytes){chance, sizeof chance}), last_edit);
    if (store_put_setting(file, SETTING, buffer_bytes(&runs), &why) != STATUS_OK)
        log_line(LOG_WARNING, "cannot note that the world was opened: %s", why.text);
}

static run_span read_span(wire_reader *in) {
    run_span span = {.run = wire_read_unsigned(in, RUN_ID_MASK)};
    span.from = wire_read_unsigned(in, UINT64_MAX);
    span.to = wire_read_unsigned(in, UINT64_MAX);
    span.edit = wire_read_unsigned(in, UINT64_MAX);
    span.kind =
        wire_read_range(in, SPAN_BROUGHT, SPAN_BROUGHT_NOTHING) == SPAN_BROUGHT ? SPAN_BROUGHT : SPAN_BROUGHT_NOTHING;
    return span;
}

/* What a world of 1.0 was made with is named after the id that its copies share. That tells where two of them parted
 * only if no run since is unknown. */
static void add_origin_of_1_0(store *file, const lineage *own, uint64_t last_edit, lineage *out) {
    SCOPED(buffer) id = {0};
    if ((own->count ? own->items->from : last_edit) == 0 &&
        store_get_setting(file, "id", &id, &(fault){{0}}) == STATUS_OK)
        ARRAY_PUSH(out, (run_span){name_run(buffer_bytes(&id)), 0, 1, .kind = SPAN_BROUGHT});
}

status lineage_load(store *file, uint64_t last_edit, lineage *out, fault *why) {
    SCOPED(lineage) own = {0};
    SCOPED(buffer) stored = {0};
    status result = load_own(file, last_edit, &own, why);
    if (result == STATUS_OK || result == STATUS_NOT_FOUND)
        result = baseline_store_load(file, LINEAGE_RECORD, &stored, why);
    if (result == STATUS_NOT_FOUND) add_origin_of_1_0(file, &own, last_edit, out), result = STATUS_OK;
    wire_reader in = wire_open(buffer_bytes(&stored));
    out->last_stroke_reload = wire_read_unsigned(&in, UINT64_MAX);
    size_t taken = 0;
    while (wire_has_more(&in)) {
        run_span brought = read_span(&in);
        while (taken < own.count && own.items[taken].edit < brought.edit) ARRAY_PUSH(out, own.items[taken++]);
        ARRAY_PUSH(out, brought);
    }
    while (taken < own.count) ARRAY_PUSH(out, own.items[taken++]);
    return result;
}

void lineage_free(lineage *self) {
    free(self->items);
    *self = (lineage){0};
}

void lineage_write(const lineage *self, buffer *out) {
    size_t left = 0;
    for (size_t i = 0; i < self->count; i++) left += self->items[i].kind != SPAN_OWN;
    wire_write_unsigned(out, self->last_stroke_reload);
    for (const run_span *span = self->items; left > 0; span++) {
        if (span->kind == SPAN_OWN || left-- > LINEAGE_MAX_SPANS) continue;
        const uint64_t numbers[] = {span->run, span->from, span->to, span->edit};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) wire_write_unsigned(out, numbers[i]);
        wire_write_signed(out, span->kind);
    }
}

version lineage_version(const lineage *self) {
    version now = {0};
    map furthest = {0};
    for (size_t i = 0; i < self->count; i++) {
        const run_span *other = map_get(&furthest, self->items[i].run);
        if (!other || other->to < self->items[i].to) map_put(&furthest, self->items[i].run, &self->items[i]);
    }
    for (size_t i = self->count; i-- > 0;) {
        const run_span *span = &self->items[i];
        if (map_get(&furthest, span->run) == span) ARRAY_PUSH(&now, (version_entry){span->run, span->to});
    }
    map_free(&furthest, NULL);
    return now;
}

void lineage_add(lineage *self, const version *brought, uint64_t edit, bool had_effects) {
    SCOPED(version) now = lineage_version(self);
    for (size_t i = brought->count; i-- > 0;) {
        version_entry entry = brought->items[i];
        uint64_t known = version_get(&now, entry.run);
        if (entry.edit > known)
            ARRAY_PUSH(self, (run_span){entry.run, known, entry.edit, edit,
                                        had_effects ? SPAN_BROUGHT : SPAN_BROUGHT_NOTHING});
    }
}

bool lineage_brought_is_within(const lineage *self, const version *other) {
    for (size_t i = 0; i < self->count; i++) {
        const run_span *span = &self->items[i];
        if (span->kind != SPAN_OWN && version_get(other, span->run) < span->to) return false;
    }
    return true;
}

/* Judges the edit that brought the span `last` and those just ahead of it, and returns how many spans it brought. */
static size_t judge_reload(const lineage *self, size_t last, const version *other, lineage_split *out) {
    uint64_t edit = self->items[last].edit;
    SCOPED(version) brought = {0};
    bool has_any = false;
    for (size_t i = last + 1; i-- > 0 && self->items[i].kind == SPAN_BROUGHT && self->items[i].edit == edit;) {
        ARRAY_PUSH(&brought, (version_entry){self->items[i].run, self->items[i].to});
        has_any |= version_get(other, self->items[i].run) > self->items[i].from;
    }
    if (version_includes(other, &brought))
        map_put(&out->shared, edit, &self->items[last]);
    else if (has_any || !edit) /* what the world was made with cannot be taken back */
        out->is_exact = false;
    return brought.count;
}

lineage_split lineage_compare(const lineage *self, const version *other) {
    lineage_split split = {0};
    for (size_t i = 0; i < self->count; i++) {
        const run_span *span = &self->items[i];
        uint64_t reached = version_get(other, span->run);
        split.is_related |= reached > 0;
        if (span->kind == SPAN_OWN && reached > span->from) split.fork = MIN(reached, span->to);
    }
    split.is_exact = split.fork || (self->count && self->items->kind == SPAN_BROUGHT && !self->items->edit);
    for (size_t left = self->count; left > 0;) {
        const run_span *span = &self->items[left - 1];
        bool is_open = span->kind == SPAN_BROUGHT && (span->edit > split.fork || !split.fork);
        left -= is_open ? judge_reload(self, left - 1, other, &split) : 1;
    }
    return split;
}
