#include "support/volatile_disk.h"

#include "base/file.h"
#include "base/path.h"
#include "support/check.h"

#include <sqlite3.h>

/* A write; or without data, a truncation to `offset`. */
typedef struct change {
    size_t offset;
    buffer data;
} change;

/* A file, or the absence of one, under some name. */
typedef struct inode {
    bool exists;
    buffer synced;
    struct {
        change *items;
        size_t count, capacity;
    } unsynced;
} inode;

/* All that a name has stood for, the oldest first. A cut may leave it at any from `durable` on. */
typedef struct entry {
    char *path;
    inode **items;
    size_t count, capacity, durable;
} entry;

/* Follows the real VFS's file in memory, which points to `methods`. */
typedef struct handle {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    entry *name; /* NULL unless it is recorded */
    inode *file;
} handle;

static sqlite3_vfs *real_system;

static struct {
    volatile_disk_desc desc;
    char *folder; /* NULL unless it is mounted */
    entry **items;
    size_t count, capacity;
} disk;

void disk_image_free(disk_image *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->items[i].name);
        buffer_free(&self->items[i].content);
    }
    free(self->items);
    *self = (disk_image){0};
}

static void grow_to(buffer *content, size_t size) {
    if (size <= content->size) return;
    size_t added = size - content->size;
    memset(buffer_extend(content, added), 0, added);
}

/* With `tearing`, each sector of a write arrives by chance. */
static void apply(const change *made, buffer *content, uint64_t *tearing) {
    size_t end = made->offset + made->data.size;
    if (!made->data.size) {
        grow_to(content, end);
        content->size = end;
    }
    for (size_t at = made->offset, next; at < end; at = next) {
        next = (at / DISK_SECTOR_BYTES + 1) * DISK_SECTOR_BYTES;
        if (next > end) next = end;
        if (tearing && random_below(tearing, 2)) continue;
        grow_to(content, next);
        memcpy(content->data + at, made->data.data + (at - made->offset), next - at);
    }
}

static void settle(inode *file) {
    for (size_t i = 0; i < file->unsynced.count; i++) {
        apply(&file->unsynced.items[i], &file->synced, NULL);
        buffer_free(&file->unsynced.items[i].data);
    }
    file->unsynced.count = 0;
}

static inode *latest(const entry *name) {
    return name->items[name->count - 1];
}

static void relink(entry *name, bool exists) {
    inode *file = memory_alloc(1, sizeof *file);
    file->exists = exists;
    ARRAY_PUSH(name, file);
}

/* The store also removes and renames files without SQLite. Either counts as a deletion that was not synced. */
static void notice_deletion(entry *name) {
    if (latest(name)->exists && !file_exists(name->path)) relink(name, false);
}

/* NULL for a file that is not on this disk. */
static entry *find_entry(const char *path) {
    if (!disk.folder || !path) return NULL;
    for (size_t i = 0; i < disk.count; i++) {
        if (strcmp(disk.items[i]->path, path) == 0) return disk.items[i];
    }
    char *folder = path_folder(path);
    bool is_here = file_is_same(folder, disk.folder);
    free(folder);
    if (!is_here) return NULL;
    entry *name = memory_alloc(1, sizeof *name);
    name->path = memory_copy_text(path);
    relink(name, false);
    ARRAY_PUSH(&disk, name);
    return name;
}

static void announce(disk_call call) {
    if (disk.desc.before) disk.desc.before(disk.desc.context, call);
}

static const handle *handle_of(const sqlite3_file *file) {
    return (const handle *)file->pMethods;
}

static void record(const handle *self, disk_call call, sqlite3_int64 offset, bytes data) {
    if (!self->name) return;
    announce(call);
    change made = {.offset = (size_t)offset};
    if (data.size) buffer_append(&made.data, data.data, data.size);
    ARRAY_PUSH(&self->file->unsynced, made);
}

