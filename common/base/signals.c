#include "base/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool stop_requested;

static void request_stop(int number) {
    (void)number;
    stop_requested = true;
}

void signals_catch_stop(void) {
    /* Without SA_RESTART, so that a wait on standard input ends too. */
    struct sigaction action = {.sa_handler = request_stop}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* nohup has asked for hang-ups to be ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool signals_stop_requested(void) {
    return stop_requested;
}
