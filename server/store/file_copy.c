#include "store/file_copy.h"

#include "base/file.h"
#include "base/held_file.h"
#include "base/log.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "store/log_mark.h"
#include "store/side_files.h"

#include <stdlib.h>
#include <string.h>

enum { PAGES_PER_STEP = 1024 };

static status copy_pages(const file_copy_desc *desc, sql_connection *copy, fault *why) {
    const sql_connection *source = desc->source;
    TRY(sql_script(copy, "PRAGMA journal_mode = OFF", why));
    sqlite3_backup *work = sqlite3_backup_init(copy->handle, "main", source->handle, "main");
    if (!work) return sql_explain(copy, sqlite3_errcode(copy->handle), why);
    progress shown = progress_begin("copying", path_name(source->path));
    int code = SQLITE_OK;
    while ((desc->ignores_stop || !signals_stop_requested()) &&
           (code = sqlite3_backup_step(work, PAGES_PER_STEP)) == SQLITE_OK) {
        /* A server's commits would have to wait behind one large flush at the end. */
        sql_file(copy)->pMethods->xSync(sql_file(copy), SQLITE_SYNC_NORMAL);
        progress_update(&shown, 1 - (double)sqlite3_backup_remaining(work) / sqlite3_backup_pagecount(work));
    }
    progress_end(&shown);
    sqlite3_backup_finish(work);
    if (code == SQLITE_DONE) return STATUS_OK;
    return code == SQLITE_OK ? FAIL(why, STATUS_STOPPED, "stopped") : sql_check(copy, code, why);
}

/* Out of WAL mode, reading the copy needs no side files, and so no right to write. */
static status part_from_log(sql_connection *copy, fault *why) {
    /* In this locking mode the log has no index file, which a network file system could not hold. */
    TRY(sql_script(copy, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE", why));
    log_mark mark = {0};
    TRY(sql_check(copy, log_mark_find(sql_file(copy), &mark), why));
    TRY(sql_check(copy, log_mark_write_folder(sql_file(copy), &mark, ""), why));
    TRY(sql_check(copy, log_mark_write_edit(sql_file(copy), &mark, 0), why));
    return sql_check(copy, log_mark_write_salt(sql_file(copy), &mark, LOG_SALT_NONE), why);
}

static status fill_draft(const file_copy_desc *desc, const char *draft, fault *why) {
    sql_connection copy;
    sql_init(&copy, draft);
    status result = sql_connect(&copy, SQL_SHARED, why);
    if (result == STATUS_OK) result = copy_pages(desc, &copy, why);
    sql_disconnect(&copy);
    if (result == STATUS_OK) result = sql_connect(&copy, SQL_SHARED, why);
    if (result == STATUS_OK) result = part_from_log(&copy, why);
    sql_close(&copy);
    side_files_remove(draft);
    return result;
}

/* NAME.world.PID-N.part, whatever the copy is to be called, and claimed for as long as someone works on it. */
static status create_draft(const char *path, char **draft, held_file **claim, fault *why) {
    char *name = path_with_suffix(path, text_has_suffix(path, ".world") ? "" : ".world");
    status result = file_create_draft(name, FILE_SECRET, draft, why);
    if (result == STATUS_OK) held_file_claim(*draft, false, claim, why); /* where nobody can lock, nobody sweeps */
    free(name);
    return result;
}

static bool is_named_like_draft(const char *path) {
    char *stem = path_stem(path);
    const char *numbers = strrchr(stem, '.') + 1;
    bool is_like = strspn(numbers, "0123456789-") == strlen(numbers);
    free(stem);
    return is_like;
}

void file_copy_sweep_beside(const char *path) {
    char *folder = path_folder(path);
    path_list drafts = {0};
    path_match(folder, "*.world.[0-9]*-[0-9]*.part", &drafts);
    for (size_t i = 0; i < drafts.count; i++) {
        held_file *claim = NULL;
        const char *draft = drafts.items[i];
        if (!is_named_like_draft(draft) || held_file_claim(draft, false, &claim, &(fault){{0}}) != STATUS_OK) continue;
        side_files_remove(draft);
        file_remove(draft);
        held_file_close(claim);
        if (!file_exists(draft)) log_line(LOG_INFO, "removed %s, which a copy that was cut off had left", draft);
    }
    path_list_free(&drafts);
    free(folder);
}

status file_copy_world(const file_copy_desc *desc, fault *why) {
    if (!desc->make_way && file_exists(desc->path))
        return FAIL(why, STATUS_DENIED, "%s exists already; remove it, or choose another name", desc->path);
    char *whole = path_absolute(desc->path), *draft = NULL;
    held_file *claim = NULL;
    file_copy_sweep_beside(whole);
    status result = create_draft(whole, &draft, &claim, why);
    if (result == STATUS_OK) {
        result = fill_draft(desc, draft, why);
        if (result == STATUS_OK && desc->make_way) result = desc->make_way(desc->context, draft, why);
        if (result == STATUS_OK && !file_exists(whole)) result = side_files_set_aside(whole, why);
        if (result != STATUS_OK) fault_prefix(why, "cannot copy the world to %s: ", desc->path);
        result = file_finish_draft(draft, result, whole, desc->make_way ? FILE_REPLACE : FILE_SECRET, why);
    }
    held_file_close(claim);
    free(whole);
    return result;
}
