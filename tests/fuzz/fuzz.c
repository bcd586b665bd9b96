#include "fuzz.h"

#include "base/path.h"

#include <ftw.h>
#include <stdio.h>

static char *scratch;

void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: required, but false: %s\n", file, line, condition);
    abort();
}

void fuzz_add_seed(fuzz_seeds *self, buffer *input, fuzz_cuts cuts) {
    ARRAY_PUSH(self, (fuzz_seed){*input, cuts});
    *input = (buffer){0};
}

void fuzz_add_word(buffer *out, bytes word) {
    if (!word.size) return;
    buffer_print(out, "\"");
    for (size_t i = 0; i < word.size; i++) buffer_print(out, "\\x%02x", word.data[i]);
    buffer_print(out, "\"\n");
}

void fuzz_add_words(buffer *out, const char *const *words) {
    for (; *words; words++) fuzz_add_word(out, bytes_of_text(*words));
}

unsigned fuzz_choose(bytes *input, unsigned count) {
    if (!input->size) return 0;
    input->size--;
    return *input->data++ % count;
}

bytes fuzz_take_blob(bytes *input) {
    size_t size = fuzz_choose(input, 256);
    bytes blob = {input->data, size < input->size ? size : input->size};
    *input = (bytes){input->data + blob.size, input->size - blob.size};
    return blob;
}

static int remove_inner_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind;
    return place->level ? remove(path) : 0;
}

void fuzz_empty_folder(const char *folder) {
    REQUIRE(nftw(folder, remove_inner_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_scratch(void) {
    fuzz_empty_folder(scratch);
    remove(scratch);
}

const char *fuzz_scratch_folder(void) {
    if (scratch) return scratch;
    const char *temporary = getenv("TMPDIR");
    char *folder = path_absolute(temporary ? temporary : "/tmp");
    scratch = path_join(folder, "terrane-fuzz-XXXXXX");
    free(folder);
    REQUIRE(mkdtemp(scratch));
    atexit(remove_scratch);
    setenv("HOME", scratch, 1);
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("XDG_DATA_HOME");
    unsetenv("XDG_CACHE_HOME");
    return scratch;
}

/* Not file_write, which waits for the disk. */
const char *fuzz_write_file(const char *name, bytes content) {
    static char *path;
    char *joined = path_join(fuzz_scratch_folder(), name);
    free(path);
    path = joined;
    FILE *file = fopen(path, "wb");
    REQUIRE(file && (!content.size || fwrite(content.data, content.size, 1, file) == 1) && fclose(file) == 0);
    return path;
}
