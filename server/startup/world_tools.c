#include "startup/world_tools.h"

#include "base/memory.h"
#include "base/signals.h"
#include "history/world_check.h"

#include <inttypes.h>

/* Reads fail once a stop is requested, which is not the world's fault. */
static void print_finding(void *out, const char *line) {
    if (!signals_stop_requested()) fprintf(out, "%s\n", line);
}

static status inspect(const char *path, FILE *out, check_summary *found, fault *why) {
    store *file = NULL;
    TRY(store_visit(path, STORE_READ, &file, why));
    *found = world_check(file, print_finding, out);
    store_close(file);
    fflush(out);
    if (signals_stop_requested()) return FAIL(why, STATUS_STOPPED, "stopped before the check was done");
    if (!found->finding_count) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED, "%s is damaged: %zu finding%s", path, found->finding_count,
                found->finding_count == 1 ? "" : "s");
}

status world_tools_check(const char *path, FILE *out, fault *why) {
    check_summary found;
    TRY(inspect(path, out, &found, why));
    fprintf(out, "%s is whole at edit %" PRIu64 ": %" PRIu64 " records read%s\n", path, found.last_edit,
            found.record_count, found.has_summed_log ? ", and the brushwork is the sum of the history" : "");
    return STATUS_OK;
}

status world_tools_backup(const char *path, const char *copy_path, FILE *out, fault *why) {
    TRY(store_back_up(path, copy_path, why));
    fprintf(out, "copied %s to %s\n", path, copy_path);
    return STATUS_OK;
}

status world_tools_restore(const char *path, const char *copy_path, FILE *out, fault *why) {
    check_summary found = {0};
    status checked = inspect(copy_path, out, &found, why);
    if (checked == STATUS_DAMAGED && found.finding_count)
        fault_prefix(why, "nothing was restored; take another copy, or serve this one under its own name: ");
    TRY(checked);
    SCOPED_MEMORY char *kept = NULL;
    TRY(store_restore(path, copy_path, &kept, why));
    fprintf(out, "restored %s from %s, at edit %" PRIu64 "%s%s\n", path, copy_path, found.last_edit,
            kept ? "; what it replaces is kept as " : "", kept ? kept : "");
    return STATUS_OK;
}
