#include "search.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEEDS_PER_PROCESS = 1000, PATIENCE_S = 120 };

/* Shared with the child. */
typedef struct job {
    const script *steps; /* or NULL for the seeds */
    uint64_t seed, end;  /* after a failure, `seed` is the one that failed */
    trial_report report;
} job;

static job *job_create(void) {
    job *self = mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(self != MAP_FAILED);
    return self;
}

static bool work(job *self) {
    alarm(PATIENCE_S);
    if (self->steps) return trial_run_script(self->steps, &self->report);
    for (; self->seed < self->end; self->seed++, alarm(PATIENCE_S)) {
        if (!trial_run_seed(self->seed, &self->report)) return false;
    }
    return true;
}

static bool passes(job *self) {
    enum { DIFFERS = 3 };
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* cmocka would catch these, and go on with the next test in the child. */
        static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
        for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) signal(crashes[i], SIG_DFL);
        exit(work(self) ? 0 : DIFFERS);
    }
    int result = 0;
    if (child < 0 || waitpid(child, &result, 0) != child) abort();
    if (WIFSIGNALED(result))
        return complain(&self->report.why, "it ended by a signal: %s", strsignal(WTERMSIG(result)));
    if (WEXITSTATUS(result) != 0 && WEXITSTATUS(result) != DIFFERS)
        return complain(&self->report.why, "it exited with %d", WEXITSTATUS(result));
    return WEXITSTATUS(result) == 0;
}

/* With `renumbers`, later rollbacks count one edit less. */
static void leave_out(const script *whole, int first, int count, bool renumbers, script *out) {
    out->count = 0;
    for (int i = 0; i < whole->count; i++) {
        if (i >= first && i < first + count) continue;
        script_line *line = &out->lines[out->count++];
        step asked = step_read(&whole->lines[i]);
        *line = whole->lines[i];
        if (renumbers && i > first && word_is(asked.words[0], "rollback") && step_number(&asked, 2) > 0)
            snprintf(line->text, sizeof line->text, "%s: rollback %s %d", actor_names[asked.who], asked.words[1].text,
                     (int)step_number(&asked, 2) - 1);
    }
}

/* Leaves out runs of steps for as long as the rest still fails. */
static void shrink(trial_report *failed) {
    static script shorter, tried;
    job *attempt = job_create();
    attempt->steps = &shorter;
    for (int before = 0; before != failed->done.count;) {
        before = failed->done.count;
        for (int run = 4; run > 0; run /= 2) {
            for (int first = failed->done.count - 1 - run; first >= 0; first -= run) {
                for (int renumbers = 0; renumbers < 2 && first + run < failed->done.count; renumbers++) {
                    leave_out(&failed->done, first, run, renumbers, &shorter);
                    if (renumbers && memcmp(&shorter, &tried, sizeof tried) == 0) break;
                    tried = shorter;
                    if (passes(attempt)) continue;
                    *failed = attempt->report;
                    break;
                }
            }
        }
    }
    munmap(attempt, sizeof *attempt);
}

static void print_failure(const trial_report *failed) {
    for (int i = 0; i < failed->done.count; i++) printf("    %s\n", failed->done.lines[i].text);
    printf("  -> %s\n", failed->why.text);
    fflush(stdout);
}

int search_seeds(uint64_t first, uint64_t count, int max_failures, tally *steps) {
    static trial_report failed;
    job *self = job_create();
    int failures = 0;
    self->report.steps = *steps;
    for (self->seed = first; self->seed < first + count && failures < max_failures;) {
        self->end = first + count - self->seed > SEEDS_PER_PROCESS ? self->seed + SEEDS_PER_PROCESS : first + count;
        if (passes(self)) {
            printf("%" PRIu64 " sequences run, %d failed\n", self->seed - first, failures);
            continue;
        }
        failed = self->report;
        printf("seed %" PRIu64 " fails at step %d, and shrinks to:\n", self->seed++, failed.done.count);
        shrink(&failed);
        print_failure(&failed);
        failures++;
    }
    *steps = self->report.steps;
    munmap(self, sizeof *self);
    return failures;
}

bool search_script_passes(const char *text) {
    static script steps;
    script_read(text, &steps);
    job *self = job_create();
    self->steps = &steps;
    bool has_passed = passes(self) &&
                      (self->report.done.count == steps.count || complain(&self->report.why, "a step makes no sense"));
    if (!has_passed) print_failure(&self->report);
    munmap(self, sizeof *self);
    return has_passed;
}
