#include "formats/gdal_files.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/text_cells.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>
#include <threads.h>

#define PREFIX "/vsitidy/" /* a file system of ours, which passes everything else through */
enum { SIDECAR_MAX_BYTES = 1 << 20, WORLD_FILE_NUMBERS = 6 };

static thread_local struct {
    const char *path;
    char copy[64]; /* its name in GDAL's memory */
} replaced;
static thread_local uint64_t short_reads;

status gdal_files_read_text(const char *path, buffer *out, fault *why) {
    text_lines *lines = NULL;
    TRY(text_lines_open(path, SIDECAR_MAX_BYTES, &lines, why));
    for (const char *line; (line = text_lines_next(lines));) buffer_print(out, "%s\n", line + strspn(line, " \t"));
    return text_lines_close(lines, STATUS_OK);
}

static status read_numbers(text_lines *lines, text_cells *cells, buffer *out) {
    mark_clues clues = {0};
    for (char *line; !clues.mark && (line = text_lines_next(lines));) {
        text_cells_split(line, ';', cells);
        text_cells_add_clues(cells, &clues);
    }
    text_lines_rewind(lines);
    for (int count = 0; count < WORLD_FILE_NUMBERS;) {
        char *line = text_lines_next(lines);
        if (!line) return text_lines_refuse(lines, "a world file has six numbers, one a line");
        text_cells_split(line, ';', cells);
        if (!cells->count) continue;
        cell_number number;
        char *remark = strpbrk(cells->items[0], "\t#(/");
        if (!remark) remark = strstr(cells->items[0], "  ");
        while (remark && remark > cells->items[0] && remark[-1] == ' ') remark--;
        if (remark) *remark = '\0';
        TRY(text_cell_read(lines, cells->items[0], text_cells_judge_clues(&clues, ' '), &number));
        buffer_print(out, "%s\n", number.plain);
        count++;
    }
    return STATUS_OK;
}

static status read_world_file(const char *path, buffer *out, fault *why) {
    text_lines *lines = NULL;
    text_cells cells = {0};
    TRY(text_lines_open(path, SIDECAR_MAX_BYTES, &lines, why));
    status result = text_lines_close(lines, read_numbers(lines, &cells, out));
    free(cells.items);
    return result;
}

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

char *gdal_files_find_sidecar(const char *path, const char *extension) {
    buffer name = {0};
    int stem = (int)(strlen(path) - strlen(extension_of(path)) - (strchr(path_name(path), '.') != NULL));
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        name.size = 0;
        buffer_print(&name, "%.*s.", stem, path);
        for (const char *c = extension; *c; c++)
            buffer_print(&name, "%c", *c >= 'a' && is_upper ? *c - 32 : *c >= 'A' && !is_upper ? *c | 32 : *c);
        if (file_exists(buffer_text(&name))) return buffer_text(&name);
    }
    buffer_free(&name);
    return NULL;
}

static const char *const WORLD_EXTENSIONS[] = {"wld",   "tfw", "tifw", "tiffw", "pgw",  "pngw", "jgw",  "jpgw",
                                               "jpegw", "bpw", "bmpw", "blw",   "bilw", "j2w",  "jp2w", NULL};

status gdal_files_check_world_file(const char *path, fault *why) {
    for (const char *const *each = WORLD_EXTENSIONS; *each; each++) {
        bool is_own = each == WORLD_EXTENSIONS || **each == (*extension_of(path) | 32);
        SCOPED_MEMORY char *sidecar = is_own ? gdal_files_find_sidecar(path, *each) : NULL;
        SCOPED(buffer) numbers = {0};
        if (sidecar) TRY(read_world_file(sidecar, &numbers, why));
    }
    return STATUS_OK;
}

/* Empties the buffer. GDAL frees the bytes, which outlast their name for as long as the file is open. */
static void put_in_memory(buffer *content, char name[64]) {
    snprintf(name, 64, "/vsimem/tidy/%p", (void *)buffer_text(content));
    VSIFCloseL(VSIFileFromMemBuffer(name, content->data, content->size, TRUE));
    *content = (buffer){0};
}

