#include "support/programs.h"

/* Of a run that must succeed. */
static const char *swarm_report(const char *const *options) {
    process *run = process_start(WORDS("terrane-bench", "swarm", "--seconds", "1", "--square", "300"), options);
    const char *report = "";
    for (const char *line; (line = process_read_line(run));) report = text_of("%s%s\n", report, line);
    CHECK(process_finish(run, 0) == 0, "%s%s", report, process_errors(run));
    return report;
}

TEST(a_small_swarm_edits_its_own_server_and_verifies) {
    const char *report = swarm_report(WORDS("--clients", "30", "--sampled", "2", "--editors", "3", "--presence"));
    assert_contains(report, "until another client's level 0 shows it");
    assert_contains(report, "0 clients dropped; 0 edits refused, 0 unanswered; 2 of 2 sampled clients pass verify");
}

TEST(a_named_server_is_loaded_but_edited_only_on_request_and_with_the_right) {
    served running = serve_mission("new LevelInfo() { visibleDistance = 500; };");
    process *ctl = start_ctl(running, NULL);
    swarm_report(WORDS("--server", running.address, "--clients", "30"));
    json_t *counters = ask(ctl, "status");
    assert_true(number_in(counters, "edits") == 0 && number_in(counters, "pages_sent") > 30 * 16);

    assert_contains(expect_failure(1, WORDS("terrane-bench", "swarm", "--server", running.address, "--clients", "4",
                                            "--seconds", "1", "--editors", "1", "--identity", "stranger")),
                    "editing needs an editor");
    swarm_report(WORDS("--server", running.address, "--clients", "4", "--editors", "1"));
    assert_true(number_in(ask(ctl, "status"), "edits") >= 5);
    process_finish(ctl, 0);
    stop_serving(running);
}

TEST(senseless_sizes_and_rates_are_refused) {
    assert_contains(expect_failure(2, WORDS("terrane-bench", "swarm", "--clients", "20", "--editors", "20")),
                    "--editors is \"20\"; expected a whole number from 0 to 12");
    assert_contains(expect_failure(2, WORDS("terrane-server", "--max-rate", "0")), "expected Mbit/s, from 0.064");
    assert_contains(expect_failure(2, WORDS("terrane-server", "--max-client-rate", "fast")), "--max-client-rate is");
}

RUN_CASES(CASE(a_small_swarm_edits_its_own_server_and_verifies),
          CASE(a_named_server_is_loaded_but_edited_only_on_request_and_with_the_right),
          CASE(senseless_sizes_and_rates_are_refused))
