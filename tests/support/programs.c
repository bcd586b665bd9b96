#include "support/programs.h"

#include <signal.h>
#include <stdio.h>

static served await_listening(process *server) {
    static const char ready[] = "listening on 127.0.0.1:";
    const char *line = process_read_line(server);
    CHECK(line && strncmp(line, ready, strlen(ready)) == 0, "the server did not start: %s", process_errors(server));
    return (served){server, line + strlen("listening on ")};
}

served serve(const char *const *words) {
    return await_listening(process_start(WORDS("terrane-server", "--listen", "127.0.0.1:0"), words));
}

served serve_mission_with(const char *objects, const char *const *options) {
    write_text_file("test.mis", text_of("new SimGroup(MissionGroup) {\n%s\n};\n", objects));
    return await_listening(process_start(WORDS("terrane-server", "--listen", "127.0.0.1:0", "test.mis"), options));
}

served serve_mission(const char *objects) {
    return serve_mission_with(objects, NULL);
}

void stop_serving(served running) {
    CHECK(process_finish(running.server, SIGTERM) == 0, "the server failed: %s", process_errors(running.server));
}

process *start_ctl(served running, const char *const *more) {
    return process_start(WORDS("terrane-ctl", "--server", running.address, "--json", "--keep-going"), more);
}

process *start_headless(served running, const char *size) {
    return process_start(WORDS("terrane-client", running.address, "--headless", "--json", "--size", size), NULL);
}

static json_t *exchange(process *client, const char *command, bool should_succeed) {
    static json_t *answer;
    process_write_line(client, command);
    const char *line = process_read_line(client);
    CHECK(line, "no answer to `%s`: %s", command, process_errors(client));
    json_decref(answer);
    answer = json_loads(line, 0, NULL);
    json_t *ok = json_object_get(answer, "ok");
    CHECK(json_is_boolean(ok) && json_is_true(ok) == should_succeed, "`%s` gave %s", command, line);
    return answer;
}

json_t *ask(process *client, const char *format, ...) {
    char command[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    return exchange(client, command, true);
}

const char *ask_error(process *client, const char *command) {
    return json_string_value(json_object_get(exchange(client, command, false), "error"));
}

double number_in(const json_t *answer, const char *field) {
    CHECK(json_is_number(json_object_get(answer, field)), "the answer has no number named %s", field);
    return json_number_value(json_object_get(answer, field));
}

double ask_height(process *client, double x, double y) {
    return number_in(ask(client, "height %.17g %.17g", x, y), "height");
}

const char *ask_field(process *client, const char *reference) {
    return text_of("%s", json_string_value(json_object_get(ask(client, "get %s", reference), "value")));
}

const char *expect_failure(int exit_status, const char *const *words) {
    process *failing = process_start(words, NULL);
    int actual = process_finish(failing, 0);
    const char *errors = process_errors(failing), *message = errors;
    CHECK(actual == exit_status, "%s ended with %d, not %d: %s", words[0], actual, exit_status, errors);
    while (strncmp(message, "20", 2) == 0 && strchr(message, '\n')) message = strchr(message, '\n') + 1;
    CHECK(strncmp(message, words[0], strlen(words[0])) == 0 && strchr(message, '\n') == message + strlen(message) - 1,
          "expected one message, but got: %s", errors);
    return message;
}

process *start_person(served running, const char *name) {
    return start_ctl(running, WORDS("--name", name, "--identity", name));
}

const char *answer_text(const json_t *answer) {
    char *dumped = json_dumps(answer, 0);
    const char *text = text_of("%s", dumped);
    free(dumped);
    return text;
}

double ask_material_share(process *client, double x, double y, const char *name) {
    const json_t *listed = json_object_get(ask(client, "material %.17g %.17g", x, y), "materials");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *each = json_array_get(listed, i);
        if (strcmp(json_string_value(json_object_get(each, "name")), name) == 0) return number_in(each, "weight");
    }
    return 0;
}
