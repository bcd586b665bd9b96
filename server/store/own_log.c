#include "store/own_log.h"

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "store/audit.h"
#include "store/side_files.h"
#include "store/store_state.h"

#include <string.h>

static status read_mark(const char *path, log_mark *out, fault *why) {
    sql_connection unread = {.path = path};
    status result = sql_connect(&unread, SQL_WITHOUT_LOG, why);
    if (result == STATUS_OK) result = sql_check(&unread, log_mark_find(sql_file(&unread), out), why);
    sql_disconnect(&unread);
    return result;
}

static void count_line(void *count, const char *line) {
    (void)line;
    ++*(size_t *)count;
}

static void count_damage(void *count, const damage *found) {
    (void)found;
    ++*(size_t *)count;
}

static bool is_sound(store *view) {
    size_t findings = 0;
    store_audit(view, (audit_listener){count_line, count_damage, &findings});
    return !findings;
}

static int64_t ask(store *view, const char *query, int64_t value) {
    int64_t answer = 0;
    sql_query(&view->reader, query, SQL_VALUES(SQL_NUMBER(value)), sql_take_number, &answer, &(fault){{0}});
    return answer;
}

/* Whether it is the same world, with the same past. A world has no id until its first client has joined. */
static bool continues(store *later, store *earlier) {
    static const char id[] = "SELECT checksum + ? FROM settings WHERE name = 'id'";
    static const char time[] = "SELECT time_ms FROM edits WHERE number = ?";
    int64_t last = ask(earlier, "SELECT coalesce(max(number), ?) FROM edits", 0);
    bool is_same_world = !ask(earlier, id, 0) || ask(later, id, 0) == ask(earlier, id, 0);
    return is_same_world && (ask(later, time, last) == ask(earlier, time, last) ||
                             ask(later, "SELECT min(number) > ? FROM edits", last));
}

/* Format 1 has no mark, so the file is read both with the log and without. The log is another's if it spoils a file
 * that is sound alone. */
static status try_log(const char *path, bool is_exclusive, bool *is_own, fault *why) {
    store with = {.damaged = damage_list_create()}, alone = {.damaged = damage_list_create()};
    sql_init(&with.reader, path);
    sql_init(&alone.reader, path);
    status result = sql_connect(&with.reader, is_exclusive ? SQL_EXCLUSIVE : SQL_SHARED, why);
    if (result == STATUS_OK) sql_keep_log_on_close(&with.reader, true);
    if (result == STATUS_OK) result = sql_connect(&alone.reader, SQL_WITHOUT_LOG, why);
    int64_t format = 0;
    if (result == STATUS_OK)
        result = sql_query(&with.reader, "PRAGMA user_version", NULL, sql_take_number, &format, why);
    if (result == STATUS_DAMAGED) result = STATUS_OK;
    if (result == STATUS_OK) *is_own = (continues(&with, &alone) && is_sound(&with)) || !is_sound(&alone);
    sql_close(&alone.reader);
    sql_close(&with.reader);
    damage_list_destroy(alone.damaged);
    damage_list_destroy(with.damaged);
    return result;
}

/* A copy of a world has its mark too, and must not take the log away from it. */
static bool is_orphan_of(const char *log, const char *path, uint64_t salt) {
    uint64_t found = 0;
    if (log_mark_salt_of(log, &found, &(fault){{0}}) != STATUS_OK || found != salt) return false;
    char *neighbour = memory_copy_text(log);
    neighbour[strlen(log) - strlen(LOG_SUFFIX)] = 0;
    log_mark mark = {0};
    bool is_taken =
        !file_is_same(neighbour, path) && read_mark(neighbour, &mark, &(fault){{0}}) == STATUS_OK && mark.salt == salt;
    free(neighbour);
    return !is_taken;
}

/* Perhaps from another file system. */
static status move_log(const char *from, const char *to, fault *why) {
    if (file_rename(from, to, why) == STATUS_OK) return STATUS_OK;
    buffer content = {0};
    status result = file_read(from, SIZE_MAX, &content, why);
    if (result == STATUS_OK) result = file_write(to, buffer_bytes(&content), FILE_SECRET, why);
    if (result == STATUS_OK) file_remove(from);
    buffer_free(&content);
    return result;
}

static status fetch_log(const char *path, const char *log, const log_mark *mark, fault *why) {
    char *folder = path_folder(path);
    path_list logs = {0};
    path_match(folder, "*" LOG_SUFFIX, &logs);
    if (*mark->folder) path_match(mark->folder, "*" LOG_SUFFIX, &logs);
    const char *own = NULL;
    for (size_t i = 0; i < logs.count && !own; i++) {
        if (is_orphan_of(logs.items[i], path, mark->salt)) own = logs.items[i];
    }
    if (own) side_files_remove(path);
    status result = own ? move_log(own, log, why) : STATUS_OK;
    if (result != STATUS_OK) {
        fault_prefix(why, "the latest edits of %s are in %s, which must be moved to %s: ", path, own, log);
    } else if (own) {
        file_copy_rights(log, path);
        log_line(LOG_INFO, "%s was moved without its log; took that from %s", path, own);
    }
    path_list_free(&logs);
    free(folder);
    return result;
}

static status sort_out(const char *path, const char *log, bool is_exclusive, fault *why) {
    log_mark mark = {0};
    uint64_t salt = 0;
    TRY(read_mark(path, &mark, why));
    TRY(log_mark_salt_of(log, &salt, why));
    if (salt != LOG_SALT_NONE) {
        bool is_own = format_is_in_log_mode(path) && (mark.salt == salt || mark.salt == LOG_SALT_UNSET);
        if (is_own && mark.salt == LOG_SALT_UNSET) TRY(try_log(path, is_exclusive, &is_own, why));
        if (is_own) return STATUS_OK;
        TRY(side_files_set_aside(path, why));
    }
    return mark.salt == LOG_SALT_UNSET || mark.salt == LOG_SALT_NONE ? STATUS_OK : fetch_log(path, log, &mark, why);
}

status own_log_sort_out(const char *path, bool is_exclusive, fault *why) {
    char *log = path_with_suffix(path, LOG_SUFFIX);
    status result = sort_out(path, log, is_exclusive, why);
    free(log);
    return result;
}
