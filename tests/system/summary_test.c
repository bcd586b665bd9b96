/* The line that `make test` ends with. This program stands in for the test programs that are counted. */
#include "support/process.h"

#include <signal.h>
#include <stdio.h>

#define SELF BINARY_DIR "/tests/system_summary"

TEST(passes) {
    assert_non_null(getenv("HOME"));
}

TEST(fails) {
    fail();
}

TEST(lacks_its_data) {
    data_file("any");
}

TEST(lacks_its_case) {
    case_file("any");
}

TEST(is_killed) {
    raise(SIGKILL);
}

static int stand_in(const char *kind) {
    const struct CMUnitTest skipping[] = {CASE(lacks_its_data), CASE(passes), CASE(lacks_its_case), CASE(passes)},
                            failing[] = {CASE(fails), CASE(passes), CASE(lacks_its_data)},
                            crashing[] = {CASE(passes), CASE(is_killed), CASE(passes)}, passing[] = {CASE(passes)};
    if (strcmp(kind, "skipping") == 0) return sandbox_exit_status(cmocka_run_group_tests(skipping, NULL, NULL));
    if (strcmp(kind, "failing") == 0) return sandbox_exit_status(cmocka_run_group_tests(failing, NULL, NULL));
    if (strcmp(kind, "crashing") == 0) return sandbox_exit_status(cmocka_run_group_tests(crashing, NULL, NULL));
    return cmocka_run_group_tests(passing, NULL, NULL) + (strcmp(kind, "leaking") == 0);
}

static void expect_summary(const char *const *commands, const char *summary, bool succeeds) {
    const char *tests = "";
    for (size_t i = 0; commands[i]; i++) {
        tests = text_of("%sadd_test(t%zu %s)\nset_tests_properties(t%zu PROPERTIES SKIP_RETURN_CODE 77)\n", tests, i,
                        commands[i], i);
    }
    write_text_file("CTestTestfile.cmake", tests);
    const char *here = text_of("%s", getenv("HOME"));
    setenv("TERRANE_TEST_DATA", text_of("%s/absent/data", here), 1);
    setenv("TMPDIR", here, 1); /* for what a killed one leaves */
    process *run = process_start(WORDS(SOURCE_DIR "/tests/summarise", "report.xml", "ctest"), NULL);
    const char *last = "";
    for (const char *line; (line = process_read_line(run));) last = line;
    unsetenv("TMPDIR");
    assert_string_equal(last, summary);
    assert_int_equal(process_finish(run, 0), succeeds ? 0 : 8); /* ctest's status for failed tests */
}

#define STAND_IN(kind) "\"" SELF "\" --stand-in " kind

TEST(single_cases_are_counted_and_those_without_their_inputs_as_skipped) {
    expect_summary(WORDS(STAND_IN("skipping"), STAND_IN("passing"), "true"), "4 passed, 0 failed, 2 skipped", true);
    expect_summary(WORDS(STAND_IN("failing"), "false"), "1 passed, 2 failed, 1 skipped", false);
}

TEST(a_program_that_crashes_or_fails_late_or_is_missing_cannot_hide) {
    expect_summary(WORDS(STAND_IN("crashing")), "1 passed, 2 failed, 0 skipped", false);
    expect_summary(WORDS(STAND_IN("leaking")), "1 passed, 1 failed, 0 skipped", false);
    expect_summary(WORDS("./never_built"), "0 passed, 1 failed, 0 skipped", false);
}

int main(int argc, char **argv) {
    if (argc > 2) return stand_in(argv[2]);
    const struct CMUnitTest cases[] = {CASE(single_cases_are_counted_and_those_without_their_inputs_as_skipped),
                                       CASE(a_program_that_crashes_or_fails_late_or_is_missing_cannot_hide)};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return sandbox_exit_status(cmocka_run_group_tests(cases, NULL, NULL));
}
