/* terrane-ctl */
#include "base/memory.h"
#include "base/signals.h"
#include "base/text.h"
#include "commands/batch.h"

#define PROGRAM "terrane-ctl"

static void run_commands(console *host, const word_list *words) {
    if (!words->count)
        batch_run_stream(host, stdin);
    else
        (batch_words_are_lines(words) ? batch_run_lines : batch_run_words)(host, words);
}

int main(int argc, char **argv) {
    console host = {.program = PROGRAM};
    terrane_connect_desc server = {.size = sizeof server};
    const char *timeout = NULL;
    const option options[] = {
        {"--server", "HOST:PORT", "the server (default 127.0.0.1:28512)", .value = &server.address},
        {"--keep-going", NULL, "go on after a command has failed", .flag = &host.keep_going},
        {"--timeout", "SECONDS", "fail a command that takes longer", .value = &timeout},
        CONSOLE_OPTIONS(host, server),
    };
    options_desc desc = {PROGRAM, "[OPTION]... [COMMAND...]",
                         "Queries and edits a Terrane world. Give one command as words, several each in quotes, or\n"
                         "none to read them from standard input. `terrane-ctl help` lists them.",
                         options, COUNT_OF(options)};
    word_list words = {0};
    int exit_code;
    bool go_on = options_parse(&desc, argc, argv, &words, &exit_code);
    if (go_on) go_on = (exit_code = console_apply_options(&host, &server)) == EXIT_DONE;
    if (go_on && timeout && !(text_to_number(timeout, &host.timeout_s) && host.timeout_s > 0)) {
        exit_code = options_reject(PROGRAM, "--timeout is \"%s\"; expected seconds above 0", timeout);
    } else if (go_on) {
        signals_catch_stop();
        /* A server that takes no guests would not let the command through. */
        if (words.count == 2 && text_same(words.items[0], "join") && !server.invitation)
            server.invitation = words.items[1];
        bool is_known = !words.count || !batch_words_are_lines(&words) || batch_check_names(&host, &words);
        if (is_known && words.count && text_same(words.items[0], "help"))
            batch_run_words(&host, &words); /* which needs no server */
        else if (is_known && batch_connect(&host, &server))
            run_commands(&host, &words);
        console_disconnect(&host);
        exit_code = host.has_failed || signals_stop_requested() ? EXIT_FAILED : EXIT_DONE;
    }
    free(words.items);
    return exit_code;
}
