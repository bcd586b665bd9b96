/* fuzzer --target=NAME [--corpus=FOLDER] [--cpu-seconds=N] [libFuzzer's own options and files]
 *
 * With a corpus, the seeds and the dictionary are written there first. libFuzzer skips options with two dashes. */
#include "driver.h"

#include "base/file.h"
#include "base/options.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static fuzz_target target;
static double cpu_limit_s;
static struct {
    char **items;
    size_t count, capacity;
} arguments;

static const char *find_option(char **argv, const char *start, const char *fallback) {
    for (; *argv; argv++) {
        if (strncmp(*argv, start, strlen(start)) == 0) return *argv + strlen(start);
    }
    return fallback;
}

static void add_argument(const char *start, const char *rest) {
    buffer text = {0};
    buffer_print(&text, "%s%s", start, rest);
    ARRAY_PUSH(&arguments, buffer_text(&text));
}

static void add_number(const char *start, size_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", number);
    add_argument(start, digits);
}

static void write_seeds(const char *corpus) {
    fuzz_seeds seeds = {0};
    buffer path = {0};
    fault why;
    target.make_seeds(&seeds);
    for (size_t i = 0; i < seeds.count; i++, path.size = 0) {
        buffer_print(&path, "%s/seed-%zu", corpus, i);
        if (file_write(buffer_text(&path), buffer_bytes(&seeds.items[i].input), FILE_REPLACE, &why) != STATUS_OK)
            exit(options_fail("fuzzer", &why));
    }
    buffer_free(&path);
    driver_free_seeds(&seeds);
}

static void add_dictionary(void) {
    buffer words = {0};
    target.list_words(&words);
    add_argument("-dict=", fuzz_write_file("dictionary", buffer_bytes(&words)));
    buffer_free(&words);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    target = driver_open(find_option(*argv, "--target=", ""));
    cpu_limit_s = strtod(find_option(*argv, "--cpu-seconds=", "inf"), NULL);
    add_argument("", **argv);
    add_number("-max_len=", target.max_input_bytes);
    add_number("-malloc_limit_mb=", target.max_allocation_bytes / MIB + 1);
    add_number("-timeout=", 300); /* for what never ends; it counts time on the wall, so a busy machine needs room */
    add_number("-entropic_scale_per_exec_time=", 1);
    if (target.list_words) add_dictionary();
    const char *corpus = find_option(*argv, "--corpus=", NULL);
    if (corpus) {
        write_seeds(corpus);
        add_number("-close_fd_mask=", 3); /* what the product prints shows when a finding is run alone */
        add_argument("", corpus);
    }
    for (int i = 1; i < *argc; i++) add_argument("", (*argv)[i]);
    *argc = (int)arguments.count;
    ARRAY_PUSH(&arguments, NULL);
    *argv = arguments.items;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    driver_run(&target, (bytes){data, size});
    if ((double)clock() / CLOCKS_PER_SEC > cpu_limit_s) raise(SIGUSR1); /* libFuzzer then prints its counts and ends */
    return 0;
}
