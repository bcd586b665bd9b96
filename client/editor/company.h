/* Other people, as they are drawn in the world and heard; and news of one's own role. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct company {
    uint64_t heard; /* the number of the last line of chat */
    char role[16];
} company;

/* The same for a name on every screen. */
uint32_t company_color(const char *name);

void company_listen(company *self, workbench *bench);
void company_draw(const workbench *bench);
