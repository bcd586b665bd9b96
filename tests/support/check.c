#include "support/check.h"

#include "base/file.h"
#include "base/path.h"
#include "support/process.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { SKIPPED_STATUS = 77 };

fault why;

static char *folder, *data_folder, *cases_folder;
static bool any_skipped;
static struct {
    void **items;
    size_t count, capacity;
} blocks;

void *test_memory(size_t size) {
    void *block = memory_alloc(size, 1);
    ARRAY_PUSH(&blocks, block);
    return block;
}

const char *text_of(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) abort();
    va_end(arguments);
    ARRAY_PUSH(&blocks, text);
    return text;
}

int sandbox_enter(void **state) {
    (void)state;
    const char *data = getenv("TERRANE_TEST_DATA"), *temporary = getenv("TMPDIR");
    if (!data_folder) {
        char *given = path_join(SOURCE_DIR, data ? data : "../shared/data");
        data_folder = path_absolute(given);
        char *parent = path_folder(data_folder);
        cases_folder = path_join(parent, "cases");
        free(parent);
        free(given);
    }
    folder = path_join(temporary ? temporary : "/tmp", "terrane-test-XXXXXX");
    if (!mkdtemp(folder) || chdir(folder) != 0) return -1;
    setenv("HOME", folder, 1);
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("XDG_DATA_HOME");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("DISPLAY");
    /* Plain OpenGL 3.3 in software, so that nothing newer slips in and pictures do not depend on a GPU. */
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("MESA_GL_VERSION_OVERRIDE", "3.3", 1);
    setenv("MESA_GLSL_VERSION_OVERRIDE", "330", 1);
    setenv("MESA_EXTENSION_OVERRIDE", "-GL_ARB_clip_control", 1);
    setenv("MESA_SHADER_CACHE_DIR", BINARY_DIR "/tests", 1);
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int sandbox_leave(void **state) {
    (void)state;
    bool is_clean = process_end_all();
    while (blocks.count) free(blocks.items[--blocks.count]);
    int result = chdir("/") == 0 ? nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : -1;
    free(folder);
    return is_clean ? result : -1;
}

int sandbox_exit_status(int failures) {
    return failures ? 1 : any_skipped ? SKIPPED_STATUS : 0;
}

static const char *path_or_skip(const char *inputs, const char *name) {
    if (!file_exists(inputs)) {
        any_skipped = true;
        skip();
    }
    return text_of("%s/%s", inputs, name);
}

const char *data_file(const char *name) {
    return path_or_skip(data_folder, name);
}

const char *case_file(const char *name) {
    return path_or_skip(cases_folder, name);
}

void write_text_file(const char *path, const char *text) {
    assert_ok(file_write(path, bytes_of_text(text), FILE_REPLACE, &why));
}

uint32_t random_below(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * random_below(state, 1u << 30) / (1u << 30);
}

void check_failed(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void check_near(const char *file, int line, double actual, double expected, double tolerance) {
    if (fabs(actual - expected) <= tolerance) return;
    check_failed(file, line, "%.10g is not within %g of %.10g", actual, tolerance, expected);
}

void check_contains(const char *file, int line, const char *text, const char *part) {
    if (!text || !strstr(text, part)) check_failed(file, line, "\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}
