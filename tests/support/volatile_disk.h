/* A SQLite VFS that knows what a power cut could leave of the files in one folder.
 *
 * The real files get every change at once, as the system's cache does. Beside them it keeps what each held at its last
 * sync, and the writes and truncations since. A new name is durable once its file has been synced, and a deletion once
 * SQLite has asked for the folder to be. One disk and one thread at a time. */
#pragma once

#include "base/buffer.h"

enum { DISK_SECTOR_BYTES = 512 };

typedef struct disk_image_file {
    char *name;
    buffer content;
} disk_image_file;

/* The files of a folder. Starts as {0}. */
typedef struct disk_image {
    disk_image_file *items;
    size_t count, capacity;
} disk_image;

void disk_image_free(disk_image *self);

typedef enum disk_call { DISK_WRITE, DISK_SYNC, DISK_TRUNCATE, DISK_DELETE } disk_call;

typedef struct volatile_disk_desc {
    const char *folder;
    const disk_image *content; /* replaces what is in the folder, and is durable */
    bool ignores_syncs;        /* which is what `synchronous = OFF` comes to */

    /* Optional. It may call volatile_disk_cut, but not SQLite. */
    void (*before)(void *context, disk_call call);
    void *context;
} volatile_disk_desc;

/* Makes it the default VFS. The store builds its own on the default that it first finds, so this comes before any
 * world is opened. Nothing waits for the real disk from then on. */
void volatile_disk_install(void);

/* No file of the folder may be open at either. The second fails the test if a file differs from what was recorded. */
void volatile_disk_mount(const volatile_disk_desc *desc);
void volatile_disk_unmount(void);

/* What a cut at this moment could leave: each unsynced change dropped or kept, in any order, and some writes torn, so
 * that only some of their sectors arrive. The disk itself goes on undisturbed. */
disk_image volatile_disk_cut(uint64_t *random);
