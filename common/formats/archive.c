#define _GNU_SOURCE /* GDAL describes a file by a struct stat64 */
#include "formats/archive.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/signals.h"
#include "base/text.h"
#include "formats/file_names.h"
#include "formats/gdal_access.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <inttypes.h>
#include <string.h>

/* Terrain packs 2 to 20 times. A tile of open sea packs 1,000 times, which the allowance is for. */
#define ARCHIVE_MAX_RATIO 200
#define ARCHIVE_ALLOWANCE_BYTES ((uint64_t)512 * MIB)
#define ARCHIVE_MAX_BYTES ((uint64_t)128 * 1024 * MIB)
#define ARCHIVE_MAX_FILES 65536
#define ARCHIVE_MAX_DEPTH 3

enum { TAR_NAME_BYTES = 100, TAR_MARK_AT = 257, COPY_BYTES = 1 << 18 };

typedef enum packing { NOT_PACKED, PACKED_ZIP, PACKED_GZIP, PACKED_TAR } packing;

/* One archive on its way out. */
typedef struct job {
    const char *path, *shown;
    char *folder; /* ends with `shown` */
    int depth;
} job;

static packing find_packing(const char *path) {
    buffer start = {0};
    file_read_start(path, TAR_MARK_AT + 5, &start, &(fault){{0}});
    bool is_tar = start.size == TAR_MARK_AT + 5 && memcmp(start.data + TAR_MARK_AT, "ustar", 5) == 0;
    const char *text = buffer_text(&start);
    packing found = strncmp(text, "PK\3\4", 4) == 0 || strncmp(text, "PK\5\6", 4) == 0 ? PACKED_ZIP
                    : strncmp(text, "\x1f\x8b\x08", 3) == 0                            ? PACKED_GZIP
                    : is_tar                                                           ? PACKED_TAR
                                                                                       : NOT_PACKED;
    buffer_free(&start);
    return found;
}

bool archive_is_one(const char *path) {
    name_kind named = file_name_kind(path);
    /* Heights without a header may start with any bytes, and so may those whose header is a file of its own. */
    return named != NAME_HEADERLESS && named != NAME_RASTER && find_packing(path) != NOT_PACKED;
}

void archive_name_members(char *text) {
    SCOPED(buffer) prefix = {0};
    scratch_folder_append_prefix(&prefix);
    for (char *at; (at = strstr(text, buffer_text(&prefix))); text = at) {
        const char *number = strchr(at + prefix.size, '/'), *shown = number ? strchr(number + 1, '/') : NULL;
        if (!shown) break;
        memmove(at, shown + 1, strlen(shown + 1) + 1);
    }
}

const char *archive_find_member(const char *path) {
    char *head = memory_copy_text(path);
    const char *member = NULL;
    for (char *slash = head; !member && (slash = strchr(slash, '/')) && slash[1]; *slash++ = '/') {
        *slash = 0;
        if (file_name_kind(head) == NAME_ARCHIVE && !file_is_folder(head)) member = path + (slash - head) + 1;
    }
    free(head);
    return member;
}

static bool climbs(const char *path) {
    for (const char *at = path; (at = strstr(at, "..")); at++) {
        if ((at == path || at[-1] == '/') && (!at[2] || at[2] == '/')) return true;
    }
    return false;
}

static status check_room(const unpacker *self, const job *work, uint64_t more_bytes, fault *why) {
    uint64_t limit = MIN(ARCHIVE_ALLOWANCE_BYTES + ARCHIVE_MAX_RATIO * self->packed_bytes, ARCHIVE_MAX_BYTES);
    if (more_bytes <= limit - self->unpacked_bytes) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "%s unpacks to more than %" PRIu64 " MiB, the limit for its size; if you trust it, unpack it yourself",
                work->shown, limit / MIB);
}

static status fail_as_damaged(const job *work, fault *why) {
    return FAIL(why, STATUS_DAMAGED,
                "%s is damaged, cut short, empty or locked with a password; download it again, or unpack it yourself",
                work->shown);
}

