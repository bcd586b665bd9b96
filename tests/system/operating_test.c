/* What an operator sees of a running server. */
#include "base/file.h"
#include "support/programs.h"

#include <regex.h>
#include <signal.h>
#include <unistd.h>

static served serve_with(const char *option, const char *value) {
    return serve_mission_with("", WORDS(option, value));
}

static size_t count_lines(const char *text, const char *pattern) {
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    size_t count = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        count += regexec(&compiled, text_of("%.*s", (int)(end - text), text), 0, NULL, 0) == 0;
    regfree(&compiled);
    return count;
}

static const char *log_of_a_visit(const char *level) {
    served running = serve_with("--log-level", level);
    ask(start_person(running, "ann"), "whoami");
    stop_serving(running);
    return process_errors(running.server);
}

TEST(each_log_line_has_a_time_and_a_level_and_lower_levels_are_left_out) {
    const char *all = log_of_a_visit("debug");
    assert_int_equal(count_lines(all, "^20[0-9]{2}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z (debug|info): "), count_lines(all, ""));
    assert_int_equal(count_lines(all, " debug: 127.0.0.1:[0-9]+ is connecting"), 1);
    const char *usual = log_of_a_visit("info");
    assert_int_equal(
        count_lines(usual, " info: ann joined as viewer, from 127.0.0.1:[0-9]+ with the key [0-9a-f]{16}$"), 1);
    assert_int_equal(count_lines(usual, " debug: "), 0);
    assert_string_equal(log_of_a_visit("warning"), "");
}

static const char *await_metric(const char *line) {
    for (double patience = 0;; keep_waiting(&patience, line)) {
        buffer content = {0};
        assert_ok(file_read("terrane.prom", 1 << 20, &content, &why));
        const char *text = text_of("%s", buffer_text(&content));
        buffer_free(&content);
        if (strstr(text, line)) return text;
    }
}

TEST(status_and_the_metrics_file_have_the_same_counters_and_they_count_what_happened) {
    served running = serve_with("--metrics-file", "terrane.prom");
    process *admin = start_ctl(running, WORDS("--cache", "0")),
            *viewer = start_ctl(running, WORDS("--cache", "0", "--identity", "v"));
    for (int i = 0; i < 3; i++) ask(admin, "raise 64 64 5 1");
    ask(admin, "height 64 64");
    ask(viewer, "height 64 64");
    ask_error(viewer, "raise 0 0 5 1");
    json_t *counters = ask(admin, "status");
    const struct {
        const char *name;
        double value;
    } expected[] = {{"clients", 2},      {"edits", 3},      {"cache_misses", 1},     {"cache_hits", 1},
                    {"watches", 2},      {"pages_sent", 2}, {"requests_refused", 1}, {"queued_edits", 0},
                    {"queued_pages", 0}, {"cannot_save", 0}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        CHECK(number_in(counters, expected[i].name) == expected[i].value, "%s in %s", expected[i].name,
              answer_text(counters));
    assert_true(number_in(counters, "bytes_sent_per_s") > 0 && number_in(counters, "tick_mean_us") > 0);
    assert_true(number_in(counters, "tick_max_us") >= number_in(counters, "tick_mean_us"));

    const char *metrics = await_metric("\nterrane_requests_refused_total 1\n");
    assert_contains(metrics, "# TYPE terrane_edits_total counter\nterrane_edits_total 3\n");
    assert_contains(metrics, "# TYPE terrane_clients gauge\nterrane_clients 2\n");
    size_t count = json_object_size(counters) - 1;
    assert_int_equal(count_lines(metrics, "^terrane_[a-z_]+ [0-9.e+-]+$"), count);
    assert_int_equal(count_lines(metrics, ""), 3 * count);
    stop_serving(running);
    assert_false(file_exists("terrane.prom"));
    assert_contains(expect_failure(1, WORDS("terrane-server", "test.mis", "--listen", "127.0.0.1:0", "--metrics-file",
                                            "no/folder")),
                    "no/folder");
}

TEST(sigterm_tells_the_clients_and_leaves_one_whole_file) {
    served running = serve_with("--threads", "1");
    process *client = start_ctl(running, WORDS("--reconnect", "0"));
    ask(client, "raise 0 0 5 1");
    stop_serving(running);
    assert_contains(ask_error(client, "wait"), "the server is shutting down");
    assert_false(file_exists("test.world-wal") || file_exists("test.world-shm"));
    running = serve(WORDS("test.world"));
    assert_near(ask_height(start_ctl(running, NULL), 0, 0), 1, 0.001);
    stop_serving(running);
}

TEST(the_log_tells_of_rollbacks_and_warns_of_a_start_from_another_folder) {
    served running = serve_with("--guests", "edit");
    ask(start_person(running, "bob"), "raise 0 0 5 1");
    ask(start_ctl(running, WORDS("--name", "boss")), "rollback bob 0");
    stop_serving(running);
    assert_contains(process_errors(running.server), "boss: rollback bob after 0");
    assert_int_equal(count_lines(process_errors(running.server), "warning"), 0);
    assert_true(file_make_folder("elsewhere", &why) == STATUS_OK && chdir("elsewhere") == 0);
    running = serve(WORDS("../test.mis"));

    stop_serving(running);
    assert_int_equal(count_lines(process_errors(running.server), "warning: there is also /.*/test.world;"), 1);
}

TEST(a_client_past_a_limit_on_connections_is_told_which) {
    const char *const cases[][2] = {{"--max-clients", "the server is full"}, {"--max-per-address", "from one address"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        served running = serve_with(cases[i][0], "1");
        process *first = start_ctl(running, NULL);
        ask(first, "whoami");
        assert_contains(
            expect_failure(1, WORDS("terrane-ctl", "--server", running.address, "--identity", "guest", "whoami")),
            cases[i][1]);
        assert_true(number_in(ask(first, "status"), "connections_refused") == 1);
        stop_serving(running);
    }
}

RUN_CASES(CASE(each_log_line_has_a_time_and_a_level_and_lower_levels_are_left_out),
          CASE(status_and_the_metrics_file_have_the_same_counters_and_they_count_what_happened),
          CASE(sigterm_tells_the_clients_and_leaves_one_whole_file),
          CASE(the_log_tells_of_rollbacks_and_warns_of_a_start_from_another_folder),
          CASE(a_client_past_a_limit_on_connections_is_told_which))
