#include "base/child.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_DESCRIPTOR = 3, WALL_S_PER_CPU_S = 10 };
#define READ_BYTES (64 * KIB)

struct child {
    pid_t process; /* 0 once it has ended */
    int output, ending;
    buffer received; /* the output, and then its size, which shows that it is whole */
};

static size_t measure_address_space(void) {
    char pages[32] = "";
    int facts = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (facts < 0) return 0;
    bool is_read = read(facts, pages, sizeof pages - 1) > 0;
    close(facts);
    return is_read ? strtoull(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

static void set_limits(const child_desc *desc) {
    rlim_t memory = measure_address_space() + desc->max_memory_bytes, seconds = (rlim_t)desc->max_seconds;
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory});
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int number = 1; number < SIGRTMIN; number++) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm((unsigned)desc->max_seconds * WALL_S_PER_CPU_S);
}

/* A world's lock or a socket must not outlast the parent here, and a library must not print to its terminal. */
static void close_all_but(int output) {
    dup2(output, OUTPUT_DESCRIPTOR);
    closefrom(OUTPUT_DESCRIPTOR + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int standard = 0; standard < OUTPUT_DESCRIPTOR && nothing >= 0; standard++) dup2(nothing, standard);
}

static _Noreturn void run(const child_desc *desc, int output) {
    close_all_but(output);
    set_limits(desc);
    buffer made = {0};
    desc->run(desc->context, &made);
    size_t size = made.size;
    buffer_append(&made, &size, sizeof size);
    for (size_t sent = 0; sent < made.size;) {
        ssize_t count = write(OUTPUT_DESCRIPTOR, made.data + sent, made.size - sent);
        if (count < 0 && errno != EINTR) _exit(EXIT_FAILURE);
        if (count > 0) sent += (size_t)count;
    }
    _exit(EXIT_SUCCESS);
}

status child_start(const child_desc *desc, child **out, fault *why) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return FAIL(why, STATUS_IO, "cannot make a pipe: %s", strerror(errno));
    pid_t process = fork();
    int reason = errno;
    if (!process) run(desc, ends[1]);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return FAIL(why, STATUS_IO, "cannot start a process: %s", strerror(reason));
    }
    *out = memory_alloc(1, sizeof **out);
    **out = (child){process, .output = ends[0]};
    return STATUS_OK;
}

static void reap(child *self) {
    while (waitpid(self->process, &self->ending, 0) < 0 && errno == EINTR) continue;
    self->process = 0;
}

bool child_wait(child *self, int timeout_ms) {
    uint64_t end_ms = clock_ms() + (uint64_t)timeout_ms;
    while (self->process && poll(&(struct pollfd){self->output, .events = POLLIN}, 1, timeout_ms) > 0) {
        ssize_t count = read(self->output, buffer_extend(&self->received, READ_BYTES), READ_BYTES);
        self->received.size -= READ_BYTES - (count > 0 ? (size_t)count : 0);
        if (!count) reap(self);
        uint64_t now_ms = clock_ms();
        if (now_ms > end_ms) break;
        timeout_ms = (int)(end_ms - now_ms);
    }
    return !self->process;
}

status child_result(const child *self, bytes *out) {
    int ended_by = WIFSIGNALED(self->ending) ? WTERMSIG(self->ending) : 0;
    if (ended_by == SIGXCPU || ended_by == SIGALRM) return STATUS_LIMIT;
    if (ended_by == SIGINT || ended_by == SIGTERM || ended_by == SIGHUP) return STATUS_STOPPED;
    if (ended_by || self->received.size < sizeof out->size) return STATUS_DAMAGED;
    *out = (bytes){self->received.data, self->received.size - sizeof out->size};
    return memcmp(out->data + out->size, &out->size, sizeof out->size) == 0 ? STATUS_OK : STATUS_DAMAGED;
}

void child_destroy(child *self) {
    if (!self) return;
    if (self->process) {
        kill(self->process, SIGKILL);
        reap(self);
    }
    close(self->output);
    buffer_free(&self->received);
    free(self);
}
