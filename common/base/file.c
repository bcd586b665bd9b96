#include "base/file.h"

#include "base/memory.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct open_file {
    int descriptor;
    char *path;
};

static status fail_from_errno(fault *why, const char *action, const char *path) {
    status code = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_IO;
    return FAIL(why, code, "cannot %s %s: %s", action, path, strerror(errno));
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool file_belongs_to_this_account(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_uid == geteuid();
}

bool file_may_be_written(const char *path) {
    return access(path, W_OK) == 0;
}

bool file_is_same(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void file_copy_rights(const char *path, const char *model) {
    struct stat facts;
    /* Under another owner or group, the same mode would let other people in. */
    if (stat(model, &facts) == 0 && chown(path, facts.st_uid, facts.st_gid) == 0) chmod(path, facts.st_mode & 0666);
}

void file_make_private(const char *path) {
    struct stat facts;
    if (stat(path, &facts) == 0 && facts.st_mode & (S_IRWXG | S_IRWXO)) chmod(path, facts.st_mode & S_IRWXU);
}

void file_append_size_and_time(const char *path, buffer *out) {
    struct stat facts = {0};
    stat(path, &facts);
    buffer_print(out, "%lld %lld.%ld\n", (long long)facts.st_size, (long long)facts.st_mtim.tv_sec,
                 facts.st_mtim.tv_nsec);
}

static status open_ordinary(const char *path, int *descriptor, size_t *size, fault *why) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0) return fail_from_errno(why, "read", path);
    struct stat facts = {0};
    if (fstat(*descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        close(*descriptor);
        return FAIL(why, STATUS_IO, "cannot read %s: it is %s", path,
                    S_ISDIR(facts.st_mode) ? "a folder, not a file" : "not an ordinary file");
    }
    *size = (size_t)facts.st_size;
    return STATUS_OK;
}

static status read_up_to(const char *path, size_t limit, bool whole, buffer *out, fault *why) {
    int descriptor;
    size_t size = 0;
    TRY(open_ordinary(path, &descriptor, &size, why));
    status result = STATUS_OK;
    if (size > limit && whole)
        result = FAIL(why, STATUS_LIMIT, "%s is larger than the limit of %zu bytes", path, limit);
    for (size_t left = size < limit ? size : limit; left && result == STATUS_OK;) {
        ssize_t count = read(descriptor, buffer_extend(out, left), left);
        if (count < 0 && errno != EINTR) result = fail_from_errno(why, "read", path);
        if (count > 0) left -= (size_t)count;
        out->size -= left;
        if (count == 0) break;
    }
    close(descriptor);
    return result;
}

status file_check_readable(const char *path, fault *why) {
    return read_up_to(path, 0, false, &(buffer){0}, why);
}

status file_read(const char *path, size_t max_size, buffer *out, fault *why) {
    return read_up_to(path, max_size, true, out, why);
}

status file_read_start(const char *path, size_t size, buffer *out, fault *why) {
    return read_up_to(path, size, false, out, why);
}

/* Whether `ending` is .PID-N.part, of a process that has ended. A draft's own draft has it twice. */
static bool is_abandoned(const char *ending) {
    char process[8];
    int length = 0;
    if (sscanf(ending, ".%7[0-9]-%*[0-9].part%n", process, &length) != 1 || !length) return false;
    if (ending[length]) return is_abandoned(ending + length);
    return kill((pid_t)strtol(process, NULL, 10), 0) != 0 && errno == ESRCH;
}

/* Libraries replace a draft while they write it, so no lock on it could tell whether its writer lives. */
static void remove_abandoned_drafts(const char *path) {
    SCOPED_MEMORY char *folder = path_folder(path);
    DIR *listing = opendir(folder);
    if (!listing) return;
    size_t length = strlen(path_name(path));
    for (const struct dirent *each; (each = readdir(listing));) {
        if (strncmp(each->d_name, path_name(path), length) == 0 && is_abandoned(each->d_name + length))
            unlinkat(dirfd(listing), each->d_name, 0);
    }
    closedir(listing);
}

status file_create_draft(const char *path, file_mode mode, char **draft, fault *why) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return FAIL(why, STATUS_IO, "cannot write %s: it is not an ordinary file", path);
    }
    if (mode == FILE_REPLACE) remove_abandoned_drafts(path);
    for (int attempt = 0;; attempt++) {
        buffer name = {0};
        buffer_print(&name, "%s.%ld-%d.part", path, (long)getpid(), attempt);
        int descriptor =
            open(buffer_text(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode == FILE_SECRET ? 0600 : 0666);
        if (descriptor >= 0) {
            close(descriptor);
            *draft = buffer_text(&name);
            return STATUS_OK;
        }
        status result = errno == EEXIST ? STATUS_OK : fail_from_errno(why, "write", path);
        buffer_free(&name);
        TRY(result);
    }
}