static int write_file(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    if (size) record(handle_of(file), DISK_WRITE, offset, (bytes){data, (size_t)size});
    return handle_of(file)->real->xWrite(file, data, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    record(handle_of(file), DISK_TRUNCATE, size, (bytes){0});
    return handle_of(file)->real->xTruncate(file, size);
}

/* SQLite's own VFS syncs the folder with the first sync of a log or a journal. */
static int sync_file(sqlite3_file *file, int flags) {
    (void)flags;
    const handle *self = handle_of(file);
    if (!self->name) return SQLITE_OK;
    announce(DISK_SYNC);
    if (disk.desc.ignores_syncs) return SQLITE_OK;
    settle(self->file);
    if (self->file == latest(self->name)) self->name->durable = self->name->count - 1;
    return SQLITE_OK;
}

static int open_any(sqlite3_vfs *system, const char *path, sqlite3_file *file, int flags, int *out_flags) {
    (void)system;
    entry *name = find_entry(path);
    if (name) notice_deletion(name);
    int code = real_system->xOpen(real_system, path, file, flags, out_flags);
    if (code != SQLITE_OK) return code;
    if (name && !latest(name)->exists) relink(name, true);
    handle *self = (handle *)((char *)file + real_system->szOsFile);
    *self = (handle){*file->pMethods, file->pMethods, name, name ? latest(name) : NULL};
    self->methods.xWrite = write_file;
    self->methods.xTruncate = truncate_file;
    self->methods.xSync = sync_file;
    file->pMethods = &self->methods;
    return SQLITE_OK;
}

static int delete_any(sqlite3_vfs *system, const char *path, int syncs_folder) {
    (void)system;
    entry *name = find_entry(path);
    if (name) announce(DISK_DELETE);
    int code = real_system->xDelete(real_system, path, false);
    if (name) notice_deletion(name);
    if (name && syncs_folder && !disk.desc.ignores_syncs) name->durable = name->count - 1;
    return code;
}

void volatile_disk_install(void) {
    static sqlite3_vfs system;
    if (real_system) return;
    real_system = sqlite3_vfs_find(NULL);
    system = *real_system;
    system.zName = "volatile";
    system.szOsFile += (int)sizeof(handle);
    system.xOpen = open_any;
    system.xDelete = delete_any;
    assert_int_equal(sqlite3_vfs_register(&system, true), SQLITE_OK);
}

void volatile_disk_mount(const volatile_disk_desc *desc) {
    assert_ok(file_make_folder(desc->folder, &why));
    path_list old = {0};
    path_match(desc->folder, "*", &old);
    for (size_t i = 0; i < old.count; i++) file_remove(old.items[i]);
    path_list_free(&old);

    disk.desc = *desc;
    disk.folder = realpath(desc->folder, NULL); /* as SQLite spells it */
    disk.count = 0;
    for (size_t i = 0; i < desc->content->count; i++) {
        const disk_image_file *file = &desc->content->items[i];
        char *path = path_join(disk.folder, file->name);
        assert_ok(file_write(path, buffer_bytes(&file->content), FILE_REPLACE_UNSYNCED, &why));
        entry *name = find_entry(path);
        free(path);
        CHECK(name, "%s is not in the folder", file->name);
        relink(name, true);
        name->durable = name->count - 1;
        buffer_append(&latest(name)->synced, file->content.data, file->content.size);
    }
}

static void require_as_recorded(entry *name) {
    notice_deletion(name);
    if (!latest(name)->exists) return;
    buffer real = {0};
    assert_ok(file_read(name->path, SIZE_MAX, &real, &why));
    CHECK(bytes_equal(buffer_bytes(&real), buffer_bytes(&latest(name)->synced)), "%s was changed without SQLite",
          name->path);
    buffer_free(&real);
}

void volatile_disk_unmount(void) {
    while (disk.count) {
        entry *name = disk.items[--disk.count];
        for (size_t i = 0; i < name->count; i++) settle(name->items[i]);
        require_as_recorded(name);
        for (size_t i = 0; i < name->count; i++) {
            buffer_free(&name->items[i]->synced);
            free(name->items[i]->unsynced.items);
            free(name->items[i]);
        }
        free((void *)name->items);
        free(name->path);
        free(name);
    }
    free(disk.folder);
    disk.folder = NULL;
}

/* A commit survives only if all of its writes do, so some cuts have to be mild. */
static buffer leave_remains(const inode *file, uint64_t *random) {
    static const uint32_t percents_harmed[] = {0, 5, 30, 70, 100};
    uint32_t harmed = percents_harmed[random_below(random, COUNT_OF(percents_harmed))];
    size_t count = file->unsynced.count, *order = memory_alloc(count + 1, sizeof *order);
    bool reorders = random_below(random, 2), tears = random_below(random, 2);
    for (size_t i = 0; i < count; i++) {
        size_t place = reorders ? random_below(random, (uint32_t)i + 1) : i;
        order[i] = order[place];
        order[place] = i;
    }
    buffer content = {0};
    buffer_append(&content, file->synced.data, file->synced.size);
    for (size_t i = 0; i < count; i++) {
        const change *made = &file->unsynced.items[order[i]];
        if (random_below(random, 100) >= harmed)
            apply(made, &content, NULL);
        else if (tears && random_below(random, 2))
            apply(made, &content, random);
    }
    free(order);
    return content;
}

disk_image volatile_disk_cut(uint64_t *random) {
    disk_image left = {0};
    for (size_t i = 0; i < disk.count; i++) {
        entry *name = disk.items[i];
        notice_deletion(name);
        const inode *file = name->items[name->durable + random_below(random, (uint32_t)(name->count - name->durable))];
        if (file->exists)
            ARRAY_PUSH(&left, (disk_image_file){memory_copy_text(path_name(name->path)), leave_remains(file, random)});
    }
    return left;
}
