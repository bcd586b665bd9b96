/* A sequence of steps, as the lines that people would type:
 *
 *     bob: paint 7 8 2.2 Rock hardness=1   a command of terrane-ctl; ann is an admin, and bob and cat are editors
 *     file: set Hill.blend replace         an edit of the mission; also `new`, `rename`, `comment out` and `put back`
 *     operator: restart                    also `kill`, `check`, `backup`, `[kill and] restore` and `serve copy.mis`
 */
#pragma once

#include "scene.h"

typedef enum actor { ANN, BOB, CAT, OPERATOR, MISSION_FILE, ACTOR_COUNT, PEOPLE = OPERATOR } actor;

extern const char *const actor_names[ACTOR_COUNT];

enum { SCRIPT_MAX_LINES = 64, LINE_MAX_WORDS = 12 };

#define SOURCE_NAME "valley.mis"
#define COPY_NAME "copy.mis"

typedef struct script_line {
    char text[200];
} script_line;

typedef struct script {
    int count;
    script_line lines[SCRIPT_MAX_LINES];
} script;

/* A line taken apart. Words past the last are "". */
typedef struct step {
    actor who;
    const char *command; /* within the line */
    word words[LINE_MAX_WORDS];
    int count;
    word keys[LINE_MAX_WORDS], values[LINE_MAX_WORDS]; /* from KEY=VALUE; `set NAME.KEY VALUE` is read as that too */
    int option_count;
} step;

step step_read(const script_line *line);
double step_number(const step *self, int index);

/* "" if it is not given. */
const char *step_option(const step *self, const char *key);

/* Each line ends with a line feed. */
void script_read(const char *text, script *out);