static open_file *wrap(int descriptor, const char *path) {
    open_file *self = memory_alloc(1, sizeof *self);
    *self = (open_file){descriptor, memory_copy_text(path)};
    return self;
}

status file_open(const char *path, open_file **out, uint64_t *size, fault *why) {
    int descriptor;
    size_t length = 0;
    TRY(open_ordinary(path, &descriptor, &length, why));
    *out = wrap(descriptor, path);
    *size = length;
    return STATUS_OK;
}

static status open_as(const char *draft, const char *name, open_file **out, fault *why) {
    int descriptor = open(draft, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return fail_from_errno(why, "write", name);
    *out = wrap(descriptor, name);
    return STATUS_OK;
}

status file_open_draft(const char *draft, open_file **out, fault *why) {
    return open_as(draft, draft, out, why);
}

status file_open_scratch(const char *beside, open_file **out, fault *why) {
    SCOPED_MEMORY char *draft = NULL;
    TRY(file_create_draft(beside, FILE_SECRET, &draft, why));
    status result = open_as(draft, beside, out, why);
    unlink(draft);
    return result;
}

void file_close(open_file *self) {
    if (!self) return;
    close(self->descriptor);
    free(self->path);
    free(self);
}

status file_read_at(open_file *self, uint64_t offset, void *data, size_t size, fault *why) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(self->descriptor, (char *)data + done, size - done, (off_t)(offset + done));
        if (count == 0) return FAIL(why, STATUS_DAMAGED, "%s is cut short", self->path);
        if (count < 0 && errno != EINTR) return fail_from_errno(why, "read", self->path);
        if (count > 0) done += (size_t)count;
    }
    return STATUS_OK;
}

status file_write_at(open_file *self, uint64_t offset, const void *data, size_t size, fault *why) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(self->descriptor, (const char *)data + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) return fail_from_errno(why, "write", self->path);
        if (count > 0) done += (size_t)count;
    }
    return STATUS_OK;
}

static bool make_durable(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool synced = fsync(descriptor) == 0;
    close(descriptor);
    return synced;
}

/* Not every file system can sync a folder, and the file is in place either way. */
static void make_name_durable(const char *path) {
    SCOPED_MEMORY char *folder = path_folder(path);
    make_durable(folder);
}

static bool move_unless_taken(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
    /* Some network file systems lack that flag, but have hard links. */
    if (errno == EEXIST || link(from, to) != 0) return false;
    unlink(from);
    return true;
}

status file_publish(const char *draft, const char *path, file_mode mode, fault *why) {
    bool syncs = mode != FILE_REPLACE_UNSYNCED, replaces = mode == FILE_REPLACE || !syncs;
    if ((syncs && !make_durable(draft)) || !(replaces ? rename(draft, path) == 0 : move_unless_taken(draft, path))) {
        status result =
            errno == EEXIST ? FAIL(why, STATUS_DENIED, "%s exists already", path) : fail_from_errno(why, "write", path);
        unlink(draft);
        return result;
    }
    if (syncs) make_name_durable(path);
    return STATUS_OK;
}

status file_rename(const char *from, const char *to, fault *why) {
    if (!move_unless_taken(from, to)) return fail_from_errno(why, "rename", from);
    make_name_durable(to);
    return STATUS_OK;
}

status file_link(const char *from, const char *to, fault *why) {
    if (link(from, to) != 0) return fail_from_errno(why, "link", from);
    make_name_durable(to);
    return STATUS_OK;
}

status file_finish_draft(char *draft, status written, const char *path, file_mode mode, fault *why) {
    status result = written == STATUS_OK ? file_publish(draft, path, mode, why) : written;
    if (written != STATUS_OK) unlink(draft);
    free(draft);
    return result;
}

status file_write(const char *path, bytes content, file_mode mode, fault *why) {
    char *draft = NULL;
    TRY(file_create_draft(path, mode, &draft, why));
    FILE *stream = fopen(draft, "wbe");
    bool written = stream && (!content.size || fwrite(content.data, content.size, 1, stream) == 1);
    if (stream && fclose(stream) != 0) written = false;
    return file_finish_draft(draft, written ? STATUS_OK : fail_from_errno(why, "write", path), path, mode, why);
}

void file_remove(const char *path) {
    remove(path);
}

status file_make_folder(const char *path, fault *why) {
    if (file_is_folder(path)) return STATUS_OK;
    return mkdir(path, 0777) == 0 ? STATUS_OK : fail_from_errno(why, "make the folder", path);
}
