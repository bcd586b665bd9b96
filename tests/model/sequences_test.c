/* Random sequences of steps, on the real server and on a model of a world. docs/testing.md says how to run more. */
#include "search.h"

#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { QUICK_COUNT = 500 };

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    char *end = NULL;
    uint64_t value = text ? strtoull(text, &end, 10) : otherwise;
    CHECK(!text || (end != text && !*end), "%s is \"%s\"; expected a whole number", name, text);
    return value;
}

static uint64_t times_passed(const tally *steps, const char *name) {
    for (int i = 0; i < steps->count; i++) {
        if (word_is(steps->rows[i].name, name)) return steps->rows[i].passed;
    }
    return 0;
}

TEST(random_sequences_agree_with_the_model) {
    static const char *const kinds[] = {
        "raise",    "lower",    "flatten",   "paint",        "tint",        "hole",      "fill",    "erase",  "stroke",
        "set",      "new",      "duplicate", "delete",       "move",        "group",     "undo",    "redo",   "reload",
        "export",   "rollback", "protect",   "restart",      "kill",        "unprotect", "restore", "backup", "serve",
        "file set", "file new", "file put",  "file comment", "file rename", "check"};
    uint64_t count = setting("TERRANE_MODEL_COUNT", getenv("TERRANE_MODEL_SEED") ? 1 : QUICK_COUNT);
    tally steps = {0};
    int failures =
        search_seeds(setting("TERRANE_MODEL_SEED", 1), count, (int)setting("TERRANE_MODEL_FAILURES", 1), &steps);
    for (int i = 0; i < steps.count && count > QUICK_COUNT; i++)
        printf("%-14s %9" PRIu64 " passed %9" PRIu64 " refused\n", steps.rows[i].name.text, steps.rows[i].passed,
               steps.rows[i].refused);
    assert_int_equal(failures, 0);
    for (size_t i = 0; i < COUNT_OF(kinds) && count >= QUICK_COUNT; i++)
        CHECK(times_passed(&steps, kinds[i]), "no `%s` has passed", kinds[i]);
}

/* A sequence spends most of its time syncing files, unless they lie in memory. */
__attribute__((constructor)) static void prefer_memory(void) {
    if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", 0);
}

RUN_CASES(CASE(random_sequences_agree_with_the_model))
