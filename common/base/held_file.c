#include "base/held_file.h"

#include "base/memory.h"
#include "base/mounts.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLAIM_OFFSET ((int64_t)1 << 50) /* past any content */

struct held_file {
    int descriptor;
    dev_t device;
    ino_t inode;
};

static status fail_from_errno(fault *why, const char *action, const char *path) {
    status code = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_IO;
    return FAIL(why, code, "cannot %s %s: %s", action, path, strerror(errno));
}

static status hold(const char *path, bool create, held_file **out, fault *why) {
    int descriptor = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
    if (descriptor < 0) return fail_from_errno(why, create ? "create" : "open", path);
    struct stat facts = {0};
    fstat(descriptor, &facts);
    *out = memory_alloc(1, sizeof **out);
    **out = (held_file){descriptor, facts.st_dev, facts.st_ino};
    return STATUS_OK;
}

status held_file_open(const char *path, held_file **out, fault *why) {
    return hold(path, false, out, why);
}

static bool lock_bytes(int descriptor, byte_lock kind, int64_t offset, int64_t count) {
    static const short types[] = {[BYTES_FREE] = F_UNLCK, [BYTES_SHARED] = F_RDLCK, [BYTES_EXCLUSIVE] = F_WRLCK};
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){types[kind], SEEK_SET, .l_start = offset, .l_len = count}) ==
           0;
}

/* Network file systems turn flock into a lock on all bytes, which would be in the way of the holder's other locks. */
static bool lock_whole(int descriptor, const char *path, byte_lock kind) {
    if (mounts_is_on_network(path)) return lock_bytes(descriptor, kind, CLAIM_OFFSET, 1);
    return flock(descriptor, (kind == BYTES_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

static bool is_conflict(int error) {
    return error == EWOULDBLOCK || error == EACCES;
}

status held_file_claim(const char *path, bool create, held_file **out, fault *why) {
    held_file *self = NULL;
    TRY(hold(path, create, &self, why));
    bool is_locked = lock_whole(self->descriptor, path, BYTES_EXCLUSIVE);
    /* Whoever had claimed it may have given it another name before letting go. */
    if (is_locked && held_file_is_at(self, path)) {
        *out = self;
        return STATUS_OK;
    }
    status result = is_locked || is_conflict(errno) ? FAIL(why, STATUS_DENIED, "%s is in use by another server", path)
                                                    : fail_from_errno(why, "lock", path);
    held_file_close(self);
    return result;
}

bool held_file_is_claimed(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    bool is_claimed = !lock_whole(descriptor, path, BYTES_SHARED) && is_conflict(errno);
    close(descriptor);
    return is_claimed;
}

void held_file_close(held_file *self) {
    if (self) close(self->descriptor);
    free(self);
}

bool held_file_lock_bytes(held_file *self, byte_lock kind, int64_t offset, int64_t count) {
    return lock_bytes(self->descriptor, kind, offset, count);
}

bool held_file_is_at(const held_file *self, const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_dev == self->device && facts.st_ino == self->inode;
}

/* Some file systems rename a file that is removed while it is open, and drop it when it is closed. */
static bool is_doomed(const char *path) {
    static const char *const prefixes[] = {".nfs", ".fuse_hidden", ".__afs", ".__smb", ".smbdelete"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(path_name(path), prefixes[i], strlen(prefixes[i])) == 0) return true;
    }
    return false;
}

char *held_file_find(const held_file *self) {
    char entry[40], path[PATH_MAX] = "";
    snprintf(entry, sizeof entry, "/proc/self/fd/%d", self->descriptor);
    bool is_found = readlink(entry, path, sizeof path - 1) > 0 && held_file_is_at(self, path) && !is_doomed(path);
    return is_found ? memory_copy_text(path) : NULL;
}

status held_file_empty(held_file *self, const char *path, fault *why) {
    return ftruncate(self->descriptor, 0) == 0 ? STATUS_OK : fail_from_errno(why, "write", path);
}
