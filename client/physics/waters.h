/* Where the mission's seas and lakes lie. */
#pragma once

#include <terrane.h>

/* Starts as {0}. */
typedef struct waters {
    struct pool *items;
    size_t count, capacity;
    uint64_t revision;
} waters;

void waters_free(waters *self);

/* Reads the objects again if they have changed. */
void waters_update(waters *self, const terrane_client *client);

/* The highest surface over or under a place; -INFINITY where there is none. */
double waters_surface(const waters *self, double x, double y);