static status copy_content(unpacker *self, const job *work, VSILFILE *from, open_file *to, uint64_t *size, fault *why) {
    SCOPED_MEMORY uint8_t *block = memory_alloc(COPY_BYTES, 1);
    for (size_t count; (count = VSIFReadL(block, 1, COPY_BYTES, from));) {
        if (signals_stop_requested()) return FAIL(why, STATUS_STOPPED, "stopped while unpacking %s", work->shown);
        TRY(check_room(self, work, count, why));
        status result = file_write_at(to, *size, block, count, why);
        if (result != STATUS_OK) return fault_prefix(why, "no room to unpack; set TMPDIR to a larger disk: "), result;
        *size += count, self->unpacked_bytes += count;
    }
    return CPLGetLastErrorType() >= CE_Failure ? fail_as_damaged(work, why) : STATUS_OK;
}

/* `inside` is one of GDAL's paths. */
static status take_out(unpacker *self, const job *work, const char *inside, const char *name, path_list *out,
                       uint64_t *size, fault *why) {
    if (++self->files > ARCHIVE_MAX_FILES)
        return FAIL(why, STATUS_LIMIT, "%s brings the unpacked files to more than %d", work->shown, ARCHIVE_MAX_FILES);
    char *path = NULL;
    TRY(path_in_folder(work->folder, name, &path, why));
    ARRAY_PUSH(out, path);
    open_file *to = NULL;
    TRY(file_write(path, (bytes){0}, FILE_REPLACE_UNSYNCED, why));
    TRY(file_open_draft(path, &to, why));
    CPLErrorReset();
    VSILFILE *from = VSIFOpenL(inside, "rb");
    status result = from ? copy_content(self, work, from, to, size, why) : fail_as_damaged(work, why);
    if (from) VSIFCloseL(from);
    file_close(to);
    scratch_folder_copy_time(work->path, path);
    return result;
}

/* Where the gzip format keeps the length of the content, modulo 2^32. A file that is cut short has other bytes there.
 */
static bool has_gzip_length(const char *path, uint64_t length) {
    open_file *file = NULL;
    uint64_t size = 0;
    uint8_t end[4] = {0};
    if (file_open(path, &file, &size, &(fault){{0}}) != STATUS_OK) return false;
    bool is_read =
        size >= sizeof end && file_read_at(file, size - sizeof end, end, sizeof end, &(fault){{0}}) == STATUS_OK;
    file_close(file);
    uint32_t stated = end[0] | (uint32_t)end[1] << 8 | (uint32_t)end[2] << 16 | (uint32_t)end[3] << 24;
    return is_read && stated <= length; /* less, where several streams follow one another */
}

static status take_out_gzip(unpacker *self, const job *work, const char *path, path_list *out, fault *why) {
    bool is_packed = find_packing(path) == PACKED_GZIP;
    SCOPED_MEMORY char *absolute = path_absolute(path),
                       *inside = path_with_suffix(is_packed ? "/vsigzip/" : "", absolute);
    SCOPED_MEMORY char *name = text_has_suffix(path, ".gz") || text_has_suffix(path, ".gzip")
                                   ? path_stem(path)
                                   : memory_copy_text(path_name(path));
    uint64_t size = 0;
    TRY(take_out(self, work, inside, name, out, &size, why));
    return is_packed && !has_gzip_length(path, size) ? fail_as_damaged(work, why) : STATUS_OK;
}

