#include "base/scratch_folder.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAME_START "terrane-scratch-"

enum { UNCLAIMED_SECONDS = 60, MAX_OPEN_FOLDERS = 16 };

struct scratch_folder {
    char *path;
    int descriptor; /* locked for as long as the folder is in use */
};

static const char *find_parent(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && chosen[0] == '/') return chosen;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp"; /* which is often held in memory */
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

static int claim(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
    close(descriptor);
    return -1;
}

static void remove_claimed(const char *path, int descriptor) {
    nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (descriptor >= 0) close(descriptor);
}

static void remove_abandoned(void) {
    SCOPED(path_list) found = {0};
    path_match(find_parent(), NAME_START "??????", &found);
    for (size_t i = 0; i < found.count; i++) {
        struct stat facts;
        /* A young one may be about to be claimed. */
        bool is_stale = lstat(found.items[i], &facts) == 0 && facts.st_uid == geteuid() &&
                        time(NULL) - facts.st_mtime > UNCLAIMED_SECONDS;
        int descriptor = is_stale ? claim(found.items[i]) : -1;
        if (descriptor >= 0) remove_claimed(found.items[i], descriptor);
    }
}

void scratch_folder_append_prefix(buffer *out) {
    buffer_print(out, "%s/" NAME_START, find_parent());
}

status scratch_folder_create(scratch_folder **out, fault *why) {
    remove_abandoned();
    buffer path = {0};
    scratch_folder_append_prefix(&path);
    buffer_print(&path, "XXXXXX");
    if (!mkdtemp(buffer_text(&path))) {
        status result = FAIL(why, STATUS_IO, "cannot make a folder in %s: %s; set TMPDIR to another place",
                             find_parent(), strerror(errno));
        buffer_free(&path);
        return result;
    }
    *out = memory_alloc(1, sizeof **out);
    **out = (scratch_folder){buffer_text(&path), claim(buffer_text(&path))};
    return STATUS_OK;
}

void scratch_folder_destroy(scratch_folder *self) {
    if (!self) return;
    remove_claimed(self->path, self->descriptor);
    free(self->path);
    free(self);
}

const char *scratch_folder_path(const scratch_folder *self) {
    return self->path;
}

void scratch_folder_copy_time(const char *original, const char *path) {
    struct stat facts;
    if (stat(original, &facts) == 0) utimensat(AT_FDCWD, path, (struct timespec[]){facts.st_atim, facts.st_mtim}, 0);
}
