/* Keeps a world up with its source: once at the start, and whenever the server asks. */
#pragma once

#include "history/world.h"
#include "startup/world_source.h"

typedef struct source_watch source_watch;

/* The source's paths and the store must outlive it. */
source_watch *source_watch_create(world_source source, store *file);
void source_watch_destroy(source_watch *self);

/* Before the world is served: applies what has changed since the source was last read. If that fails, the log says why
 * and the world stays as it is. */
void source_watch_catch_up(source_watch *self, world *target);

/* True if a file differs from when it was last read, and has held still since the call before. So an editor that
 * saves in several steps is not caught halfway. Any thread. */
bool source_watch_has_news(source_watch *self);

/* The server's source_reader, with the watch as its context. Any thread. */
status source_watch_read(void *watch, struct source_draft *out, fault *why);
