#include "installing.h"

#include <stdio.h>

__attribute__((format(printf, 2, 0))) static const char *run_line(bool should_succeed, const char *format,
                                                                  va_list arguments) {
    char line[4096];
    vsnprintf(line, sizeof line, format, arguments);
    /* What `make test` or the user has set for their own build is not meant for these. */
    const char *script = text_of("exec 2>&1; export LC_ALL=C; unset MAKEFLAGS MAKELEVEL DESTDIR LD_LIBRARY_PATH "
                                 "CMAKE_BUILD_TYPE CFLAGS; export CMAKE_GENERATOR=Ninja; %s",
                                 line);
    process *bash = process_start(WORDS("bash", "-eo", "pipefail", "-c", script), NULL);
    buffer all = {0};
    for (const char *each; (each = process_read_line(bash));) buffer_print(&all, "%s%s", all.size ? "\n" : "", each);
    const char *output = text_of("%s", buffer_text(&all));
    buffer_free(&all);
    int exit_status = process_finish(bash, 0);
    CHECK((exit_status == 0) == should_succeed, "`%s` ended with %d:\n%s", line, exit_status, output);
    return output;
}

const char *shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *output = run_line(true, format, arguments);
    va_end(arguments);
    return output;
}

const char *shell_failure(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *output = run_line(false, format, arguments);
    va_end(arguments);
    return output;
}

const char *install(const char *components) {
    /* By component, which also spares the install_manifest.txt of a real installation. */
    shell("for each in %s; do '" CMAKE "' --install '" BINARY_DIR "' --prefix \"$PWD/first\" --component $each; done",
          components);
    return shell("mv first moved; realpath moved");
}

served serve_installed(const char *prefix, const char *mission) {
    const char *program = text_of("%s/" BINDIR "/terrane-server", prefix);
    process *server = process_start(WORDS(program, "--listen", "127.0.0.1:0", mission), NULL);
    const char *line = process_read_line(server);
    CHECK(line && strrchr(line, ' '), "the server did not start: %s", process_errors(server));
    return (served){server, strrchr(line, ' ') + 1};
}

void expect_game_to_run(const char *command) {
    served running = serve_mission("new Terrain(Ground) { baseHeight = 37.5; };");
    assert_string_equal(shell("%s %s", command, running.address), "37.50");
    stop_serving(running);
}
