#include "own_server.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SERVER_NAME "terrane-server"

static _Noreturn void become_server(const char *path, const char *source, const char *megabytes, int output) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    dup2(open("server.log", O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
    execl(path, SERVER_NAME, "--world", "swarm.world", "--listen", "127.0.0.1:0", "--guests", "edit", "--memory",
          megabytes, source, NULL);
    _exit(1);
}

status own_server_start(own_server *out, fault *why) {
    return own_server_start_on(NULL, out, why);
}

status own_server_start_on(const char *source, own_server *out, fault *why) {
    return own_server_start_small(source, "256", out, why);
}

status own_server_start_small(const char *source, const char *megabytes, own_server *out, fault *why) {
    char path[PATH_MAX + sizeof SERVER_NAME] = "";
    int ends[2];
    if (readlink("/proc/self/exe", path, PATH_MAX) <= 0 || pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(why, STATUS_IO, "cannot start " SERVER_NAME);
    }
    memcpy(strrchr(path, '/') + 1, SERVER_NAME, sizeof SERVER_NAME);
    pid_t child = fork();
    if (child == 0) become_server(path, source, megabytes, ends[1]);
    out->process = child > 0 ? child : 0;
    close(ends[1]);
    char line[100] = "", address[32];
    bool is_up = read(ends[0], line, sizeof line - 1) > 0 && sscanf(line, "listening on %31s", address) == 1;
    close(ends[0]);
    if (!is_up) return FAIL(why, STATUS_IO, "%s does not start; build it, or name a server with --server", path);
    return udp_address_parse(address, &out->address, why);
}

double own_server_seconds(const own_server *self) {
    clockid_t used;
    struct timespec now = {0};
    if (self->process && clock_getcpuclockid(self->process, &used) == 0) clock_gettime(used, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double own_server_stop(own_server *self) {
    struct rusage usage = {0};
    if (self->process && kill(self->process, SIGTERM) == 0) wait4(self->process, NULL, 0, &usage);
    self->process = 0;
    return (double)usage.ru_maxrss * 1024;
}
