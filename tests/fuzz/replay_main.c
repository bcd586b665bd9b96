/* fuzz_replay NAME [FILE...]
 *
 * Runs one target on the files, or else on its seeds, every truncation of those, and its kept inputs. */
#include "driver.h"

#include "base/file.h"
#include "base/options.h"
#include "base/path.h"

#include <stdio.h>

static fuzz_target target = {.max_allocation_bytes = SIZE_MAX};

/* The linker sends the product's allocations here, so that a huge one fails as it does under libFuzzer. */
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *bounded_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *bounded_realloc(void *block, size_t size) __asm__("__wrap_realloc");

void *bounded_calloc(size_t count, size_t size) {
    REQUIRE(!size || count <= target.max_allocation_bytes / size);
    return real_calloc(count, size);
}

void *bounded_realloc(void *block, size_t size) {
    REQUIRE(size <= target.max_allocation_bytes);
    return real_realloc(block, size);
}

static bool replay_seed(const fuzz_seed *seed, size_t number) {
    fprintf(stderr, "seed-%zu, of %zu bytes\n", number, seed->input.size);
    if (!driver_run(&target, buffer_bytes(&seed->input))) {
        fprintf(stderr, "FAILED: it is refused\n");
        return false;
    }
    for (size_t size = 0; size < seed->input.size; size++) {
        if (driver_run(&target, (bytes){seed->input.data, size}) && seed->cuts == CUTS_ARE_REFUSED) {
            fprintf(stderr, "FAILED: its first %zu bytes are accepted\n", size);
            return false;
        }
    }
    return true;
}

static void replay_file(const char *path) {
    buffer input = {0};
    fault why;
    fprintf(stderr, "%s\n", path);
    if (file_read(path, MIB, &input, &why) != STATUS_OK) exit(options_fail("fuzz_replay", &why));
    driver_run(&target, buffer_bytes(&input));
    buffer_free(&input);
}

int main(int argc, char **argv) {
    target = driver_open(argc > 1 ? argv[1] : "");
    for (int i = 2; i < argc; i++) replay_file(argv[i]);
    if (argc > 2) return EXIT_DONE;

    fuzz_seeds seeds = {0};
    REQUIRE(target.make_seeds);
    target.make_seeds(&seeds);
    bool has_passed = seeds.count > 0;
    for (size_t i = 0; i < seeds.count; i++) has_passed &= replay_seed(&seeds.items[i], i);
    driver_free_seeds(&seeds);

    path_list kept = {0};
    char *folder = path_join(SOURCE_DIR "/tests/fuzz/kept", argv[1]);
    path_match(folder, "*", &kept);
    for (size_t i = 0; i < kept.count; i++) replay_file(kept.items[i]);
    path_list_free(&kept);
    free(folder);
    return has_passed ? EXIT_DONE : EXIT_FAILED;
}
