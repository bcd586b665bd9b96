#include "store/file_copy.h"

#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/signals.h"

#include <stdlib.h>

enum { PAGES_PER_STEP = 1024, PRIMARY_CODE = 0xff };

/* A server's commits would have to wait behind one large flush at the end. */
static void flush(sql_connection *copy) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(copy->handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file && file->pMethods) file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
}

static status copy_pages(sql_connection *source, sql_connection *copy, fault *why) {
    TRY(sql_script(copy, "PRAGMA journal_mode = OFF", why));
    sqlite3_backup *work = sqlite3_backup_init(copy->handle, "main", source->handle, "main");
    if (!work) return sql_explain(copy, sqlite3_errcode(copy->handle), why);
    progress shown = progress_begin("copying", path_name(source->path));
    int code = SQLITE_OK;
    while (!signals_stop_requested() && (code = sqlite3_backup_step(work, PAGES_PER_STEP)) == SQLITE_OK) {
        flush(copy);
        progress_update(&shown, 1 - (double)sqlite3_backup_remaining(work) / sqlite3_backup_pagecount(work));
    }
    progress_end(&shown);
    sqlite3_backup_finish(work);
    if (code == SQLITE_DONE) return STATUS_OK;
    return code == SQLITE_OK ? FAIL(why, STATUS_INTERRUPTED, "stopped") : sql_explain(copy, code & PRIMARY_CODE, why);
}

static status fill_draft(sql_connection *source, const char *draft, fault *why) {
    sql_connection copy;
    status result = sql_open(&copy, draft, NULL, why);
    if (result == STATUS_OK) result = copy_pages(source, &copy, why);
    sql_close(&copy);
    TRY(result);
    /* Out of WAL mode, reading the copy needs no side files, and so no right to write. */
    result = sql_open(&copy, draft, NULL, why);
    if (result == STATUS_OK) result = sql_script(&copy, "PRAGMA journal_mode = DELETE", why);
    sql_close(&copy);
    return result;
}

status file_copy_world(sql_connection *source, const char *path, fault *why) {
    if (file_exists(path))
        return FAIL(why, STATUS_DENIED, "%s exists already; remove it, or choose another name", path);
    char *whole = path_absolute(path), *draft = NULL;
    status result = file_create_draft(whole, FILE_SECRET, &draft, why);
    if (result == STATUS_OK) {
        result = fill_draft(source, draft, why);
        sql_remove_side_files(draft);
        /* The log of a world that had this name must not be replayed into the copy. */
        if (result == STATUS_OK && !file_exists(whole)) sql_remove_side_files(whole);
        if (result != STATUS_OK) fault_prefix(why, "cannot copy the world to %s: ", path);
        result = file_finish_draft(draft, result, whole, FILE_SECRET, why);
    }
    free(whole);
    return result;
}
