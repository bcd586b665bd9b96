#include "support/process.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_S = 120, SANITIZER_STATUS = 99 };

struct process {
    pid_t id; /* 0 once it has been waited for */
    int input, output;
    const char *error_path;
    buffer unread;
};

static struct {
    process **items;
    size_t count, capacity;
} started;

static _Noreturn void become(const char **words, const int *input, const int *output, const char *error_path) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    setpgid(0, 0);
    dup2(input[0], STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(open(error_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
    execvp(words[0], (char **)words);
    perror(words[0]);
    _exit(127);
}

/* A sanitizer's finding must not pass for an expected failure. Graphics drivers are unloaded with memory still
 * allocated, so leaks can be judged in every program but the one that draws. */
static void configure_sanitizers(const char *program) {
    bool draws = strcmp(program, "terrane-client") == 0 || strstr(program, "run-demo");
    setenv("ASAN_OPTIONS", text_of("exitcode=%d:detect_leaks=%d", SANITIZER_STATUS, !draws), 1);
    setenv("UBSAN_OPTIONS", text_of("exitcode=%d:print_stacktrace=1", SANITIZER_STATUS), 1);
    setenv(
        "TSAN_OPTIONS",
        text_of("exitcode=%d:halt_on_error=1:suppressions='%s'", SANITIZER_STATUS, SOURCE_DIR "/tests/libraries.tsan"),
        1);
}

process *process_start(const char *const *first, const char *const *more) {
    const char *words[64] = {strncmp(*first, "terrane-", 8) == 0 ? text_of(BINARY_DIR "/bin/%s", *first) : *first};
    configure_sanitizers(*first);
    size_t count = 1;
    while (*++first) words[count++] = *first;
    while (more && *more) words[count++] = *more++;

    int input[2], output[2];
    CHECK(pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0, "out of descriptors");
    process *self = memory_alloc(1, sizeof *self);
    *self = (process){.input = input[1], .output = output[0], .error_path = text_of(".errors-%zu", started.count)};
    ARRAY_PUSH(&started, self);
    write_text_file(self->error_path, "");
    signal(SIGPIPE, SIG_IGN);
    self->id = fork();
    if (self->id == 0) become(words, input, output, self->error_path);
    close(input[0]);
    close(output[1]);
    CHECK(self->id > 0, "cannot start %s", words[0]);
    return self;
}

pid_t process_id(const process *self) {
    return self->id;
}

const char *process_errors(const process *self) {
    buffer content = {0};
    assert_ok(file_read(self->error_path, SIZE_MAX, &content, &why));
    const char *text = text_of("%s", buffer_text(&content));
    buffer_free(&content);
    return text;
}

void process_write_line(process *self, const char *line) {
    CHECK(dprintf(self->input, "%s\n", line) > 0, "the process has gone: %s", process_errors(self));
}

const char *process_read_line(process *self) {
    const char *end;
    while (!(end = strchr(buffer_text(&self->unread), '\n'))) {
        CHECK(poll(&(struct pollfd){self->output, POLLIN, 0}, 1, PATIENCE_S * 1000) == 1, "no output: %s",
              process_errors(self));
        char chunk[4096];
        ssize_t count = read(self->output, chunk, sizeof chunk);
        if (count <= 0) return NULL;
        buffer_append(&self->unread, chunk, (size_t)count);
    }
    size_t length = (size_t)(end - buffer_text(&self->unread));
    const char *line = text_of("%.*s", (int)length, buffer_text(&self->unread));
    buffer_remove_front(&self->unread, length + 1);
    return line;
}

void keep_waiting(double *patience, const char *for_what) {
    if (*patience == 0) *patience = clock_seconds() + PATIENCE_S;
    CHECK(clock_seconds() < *patience, "gave up waiting for %s", for_what);
    usleep(5000);
}

int process_finish(process *self, int signal_number) {
    CHECK(self->id > 0, "the process has been finished already");
    if (signal_number) kill(self->id, signal_number);
    close(self->input);
    self->input = -1;
    int how = 0;
    for (double patience = 0; waitpid(self->id, &how, WNOHANG) == 0;) keep_waiting(&patience, "a process to end");
    self->id = 0;
    int exit_status = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
    CHECK(exit_status != SANITIZER_STATUS, "%s", process_errors(self));
    return exit_status;
}

/* By its words, since the process may have been killed before it could end with SANITIZER_STATUS. */
static bool print_sanitizer_report(const process *self) {
    buffer errors = {0};
    file_read(self->error_path, SIZE_MAX, &errors, &(fault){{0}});
    const char *report = strstr(buffer_text(&errors), "Sanitizer: ");
    bool has_report = report != NULL;
    if (has_report) fputs(report, stderr);
    buffer_free(&errors);
    return has_report;
}

bool process_end_all(void) {
    bool is_clean = true;
    while (started.count) {
        process *self = started.items[--started.count];
        if (self->id > 0) {
            kill(-self->id, SIGKILL); /* its own group, which `become` made */
            kill(self->id, SIGKILL);
            waitpid(self->id, NULL, 0);
            is_clean &= !print_sanitizer_report(self);
        }
        if (self->input >= 0) close(self->input);
        close(self->output);
        buffer_free(&self->unread);
        free(self);
    }
    return is_clean;
}
