#include "store/marking_vfs.h"

#include "store/log_mark.h"

typedef struct marking_vfs {
    sqlite3_vfs base, *plain;
} marking_vfs;

/* The plain file follows it in memory. */
typedef struct marked_log {
    sqlite3_file base, *world;
    log_mark mark;
} marked_log;

static sqlite3_file *plain(sqlite3_file *log) {
    return (sqlite3_file *)((marked_log *)log + 1);
}

static int sync_log(sqlite3_file *log, int flags) {
    marked_log *self = (marked_log *)log;
    uint64_t salt = 0;
    int code = plain(log)->pMethods->xSync(plain(log), flags);
    if (code == SQLITE_OK) code = log_mark_read_salt(plain(log), &salt);
    if (code == SQLITE_OK) code = (self->mark.offset ? log_mark_read : log_mark_find)(self->world, &self->mark);
    if (code == SQLITE_NOTFOUND) return SQLITE_IOERR_FSYNC; /* the world has just been overwritten */
    if (code != SQLITE_OK || !self->mark.offset || self->mark.salt == salt) return code;
    code = log_mark_write_salt(self->world, &self->mark, salt);
    /* Or the next commit would count on a mark that may not be on the disk. */
    if (code != SQLITE_OK) log_mark_write_salt(self->world, &self->mark, self->mark.salt);
    return code;
}

static int close_log(sqlite3_file *log) {
    return plain(log)->pMethods->xClose(plain(log));
}

static int read_log(sqlite3_file *log, void *data, int size, sqlite3_int64 offset) {
    return plain(log)->pMethods->xRead(plain(log), data, size, offset);
}

static int write_log(sqlite3_file *log, const void *data, int size, sqlite3_int64 offset) {
    return plain(log)->pMethods->xWrite(plain(log), data, size, offset);
}

static int truncate_log(sqlite3_file *log, sqlite3_int64 size) {
    return plain(log)->pMethods->xTruncate(plain(log), size);
}

static int measure_log(sqlite3_file *log, sqlite3_int64 *size) {
    return plain(log)->pMethods->xFileSize(plain(log), size);
}

static int control_log(sqlite3_file *log, int operation, void *argument) {
    return plain(log)->pMethods->xFileControl(plain(log), operation, argument);
}

static int get_sector_size(sqlite3_file *log) {
    return plain(log)->pMethods->xSectorSize(plain(log));
}

static int get_characteristics(sqlite3_file *log) {
    return plain(log)->pMethods->xDeviceCharacteristics(plain(log));
}

static int open_any(sqlite3_vfs *system, const char *path, sqlite3_file *file, int flags, int *out_flags) {
    /* A log is never locked or mapped. */
    static const sqlite3_io_methods methods = {1,
                                               close_log,
                                               read_log,
                                               write_log,
                                               truncate_log,
                                               sync_log,
                                               measure_log,
                                               .xFileControl = control_log,
                                               .xSectorSize = get_sector_size,
                                               .xDeviceCharacteristics = get_characteristics};
    sqlite3_vfs *inner = ((marking_vfs *)system)->plain;
    if (!(flags & SQLITE_OPEN_WAL)) return inner->xOpen(inner, path, file, flags, out_flags);
    *(marked_log *)file = (marked_log){.world = sqlite3_database_file_object(path)};
    int code = inner->xOpen(inner, path, plain(file), flags, out_flags);
    if (code == SQLITE_OK) file->pMethods = &methods;
    return code;
}

const char *marking_vfs_name(bool is_exclusive) {
    static marking_vfs systems[2];
    marking_vfs *self = &systems[is_exclusive];
    sqlite3_initialize();
    sqlite3_mutex *lock = sqlite3_mutex_alloc(SQLITE_MUTEX_STATIC_VFS2);
    sqlite3_mutex_enter(lock);
    if (!self->plain) {
        self->plain = sqlite3_vfs_find(is_exclusive ? "unix-excl" : NULL);
        self->base = *self->plain;
        self->base.zName = is_exclusive ? "terrane-exclusive" : "terrane";
        self->base.szOsFile += (int)sizeof(marked_log);
        self->base.xOpen = open_any;
        sqlite3_vfs_register(&self->base, false);
    }
    sqlite3_mutex_leave(lock);
    return self->base.zName;
}
