#include "startup/world_tools.h"

#include "base/signals.h"
#include "world/world_check.h"

#include <inttypes.h>

/* Reads fail once a stop is requested, which is not the world's fault. */
static void print_finding(void *out, const char *line) {
    if (!signals_stop_requested()) fprintf(out, "%s\n", line);
}

status world_tools_check(const char *path, FILE *out, fault *why) {
    store *file = NULL;
    TRY(store_visit(path, STORE_READ, &file, why));
    check_summary found = world_check(file, print_finding, out);
    store_close(file);
    fflush(out);
    if (signals_stop_requested()) return FAIL(why, STATUS_INTERRUPTED, "stopped before the check was done");
    if (found.finding_count)
        return FAIL(why, STATUS_DAMAGED, "%s is damaged: %zu finding%s", path, found.finding_count,
                    found.finding_count == 1 ? "" : "s");
    fprintf(out, "%s is whole at edit %" PRIu64 ": %" PRIu64 " records read%s\n", path, found.last_edit,
            found.record_count, found.has_summed_log ? ", and the brushwork is the sum of the history" : "");
    return STATUS_OK;
}

status world_tools_backup(const char *path, const char *copy_path, FILE *out, fault *why) {
    TRY(store_back_up(path, copy_path, why));
    fprintf(out, "copied %s to %s\n", path, copy_path);
    return STATUS_OK;
}
