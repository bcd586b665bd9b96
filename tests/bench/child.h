/* The real terrane-server and terrane-ctl, of this build or of a baseline. A NULL folder stands for this build. */
#pragma once

#include "base/status.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct child {
    pid_t process;
    FILE *input, *output;
} child;

typedef struct child_answer {
    char text[4096];
} child_answer;

/* With a new world, on loopback. `source` is NULL for the demo. */
status child_start_server(const char *folder, const char *source, child *out, uint16_t *port, fault *why);

/* Without a `person`, it is "owner", whose key the server takes for its admin. */
child child_start_client(const char *folder, uint16_t port, const char *person);
void child_stop(child self);

/* Hearing fails unless the command has succeeded. `out` may be NULL. */
void child_tell(child client, const char *command);
status child_hear(child client, child_answer *out, fault *why);
status child_ask(child client, const char *command, child_answer *out, fault *why);
bool child_has_answer(child client);

double child_processor_seconds(child self);

/* The most that was resident since the last call, or since its start. */
double child_take_peak_bytes(child self);
