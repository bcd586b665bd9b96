#include "base/bounds.h"
#include "base/child.h"
#include "support/check.h"

#include <signal.h>

static void put_out(const void *text, buffer *out) {
    for (int i = 0; i < 100000; i++) buffer_print(out, "%s", (const char *)text);
}

static void crash(const void *context, buffer *out) {
    put_out(context, out);
    raise(SIGSEGV);
}

static void spin(const void *context, buffer *out) {
    for (;; out->size = 0) put_out(context, out);
}

static void eat_memory(const void *context, buffer *out) {
    buffer_extend(out, 512 * MIB);
    out->size = strlen(context);
}

static status run(void (*function)(const void *, buffer *), size_t *size) {
    child *job = NULL;
    assert_ok(child_start(&(child_desc){function, "abc", 64 * MIB, .max_seconds = 1}, &job, &why));
    while (!child_wait(job, 100)) continue;
    bytes output = {0};
    status result = child_result(job, &output);
    *size = output.size;
    child_destroy(job);
    return result;
}

TEST(all_that_a_child_puts_out_comes_back) {
    size_t size;
    assert_int_equal(run(put_out, &size), STATUS_OK);
    assert_int_equal(size, 300000);
}

TEST(a_child_that_crashes_spins_or_eats_memory_ends_alone) {
    size_t size;
    assert_int_equal(run(crash, &size), STATUS_DAMAGED);
    assert_int_equal(run(spin, &size), STATUS_LIMIT);
    assert_int_equal(run(eat_memory, &size), STATUS_DAMAGED);
}

RUN_CASES(CASE(all_that_a_child_puts_out_comes_back), CASE(a_child_that_crashes_spins_or_eats_memory_ends_alone))
