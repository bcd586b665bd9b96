/* What people do to test.mis and its world, around the real programs. */
#pragma once

#include "support/programs.h"

/* A server with one client. */
typedef struct work {
    served host;
    process *client;
} work;

/* Writes the objects into test.mis, inside a mission group. */
void save_mission(const char *objects);

/* Serves SOURCE from the world of that name, making it if need be. */
work work_begin(const char *source, const char *world_path);
void work_end(work self);

/* Each must succeed. */
void work_do(work self, const char *const *commands);
#define WORK(self, ...) work_do(self, WORDS(__VA_ARGS__))

/* Returns whether that changed the world. */
bool work_reload(work self);

/* Of a world that is not being served. */
void copy_world(const char *from, const char *to);

/* The first place only. */
void edit_text_file(const char *path, const char *before, const char *after);
