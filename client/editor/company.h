/* Other people: drawn in the world, listed in a window, and heard. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct company {
    uint64_t heard; /* the number of the last line of chat */
    terrane_request request;
    double asked_s;
    struct {
        terrane_person *items;
        size_t count, capacity;
    } everyone;
    char saying[sizeof(((terrane_chat *)0)->text)];
    bool keeps_typing;
} company;

void company_free(company *self);

/* The same for a name on every screen. */
uint32_t company_color(const char *name);

void company_listen(company *self, workbench *bench);
void company_draw(const workbench *bench);
void company_show(company *self, workbench *bench);
