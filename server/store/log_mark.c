#include "store/log_mark.h"

#include "base/file.h"
#include "base/wire.h"

#include <string.h>

#define TITLE "Terrane log mark"

/* Offsets in the mark. */
enum {
    AT_FOLDER = sizeof TITLE - 1,
    AT_SALT = AT_FOLDER + LOG_MARK_FOLDER_BYTES,
    AT_SERIAL = AT_SALT + 8,
    MARK_BYTES = AT_SERIAL + 16
};

/* From SQLite's file format. With auto_vacuum, the tables' first pages lie at the start of the file. */
enum { AT_PAGE_SIZE = 16, LAST_ROOT_PAGE = 64, TABLE_LEAF = 13, CELL_HEAD_BYTES = 6 };
enum { AT_LOG_SALT = 16, AT_FIRST_FRAME_SALT = 40 };

static uint64_t word_at(const uint8_t *data) {
    wire_reader in = wire_open((bytes){data, 8});
    return wire_read_word(&in);
}

bytes log_mark_blank(void) {
    static const uint8_t blank[MARK_BYTES] = TITLE;
    return (bytes){blank, sizeof blank};
}

int log_mark_read(sqlite3_file *world, log_mark *self) {
    uint8_t stored[MARK_BYTES];
    int code = self->offset ? world->pMethods->xRead(world, stored, sizeof stored, self->offset) : SQLITE_NOTFOUND;
    if (code != SQLITE_OK) return code == SQLITE_IOERR_SHORT_READ ? SQLITE_NOTFOUND : code;
    if (memcmp(stored, TITLE, AT_FOLDER) != 0) return SQLITE_NOTFOUND;
    memcpy(self->folder, stored + AT_FOLDER, sizeof self->folder);
    self->folder[sizeof self->folder - 1] = 0;
    self->salt = word_at(stored + AT_SALT);
    self->serial = word_at(stored + AT_SERIAL);
    self->edit = word_at(stored + AT_SERIAL + 8);
    return SQLITE_OK;
}

/* The schema cannot be asked, since without its log a file may be half of one version and half of the next. So this
 * looks for a page whose only row has the mark's size. */
static int try_page(sqlite3_file *world, int64_t start, int64_t page_size, log_mark *out) {
    uint8_t head[7];
    int code = world->pMethods->xRead(world, head, sizeof head, start);
    if (code != SQLITE_OK) return code;
    if (head[0] != TABLE_LEAF || (head[3] << 8 | head[4]) != 1 ||
        (head[5] << 8 | head[6]) != page_size - MARK_BYTES - CELL_HEAD_BYTES)
        return SQLITE_NOTFOUND;
    out->offset = start + page_size - MARK_BYTES;
    return log_mark_read(world, out);
}

int log_mark_find(sqlite3_file *world, log_mark *out) {
    uint8_t size[2] = {0};
    int code = world->pMethods->xRead(world, size, sizeof size, AT_PAGE_SIZE);
    int64_t page_size = size[0] << 8 | size[1] << 16;
    if (code == SQLITE_OK) code = SQLITE_NOTFOUND;
    for (int64_t page = 1; page < LAST_ROOT_PAGE && code == SQLITE_NOTFOUND; page++)
        code = try_page(world, page * page_size, page_size, out);
    if (code != SQLITE_OK) *out = (log_mark){0};
    return code == SQLITE_NOTFOUND || code == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : code;
}

/* Frees `content`. */
static int write_part(sqlite3_file *world, const log_mark *self, int at, buffer *content) {
    int code =
        self->offset ? world->pMethods->xWrite(world, content->data, (int)content->size, self->offset + at) : SQLITE_OK;
    buffer_free(content);
    return code;
}

int log_mark_write_folder(sqlite3_file *world, const log_mark *self, const char *folder) {
    buffer content = {0};
    memset(buffer_extend(&content, LOG_MARK_FOLDER_BYTES), 0, LOG_MARK_FOLDER_BYTES);
    if (strlen(folder) < LOG_MARK_FOLDER_BYTES) memcpy(content.data, folder, strlen(folder) + 1);
    return write_part(world, self, AT_FOLDER, &content);
}

int log_mark_write_salt(sqlite3_file *world, const log_mark *self, uint64_t salt) {
    buffer content = {0};
    wire_write_word(&content, salt);
    int code = write_part(world, self, AT_SALT, &content);
    return code == SQLITE_OK && self->offset ? world->pMethods->xSync(world, SQLITE_SYNC_NORMAL) : code;
}

int log_mark_write_edit(sqlite3_file *world, log_mark *self, uint64_t edit) {
    uint64_t serial;
    buffer content = {0};
    sqlite3_randomness(sizeof serial, &serial);
    wire_write_word(&content, serial);
    wire_write_word(&content, edit);
    int code = write_part(world, self, AT_SERIAL, &content);
    if (code == SQLITE_OK) self->serial = serial, self->edit = edit;
    return code;
}

status log_mark_salt_of(const char *log_path, uint64_t *out, fault *why) {
    buffer start = {0};
    status result = file_read_start(log_path, AT_FIRST_FRAME_SALT + 8, &start, why);
    /* Frames with another salt are left from before the log began anew. */
    bool has_frames = start.size == AT_FIRST_FRAME_SALT + 8 &&
                      word_at(start.data + AT_LOG_SALT) == word_at(start.data + AT_FIRST_FRAME_SALT);
    *out = has_frames ? word_at(start.data + AT_LOG_SALT) : LOG_SALT_NONE;
    buffer_free(&start);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

int log_mark_read_salt(sqlite3_file *log, uint64_t *out) {
    uint8_t salt[8] = {0};
    int code = log->pMethods->xRead(log, salt, sizeof salt, AT_LOG_SALT);
    *out = word_at(salt);
    return code;
}
