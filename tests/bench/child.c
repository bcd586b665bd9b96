#include "child.h"

#include "sibling_program.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static child start(const char *folder, const char *const *words) {
    int in[2], out[2];
    signal(SIGPIPE, SIG_IGN);
    if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0) abort();
    char *path = folder ? path_join(folder, words[0]) : sibling_program(words[0]);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(in[0], STDIN_FILENO), dup2(out[1], STDOUT_FILENO);
        dup2(open("errors.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
        execv(path, (char *const *)words);
        _exit(1);
    }
    close(in[0]), close(out[1]), free(path);
    return (child){process, fdopen(in[1], "w"), fdopen(out[0], "r")};
}

void child_stop(child self) {
    fclose(self.input);
    if (self.process > 0 && kill(self.process, SIGTERM) == 0) waitpid(self.process, NULL, 0);
    fclose(self.output);
}

double child_processor_seconds(child self) {
    clockid_t used;
    struct timespec now = {0};
    if (clock_getcpuclockid(self.process, &used) == 0) clock_gettime(used, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

status child_start_server(const char *folder, const char *source, child *out, uint16_t *port, fault *why) {
    static int worlds;
    char world_name[32], line[100] = "";
    snprintf(world_name, sizeof world_name, "%d.world", ++worlds);
    *out = start(folder, (const char *[]){"terrane-server", "--world", world_name, "--listen", "127.0.0.1:0",
                                          "--guests", "edit", source, NULL});
    const char *colon = fgets(line, sizeof line, out->output) ? strrchr(line, ':') : NULL;
    *port = colon ? (uint16_t)strtol(colon + 1, NULL, 10) : 0;
    if (*port) return STATUS_OK;
    child_stop(*out);
    return FAIL(why, STATUS_IO, "terrane-server does not start in %s", folder ? folder : "this build");
}

child child_start_client(const char *folder, uint16_t port, const char *person) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    return start(folder, (const char *[]){"terrane-ctl", "--server", address, "--json", "--cache", "0", "--name",
                                          person ? person : "owner", person ? "--identity" : NULL, person, NULL});
}

void child_tell(child client, const char *command) {
    fprintf(client.input, "%s\n", command);
    fflush(client.input);
}

status child_hear(child client, child_answer *out, fault *why) {
    child_answer heard = {"terrane-ctl has ended"};
    if (!fgets(heard.text, sizeof heard.text, client.output) || !strstr(heard.text, "\"ok\":true"))
        return FAIL(why, STATUS_IO, "a command failed: %.500s", heard.text);
    if (out) *out = heard;
    return STATUS_OK;
}

status child_ask(child client, const char *command, child_answer *out, fault *why) {
    child_tell(client, command);
    return child_hear(client, out, why);
}

bool child_has_answer(child client) {
    return poll(&(struct pollfd){fileno(client.output), POLLIN, 0}, 1, 0) > 0;
}

double child_take_peak_bytes(child self) {
    char path[64], line[256];
    double kibibytes = 0;
    snprintf(path, sizeof path, "/proc/%d/status", self.process);
    FILE *facts = fopen(path, "r");
    while (facts && fgets(line, sizeof line, facts)) {
        if (strncmp(line, "VmHWM:", 6) == 0) kibibytes = strtod(line + 6, NULL);
    }
    if (facts) fclose(facts);
    snprintf(path, sizeof path, "/proc/%d/clear_refs", self.process);
    FILE *reset = fopen(path, "w");
    if (reset) fputs("5", reset), fclose(reset); /* see proc(5) */
    return 1024 * kibibytes;
}
