#include "history/world_check.h"

#include "base/memory.h"
#include "base/text.h"
#include "compose/damage_report.h"
#include "compose/object_assets.h"
#include "history/brush_sums.h"
#include "history/effect.h"
#include "history/world.h"
#include "store/asset_store.h"
#include "store/audit.h"
#include "store/history.h"

#include <inttypes.h>

typedef struct inspection {
    store *file;
    world *opened; /* NULL if it cannot be */
    void (*found)(void *context, const char *line);
    void *context;
    brush_sums *sums; /* NULL unless the log is being summed */
    check_summary summary;
} inspection;

static void report(void *context, const char *line) {
    inspection *self = context;
    fault printable;
    fault_write(&printable, "%s", line);
    self->summary.finding_count++;
    self->found(self->context, printable.text);
}

static void report_damage(void *context, const damage *found) {
    inspection *self = context;
    SCOPED(buffer) line = {0};
    damage_report_describe(self->file, self->opened ? &self->opened->now : NULL, found, &line);
    report(self, buffer_text(&line));
}

/* Empties `hashes`. */
static void require_assets(inspection *self, const char *user, buffer *hashes) {
    for (size_t at = 0; at < hashes->size; at += ASSET_HASH_BYTES) {
        SCOPED(buffer) description = {0};
        int64_t asset;
        fault why;
        if (asset_store_find(self->file, (bytes){hashes->data + at, ASSET_HASH_BYTES}, &asset, &description, &why) ==
            STATUS_NOT_FOUND) {
            fault_write(&why, "%s: a file that it needs is missing", user);
            report(self, why.text);
        }
    }
    buffer_free(hashes);
}

static void check_objects(inspection *self) {
    for (const object *each = mission_next(&self->opened->now.objects->top); each; each = mission_next(each)) {
        buffer hashes = {0};
        object_assets_list(each, &hashes);
        require_assets(self, object_get_label(each).text, &hashes);
    }
}

static void list_assets_of_change(const mission_change *change, buffer *hashes) {
    const asset_hash *sides[] = {&change->before.asset, &change->after.asset};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (asset_hash_is_set(sides[i])) buffer_append(hashes, sides[i], sizeof *sides[i]);
    }
    if (!change->content.size) return;
    mission *scratch = mission_create();
    wire_reader in = wire_open(change->content);
    object_assets_list_all(object_read(&in, &scratch->top), hashes);
    mission_destroy(scratch);
}

static status check_edit(void *context, uint64_t number, bytes effects, fault *why) {
    inspection *self = context;
    SCOPED(effect_list) parsed = {0};
    buffer hashes = {0};
    status result = effect_read_all(effects, &parsed, why);
    for (size_t i = 0; i < parsed.count && result == STATUS_OK; i++) {
        if (parsed.items[i].kind == EFFECT_OBJECTS)
            list_assets_of_change(&parsed.items[i].change, &hashes);
        else if (parsed.items[i].kind == EFFECT_STROKE && self->sums && number <= self->opened->checkpoint.edit)
            result = brush_sums_add(self->sums, &parsed.items[i], why);
    }
    fault name;
    fault_write(&name, "edit %" PRIu64, number);
    require_assets(self, name.text, &hashes);
    return result;
}

static status check_history(inspection *self, fault *why) {
    uint64_t oldest = 0, newest = 0;
    TRY(history_find_range(self->file, &oldest, &newest, why));
    if (oldest <= 1) TRY(brush_sums_create(self->file, &self->sums, why));
    TRY(edit_log_replay(self->file, oldest ? oldest - 1 : 0, check_edit, self, why));
    if (self->sums) TRY(brush_sums_compare(self->sums, report_damage, self, why));
    self->summary.has_summed_log = self->sums != NULL;
    return STATUS_OK;
}

check_summary world_check(store *file, void (*found)(void *context, const char *line), void *context) {
    inspection self = {file, .found = found, .context = context};
    fault why;
    if (world_open(file, &self.opened, &why) != STATUS_OK) {
        fault_prefix(&why, "the world cannot be opened: ");
        report(&self, why.text);
    }
    if (store_check_complete(file, &why) != STATUS_OK) report(&self, why.text);
    self.summary.record_count = store_audit(file, (audit_listener){report, report_damage, &self});
    if (self.opened) {
        self.summary.last_edit = self.opened->now.last_edit;
        check_objects(&self);
        if (check_history(&self, &why) != STATUS_OK) {
            fault_prefix(&why, "the history cannot be followed: ");
            report(&self, why.text);
        }
    }
    brush_sums_destroy(self.sums);
    world_close(self.opened);
    return self.summary;
}