static void *open_file_for_gdal(void *context, const char *path, const char *access) {
    (void)context;
    if (strpbrk(access, "wa+") || strncmp(path, "/vsi", 4) == 0) return NULL;
    if (replaced.path && strcmp(path, replaced.path) == 0) return VSIFOpenL(replaced.copy, "rb");
    bool is_world_file = text_find_choice(WORLD_EXTENSIONS, extension_of(path)) >= 0;
    if (!is_world_file && !text_has_suffix(path, ".prj") && !text_has_suffix(path, ".hdr"))
        return VSIFOpenL(path, "rb");
    SCOPED(buffer) text = {0};
    VSILFILE *file = NULL;
    if ((is_world_file ? read_world_file : gdal_files_read_text)(path, &text, &(fault){{0}}) == STATUS_OK) {
        char name[64];
        put_in_memory(&text, name);
        file = VSIFOpenL(name, "rb");
        VSIUnlink(name);
    }
    return file;
}

static int stat_for_gdal(void *context, const char *path, VSIStatBufL *out, int flags) {
    (void)context;
    if (replaced.path && strcmp(path, replaced.path) == 0) return VSIStatExL(replaced.copy, out, flags);
    return strncmp(path, "/vsi", 4) == 0 ? -1 : VSIStatExL(path, out, flags);
}

static char **list_for_gdal(void *context, const char *folder, int max_count) {
    (void)context;
    return strncmp(folder, "/vsi", 4) == 0 ? NULL : VSIReadDirEx(folder, max_count);
}

static size_t read_for_gdal(void *file, void *out, size_t size, size_t count) {
    size_t given = VSIFReadL(out, size, count, file);
    short_reads += size && given < count;
    return given;
}

static vsi_l_offset tell_for_gdal(void *file) {
    return VSIFTellL(file);
}

static int seek_for_gdal(void *file, vsi_l_offset offset, int whence) {
    return VSIFSeekL(file, offset, whence);
}

static int eof_for_gdal(void *file) {
    return VSIFEofL(file);
}

static int close_for_gdal(void *file) {
    return VSIFCloseL(file);
}

static void install(void) {
    VSIFilesystemPluginCallbacksStruct *calls = VSIAllocFilesystemPluginCallbacksStruct();
    calls->open = open_file_for_gdal;
    calls->stat = stat_for_gdal;
    calls->read_dir = list_for_gdal;
    calls->read = read_for_gdal;
    calls->tell = tell_for_gdal;
    calls->seek = seek_for_gdal;
    calls->eof = eof_for_gdal;
    calls->close = close_for_gdal;
    VSIInstallPluginHandler(PREFIX, calls);
    VSIFreeFilesystemPluginCallbacksStruct(calls);
}

status gdal_files_fail_as_damaged(const char *path, fault *why) {
    status result = gdal_fail_as_damaged(path, why);
    for (char *at; (at = strstr(why->text, PREFIX));) memmove(at, at + strlen(PREFIX), strlen(at + strlen(PREFIX)) + 1);
    return result;
}

status gdal_files_open(const char *path, const char *const *drivers, buffer *content, GDALDatasetH *out, fault *why) {
    static once_flag once = ONCE_FLAG_INIT;
    TRY(gdal_check_path(path, why));
    gdal_start();
    call_once(&once, install);
    SCOPED(buffer) name = {0};
    buffer_print(&name, PREFIX "%s%s", strchr(path, '/') ? "" : "./", path);
    if (content) {
        put_in_memory(content, replaced.copy);
        replaced.path = buffer_text(&name) + strlen(PREFIX);
    }
    *out = GDALOpenEx(buffer_text(&name), GDAL_OF_RASTER | GDAL_OF_READONLY, drivers, NULL, NULL);
    status result = *out ? STATUS_OK : CPLGetLastErrorNo() ? gdal_files_fail_as_damaged(path, why) : STATUS_UNSUPPORTED;
    if (content) VSIUnlink(replaced.copy);
    replaced.path = NULL;
    return result;
}

uint64_t gdal_files_count_short_reads(void) {
    return short_reads;
}
