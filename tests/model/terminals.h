/* One run of a server, and three people at their terrane-ctl. Ann also keeps the ground in sight all along. */
#pragma once

#include "model.h"

typedef struct terminals terminals;

/* NULL on failure. */
terminals *terminals_start(const char *source, complaint *why);
void terminals_stop(terminals *self);

/* People connect when they first type. False if no answer comes; a refusal is an answer, and its text goes to `why`. */
bool terminals_type(terminals *self, actor who, const char *command, outcome *out, complaint *why);

/* After every edit that has been confirmed. */
bool terminals_look(terminals *self, sight *out, complaint *why);
