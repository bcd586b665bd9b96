/* The real programs, on loopback. */
#pragma once

#include "support/process.h"

#include <jansson.h>

typedef struct served {
    process *server;
    const char *address;
} served;

/* On a free port. `words` may be NULL. */
served serve(const char *const *words);

/* Writes the objects into test.mis, inside a mission group, and serves that. */
served serve_mission(const char *objects);
served serve_mission_with(const char *objects, const char *const *options);

/* With SIGTERM, which must end it cleanly. */
void stop_serving(served running);

/* Clients that take commands on standard input, keep going after a failure where they can, and answer in JSON. */
process *start_ctl(served running, const char *const *more);
process *start_headless(served running, const char *size);

/* The answer, valid until the next one. `ask` requires success; `ask_error` requires failure, and gives the message. */
json_t *ask(process *client, const char *format, ...) PRINTF_LIKE(2);
const char *ask_error(process *client, const char *command);

double number_in(const json_t *answer, const char *field);
double ask_height(process *client, double x, double y);
const char *ask_field(process *client, const char *reference);

/* Requires the exit status, and exactly one line on standard error that is not a log line. Returns that line. */
const char *expect_failure(int exit_status, const char *const *words);

/* A terrane-ctl with a name and a key of its own. */
process *start_person(served running, const char *name);

/* The whole answer, as JSON text. */
const char *answer_text(const json_t *answer);

/* From 0 to 1. */
double ask_material_share(process *client, double x, double y, const char *name);
