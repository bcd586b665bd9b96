/* Files, read whole and written whole or not at all. Faults name the path. */
#pragma once

#include "base/buffer.h"

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_belongs_to_this_account(const char *path);
bool file_may_be_written(const char *path); /* or a folder */

/* Whether both names lead to one file. */
bool file_is_same(const char *path, const char *other);

/* Gives it the owner and the mode of `model`, as far as this account may. */
void file_copy_rights(const char *path, const char *model);

/* Takes away what others may do with the file, where the file system allows. */
void file_make_private(const char *path);

/* Appends a line that changes when the file is replaced. */
void file_append_size_and_time(const char *path, buffer *out);

/* Fails, with the reason, unless `path` is an ordinary file that can be opened. */
status file_check_readable(const char *path, fault *why);

/* Appends the file to `out`. A larger one than `max_size` is refused unread. */
status file_read(const char *path, size_t max_size, buffer *out, fault *why);

/* Appends up to `size` bytes from the start of the file. */
status file_read_start(const char *path, size_t size, buffer *out, fault *why);

/* For reading and writing at any offset. */
typedef struct open_file open_file;

status file_open(const char *path, open_file **out, uint64_t *size, fault *why);

/* An empty file that has no name, on the same disk as `beside`. It is gone when closed. */
status file_open_scratch(const char *beside, open_file **out, fault *why);
status file_open_draft(const char *draft, open_file **out, fault *why);
void file_close(open_file *self);

status file_read_at(open_file *self, uint64_t offset, void *data, size_t size, fault *why);
status file_write_at(open_file *self, uint64_t offset, const void *data, size_t size, fault *why);

typedef enum file_mode {
    FILE_REPLACE,
    FILE_REPLACE_UNSYNCED, /* for what is written again all the time, and may be lost in a power cut */
    FILE_KEEP_EXISTING,    /* where the path is taken, the result is STATUS_DENIED */
    FILE_SECRET            /* the same, and only its owner can read it */
} file_mode;

status file_write(const char *path, bytes content, file_mode mode, fault *why);

/* Makes an empty file beside `path`, for a library to write into. Free the name, after file_publish or file_remove.
 * FILE_REPLACE first removes the drafts of `path` that killed processes have left. */
status file_create_draft(const char *path, file_mode mode, char **draft, fault *why);

/* Makes `draft` durable and gives it the name `path`. The draft is gone afterwards, also on failure. */
status file_publish(const char *draft, const char *path, file_mode mode, fault *why);

/* Publishes the draft if `written` is STATUS_OK, and removes it otherwise. Frees its name. */
status file_finish_draft(char *draft, status written, const char *path, file_mode mode, fault *why);

/* Both are durable, work within one file system, and replace nothing. Not every file system has links. */
status file_rename(const char *from, const char *to, fault *why);
status file_link(const char *from, const char *to, fault *why);

void file_remove(const char *path); /* or an empty folder */

/* It may be there already; its parent must. */
status file_make_folder(const char *path, fault *why);
