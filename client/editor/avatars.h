/* Other people, as they are drawn in the world and heard; and news of one's own role. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct avatars {
    uint64_t heard; /* the number of the last line of chat */
    char role[16];
} avatars;

/* The same for a name on every screen. */
uint32_t avatars_color(const char *name);

void avatars_listen(avatars *self, workbench *bench);
void avatars_draw(const workbench *bench);
