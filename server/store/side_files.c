#include "store/side_files.h"

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "store/log_mark.h"

bool side_files_log_is_empty(const char *path) {
    char *log = path_with_suffix(path, LOG_SUFFIX);
    uint64_t salt = 0;
    status result = log_mark_salt_of(log, &salt, &(fault){{0}});
    free(log);
    return result == STATUS_OK && salt == LOG_SALT_NONE;
}

void side_files_remove(const char *path) {
    static const char *const suffixes[] = {LOG_SUFFIX, INDEX_SUFFIX, "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *side = path_with_suffix(path, suffixes[i]);
        file_remove(side);
        free(side);
    }
}

status side_files_set_aside(const char *path, fault *why) {
    char *log = path_with_suffix(path, LOG_SUFFIX), *folder = path_folder(path);
    if (side_files_log_is_empty(path)) file_remove(log);
    char *stray = file_exists(log) ? side_files_free_name(folder, path, "stray", LOG_SUFFIX) : NULL;
    status result = stray ? file_rename(log, stray, why) : STATUS_OK;
    if (result != STATUS_OK)
        fault_prefix(why, "%s is the log of another file, and must be moved away: ", log);
    else if (stray)
        log_line(LOG_WARNING, "%s is the log of a file that had this name before; it is not applied, and is kept as %s",
                 log, path_name(stray));
    if (result == STATUS_OK) side_files_remove(path);
    free(stray);
    free(folder);
    free(log);
    return result;
}

static char *numbered_name(const char *folder, const char *path, const char *label, int number, const char *suffix) {
    char *stem = path_stem(path), *start = path_join(folder, stem);
    buffer name = {0};
    buffer_print(&name, "%s.%s-%d%s", start, label, number, suffix);
    free(start);
    free(stem);
    return buffer_text(&name);
}

static int count_taken(const char *folder, const char *path, const char *label, const char *suffix) {
    for (int count = 0;; count++) {
        char *name = numbered_name(folder, path, label, count + 1, suffix);
        bool is_taken = file_exists(name);
        free(name);
        if (!is_taken) return count;
    }
}

char *side_files_free_name(const char *folder, const char *path, const char *label, const char *suffix) {
    return numbered_name(folder, path, label, count_taken(folder, path, label, suffix) + 1, suffix);
}

char *side_files_find_rescued(const char *path) {
    char *folder = path_folder(path);
    int count = count_taken(folder, path, RESCUED_LABEL, ".world");
    char *found = count ? numbered_name(folder, path, RESCUED_LABEL, count, ".world") : NULL;
    free(folder);
    return found;
}
