/* cmocka, and what every test needs beside it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Each test runs in an empty folder of its own, which is also its home; whatever it started is ended afterwards. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, sandbox_enter, sandbox_leave)
#define RUN_CASES(...)                                                                                                 \
    int main(int argc, char **argv) {                                                                                  \
        const struct CMUnitTest cases[] = {__VA_ARGS__};                                                               \
        if (argc > 1) cmocka_set_test_filter(argv[1]);                                                                 \
        return sandbox_exit_status(cmocka_run_group_tests(cases, NULL, NULL));                                         \
    }

int sandbox_enter(void **state);
int sandbox_leave(void **state);

/* Tells CTest "skipped" if any test was, so that it shows in the summary. */
int sandbox_exit_status(int failures);

/* Both last until the test ends. The memory is zeroed. */
void *test_memory(size_t size) __attribute__((returns_nonnull));
const char *text_of(const char *format, ...) PRINTF_LIKE(1);

/* The path of a real data file. Skips the test where those are not at hand. */
const char *data_file(const char *name);

/* The path of a file or folder in `cases`, which lies beside the real data, such as "vrt" or "PROBES.tsv". Skips the
 * test where `cases` is not at hand; a name that is missing from it is the test's own failure. */
const char *case_file(const char *name);

void write_text_file(const char *path, const char *text);

/* Seeded. */
uint32_t random_below(uint64_t *state, uint32_t limit);
double random_between(uint64_t *state, double low, double high);

/* Ends the test. Unlike cmocka's own, the analyzer knows that this does not return. */
_Noreturn void check_failed(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

#define CHECK(condition, ...) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, __VA_ARGS__))

/* For calls that take a fault: pass `&why`. */
extern fault why;
#define assert_ok(call) CHECK((call) == STATUS_OK, "%s failed: %s", #call, why.text)

void check_near(const char *file, int line, double actual, double expected, double tolerance);
void check_contains(const char *file, int line, const char *text, const char *part);
#define assert_near(actual, expected, tolerance) check_near(__FILE__, __LINE__, actual, expected, tolerance)
#define assert_contains(text, part) check_contains(__FILE__, __LINE__, text, part)
