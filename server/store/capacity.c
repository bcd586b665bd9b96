#include "store/capacity.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "store/store_state.h"

enum { ASSET_LEAST_BYTES = 256 * 1024 }; /* what each counts as beside its blocks, which bounds their number too */

static void measure(store *self) {
    static const char *const queries[] = {"PRAGMA page_size", "PRAGMA page_count", "PRAGMA freelist_count"};
    int64_t found[3] = {0};
    status result = STATUS_OK;
    mutex_lock(self->writer.lock);
    for (int i = 0; i < 3 && result == STATUS_OK; i++)
        result = sql_step(&self->writer, queries[i], NULL, sql_take_number, &found[i], &(fault){{0}});
    if (result == STATUS_OK) self->used_bytes = (uint64_t)(found[0] * MAX(found[1] - found[2], 0));
    mutex_unlock(self->writer.lock);
}

status store_write(store *self, sql_work *work, const void *context, fault *why) {
    TRY(sql_transaction(&self->writer, work, context, why));
    measure(self);
    return STATUS_OK;
}

void store_limit_size(store *self, uint64_t max_bytes) {
    self->max_bytes = max_bytes;
    measure(self);
}

uint64_t store_used_bytes(store *self) {
    return self->used_bytes;
}

status store_check_room(store *self, fault *why) {
    if (self->used_bytes < self->max_bytes) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "the world has reached its size limit of %.0f MB; the operator can raise --max-world, or an admin can "
                "delete stamps and then set Ground.historyMegabytes to 0",
                (double)self->max_bytes / (double)MIB);
}

status store_check_upload_room(store *self, fault *why) {
    int64_t waiting = 0;
    uint64_t most = MIN(UPLOAD_MAX_UNCLAIMED_BYTES, self->max_bytes / 2);
    TRY(sql_query(&self->reader, "SELECT total(block_bytes + ?) FROM assets WHERE unclaimed AND NOT in_objects",
                  SQL_VALUES(SQL_NUMBER(ASSET_LEAST_BYTES)), sql_take_number, &waiting, why));
    if ((uint64_t)waiting < most) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "uploads that no edit uses yet may take %.0f MB in all; try again later, or with a smaller file",
                (double)most / (double)MIB);
}
