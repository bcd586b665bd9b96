#include "simulator/crash_trial.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/numbers.h"
#include "simulator/crash_ledger.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LIFE_MS = 400, MOST_START_MS = 120, PATIENCE_MS = 60000 };

typedef struct trial {
    const crash_trial_desc *desc;
    crash_tally *tally;
    fault *why;
    uint32_t draws;
    crash_ledger ledger;
    pid_t server;
    int output;
    char address[32];
    terrane_client *editor, *uploader;
} trial;

static uint32_t draw(trial *self) {
    return scramble(scramble(self->desc->seed) + self->draws++);
}

/* Without an `output`, that goes into the log too. */
static pid_t launch(const trial *self, const char *const *words, int output) {
    pid_t child = fork();
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("crash.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
    dup2(output < 0 ? STDERR_FILENO : output, STDOUT_FILENO);
    execv(self->desc->server_program, (char *const *)words);
    _exit(127);
}

static status fail_with_log(const trial *self, const char *what) {
    buffer log = {0};
    file_read("crash.log", SIZE_MAX, &log, self->why);
    size_t shown = MIN(log.size, sizeof(fault) * 2 / 3);
    fault_write(self->why, "%s; the log ends with: %s", what, buffer_text(&log) + log.size - shown);
    buffer_free(&log);
    return STATUS_DAMAGED;
}

static status start_server(trial *self) {
    static const char *const words[] = {"terrane-server", "crash.mis", "--listen", "127.0.0.1:0",
                                        "--guests",       "edit",      NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return FAIL(self->why, STATUS_IO, "too many files are open");
    self->server = launch(self, words, ends[1]);
    close(ends[1]);
    self->output = ends[0];
    return self->server > 0 ? STATUS_OK : FAIL(self->why, STATUS_IO, "cannot start %s", self->desc->server_program);
}

/* False if it had ended by itself. */
static bool kill_server(trial *self) {
    int how = 0;
    if (self->server <= 0) return false;
    kill(self->server, SIGKILL);
    waitpid(self->server, &how, 0);
    close(self->output);
    self->server = 0;
    return WIFSIGNALED(how) && WTERMSIG(how) == SIGKILL;
}

static status check_world(const trial *self) {
    int how = 0;
    pid_t child = launch(self, (const char *const[]){"terrane-server", "crash.world", "--check", NULL}, -1);
    bool has_passed = child > 0 && waitpid(child, &how, 0) == child && WIFEXITED(how) && WEXITSTATUS(how) == 0;
    return has_passed ? STATUS_OK : fail_with_log(self, "--check fails");
}

static status join(trial *self, const char *identity, terrane_client **out) {
    terrane_error error;
    terrane_connect_desc desc = {sizeof desc, self->address, identity, identity, .no_disk_cache = true};
    *out = terrane_connect(&desc, &error);
    if (!*out) return FAIL(self->why, STATUS_NETWORK, "%s", error.text);
    while (terrane_poll(*out) < TERRANE_READY) terrane_idle(*out, 10);
    return terrane_poll(*out) == TERRANE_READY ? STATUS_OK
                                               : FAIL(self->why, STATUS_NETWORK, "%s", terrane_close_reason(*out));
}

static void leave(trial *self) {
    if (self->ledger.upload) terrane_upload_end(self->uploader, self->ledger.upload);
    if (self->editor) terrane_disconnect(self->editor);
    if (self->uploader) terrane_disconnect(self->uploader);
    self->ledger.upload = NULL;
    self->editor = self->uploader = NULL;
}

static status serve_and_judge(trial *self) {
    char line[100] = "";
    TRY(start_server(self));
    if (read(self->output, line, sizeof line - 1) <= 0 || sscanf(line, "listening on %31s", self->address) != 1)
        return fail_with_log(self, "the server does not start");
    TRY(join(self, "default", &self->editor));
    TRY(join(self, "uploader", &self->uploader));
    int kept = 0;
    self->tally->edits_open += self->ledger.open_count;
    TRY(crash_ledger_judge(&self->ledger, self->editor, &kept, self->why));
    self->tally->open_edits_kept += kept;
    return STATUS_OK;
}

static void work(trial *self) {
    crash_ledger_take_answers(&self->ledger, self->editor, self->uploader);
    for (uint32_t burst = draw(self) % 3; burst > 0; burst--)
        crash_ledger_send_edit(&self->ledger, self->editor, draw(self));
    crash_ledger_upload(&self->ledger, self->uploader);
    usleep(draw(self) % 4000);
}

/* The clock starts once something is at stake, however slow the machine is. */
static status work_and_kill(trial *self) {
    crash_ledger *ledger = &self->ledger;
    int before = ledger->confirmed_count;
    for (uint64_t end_ms = clock_ms() + PATIENCE_MS; ledger->confirmed_count == before || !ledger->relief; work(self)) {
        if (clock_ms() > end_ms) return fail_with_log(self, "the server confirms nothing");
    }
    uint32_t life_ms = scramble(self->desc->seed ^ (uint32_t)self->tally->rounds) % MOST_LIFE_MS;
    for (uint64_t end_ms = clock_ms() + life_ms; clock_ms() < end_ms;) work(self);
    if (!kill_server(self)) return fail_with_log(self, "the server ended by itself");
    clock_sleep_ms(5); /* for its last words */
    crash_ledger_take_answers(ledger, self->editor, self->uploader);
    self->tally->uploads_cut += ledger->upload || ledger->relief_request;
    leave(self);
    return STATUS_OK;
}

/* The first half keeps all history, which --check adds up. In the second, kills also meet trimming and releasing. */
static void shorten_history(trial *self) {
    terrane_field field = {"historyMegabytes", "0", NULL};
    terrane_id ground = terrane_find_object(self->editor, "Ground");
    terrane_forget(self->editor, terrane_set_fields(self->editor, ground, &field, 1, NULL));
}

/* Odd rounds check the file as the kill left it. Even ones leave recovery to the server, and check it while served. */
static status run_round(trial *self, int round) {
    if (round == self->desc->rounds / 2 + 1) shorten_history(self);
    TRY(work_and_kill(self));
    if (round % 2) TRY(check_world(self));
    if (round % 4 == 0) {
        TRY(start_server(self));
        clock_sleep_ms((int)(draw(self) % MOST_START_MS));
        if (!kill_server(self)) return fail_with_log(self, "the server does not start");
        self->tally->kills_at_start++;
    }
    TRY(serve_and_judge(self));
    return round % 2 ? STATUS_OK : check_world(self);
}

status crash_trial_run(const crash_trial_desc *desc, crash_tally *out, fault *why) {
    trial self = {desc, out, .why = why};
    *out = (crash_tally){0};
    status result = file_write("crash.mis", bytes_of_text(crash_ledger_mission), FILE_KEEP_EXISTING, why);
    if (result == STATUS_OK) result = serve_and_judge(&self);
    while (result == STATUS_OK && out->rounds < desc->rounds) result = run_round(&self, ++out->rounds);
    if (result != STATUS_OK) fault_prefix(why, "round %d: ", out->rounds);
    leave(&self);
    kill_server(&self);
    out->edits_confirmed = self.ledger.confirmed_count;
    out->uploads_confirmed = self.ledger.relief_count;
    return result;
}