/* A gzip file holds one file, so the .prj or .hdr that this needs lies beside it, packed or not. */
static status take_out_side_files(unpacker *self, const job *work, fault *why) {
    static const char *const suffixes[] = {".prj", ".PRJ", ".hdr", ".HDR", ".stx", ".tfw",    ".TFW",
                                           ".pgw", ".jgw", ".blw", ".wld", ".aux", ".aux.xml"};
    SCOPED(path_list) stems = {0}, taken = {0};
    SCOPED_MEMORY char *folder = path_folder(work->path), *name = path_stem(work->path), *stem = path_stem(name);
    ARRAY_PUSH(&stems, path_join(folder, name));
    ARRAY_PUSH(&stems, path_join(folder, stem));
    SCOPED(buffer) path = {0};
    for (size_t i = 0; i < 4 * COUNT_OF(suffixes); i++) {
        path.size = 0;
        buffer_print(&path, "%s%s%s", stems.items[i & 1], suffixes[i / 4], i & 2 ? ".gz" : "");
        if (file_exists(buffer_text(&path))) TRY(take_out_gzip(self, work, buffer_text(&path), &taken, why));
    }
    return STATUS_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static status take_out_member(unpacker *self, const job *work, const char *root, const char *name, path_list *out,
                              fault *why) {
    if (*name == '/' || climbs(name))
        return FAIL(why, STATUS_INVALID, "%s holds a file that would lie outside it: %s", work->shown, name);
    /* GDAL cuts a long name of the pax format short, and then takes two files with the same start for one. */
    if (STARTS_WITH(root, "/vsitar/") && strlen(name) <= TAR_NAME_BYTES &&
        strlen(name) >= TAR_NAME_BYTES - strlen("./") && file_name_kind(name) == NAME_OTHER)
        return FAIL(why, STATUS_UNSUPPORTED, "%s has names that are too long to be read; unpack it first", work->shown);
    SCOPED_MEMORY char *inside = path_join(root, name);
    VSIStatBufL facts = {0};
    uint64_t size = 0;
    if (VSIStatL(inside, &facts) != 0) return fail_as_damaged(work, why);
    TRY(check_room(self, work, (uint64_t)facts.st_size, why));
    TRY(take_out(self, work, inside, name, out, &size, why));
    return size == (uint64_t)facts.st_size ? STATUS_OK : fail_as_damaged(work, why);
}

static status take_out_members(unpacker *self, const job *work, const char *system, path_list *out, fault *why) {
    SCOPED_MEMORY char *absolute = path_absolute(work->path);
    SCOPED(buffer) root = {0};
    /* Braces let an archive have any name, unless that has braces itself. */
    buffer_print(&root, strpbrk(absolute, "{}") ? "%s%s" : "%s{%s}", system, absolute);
    char **names = VSIReadDirRecursive(buffer_text(&root));
    status result = names ? STATUS_OK : fail_as_damaged(work, why);
    if (names) qsort(names, (size_t)CSLCount(names), sizeof *names, compare_names);
    for (char **name = names; result == STATUS_OK && *name; name++) {
        if (!text_has_suffix(*name, "/") && (climbs(*name) || !file_name_is_hidden(*name)))
            result = take_out_member(self, work, buffer_text(&root), *name, out, why);
    }
    CSLDestroy(names);
    return result;
}

static status unpack(unpacker *self, const char *path, const char *shown, int depth, path_list *out, fault *why);

static status pass_on(unpacker *self, const job *work, const char *member, bool is_tar_ball, path_list *out,
                      fault *why) {
    if (file_name_kind(member) == NAME_SIDE || !archive_is_one(member)) {
        ARRAY_PUSH(out, memory_copy_text(member));
        return STATUS_OK;
    }
    SCOPED_MEMORY char *shown = memory_copy_text(is_tar_ball ? work->shown : member);
    archive_name_members(shown);
    status result = unpack(self, member, shown, work->depth + !is_tar_ball, out, why);
    file_remove(member);
    return result;
}

static status unpack(unpacker *self, const char *path, const char *shown, int depth, path_list *out, fault *why) {
    if (depth > ARCHIVE_MAX_DEPTH) {
        return FAIL(why, STATUS_LIMIT, "%s lies within %d other archives, which is too deep; unpack the outer ones",
                    shown, ARCHIVE_MAX_DEPTH);
    }
    SCOPED(buffer) folder = {0};
    buffer_print(&folder, "%s/%zu/%s", scratch_folder_path(self->folder), self->archives++,
                 climbs(shown) ? path_name(shown) : shown);
    job work = {path, shown, buffer_text(&folder), depth};
    packing packed = find_packing(path);
    SCOPED(path_list) members = {0};
    TRY(packed == PACKED_GZIP
            ? take_out_gzip(self, &work, path, &members, why)
            : take_out_members(self, &work, packed == PACKED_ZIP ? "/vsizip/" : "/vsitar/", &members, why));
    if (packed == PACKED_GZIP) TRY(take_out_side_files(self, &work, why));
    for (size_t i = 0; i < members.count; i++) {
        bool is_tar_ball = packed == PACKED_GZIP && find_packing(members.items[i]) == PACKED_TAR;
        TRY(pass_on(self, &work, members.items[i], is_tar_ball, out, why));
    }
    return STATUS_OK;
}

status archive_unpack(unpacker *self, const char *path, path_list *out, fault *why) {
    TRY(gdal_check_path(path, why));
    gdal_start();
    if (!self->folder) TRY(scratch_folder_create(&self->folder, why));
    VSIStatBufL facts = {0};
    if (VSIStatL(path, &facts) == 0) self->packed_bytes += (uint64_t)facts.st_size;
    return unpack(self, path, path, 1, out, why);
}

void unpacker_free(unpacker *self) {
    scratch_folder_destroy(self->folder);
    *self = (unpacker){0};
}
