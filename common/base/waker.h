/* Lets one thread sleep until another has news for it, or until a socket has. */
#pragma once

#include <stddef.h>

typedef struct waker waker;

enum { WAKER_MAX_SOCKETS = 64 };

/* NULL if the process has no descriptors left. */
waker *waker_create(void);
void waker_destroy(waker *self);

/* Any thread; accepts NULL. A ring before the wait is not lost. */
void waker_ring(waker *self);

/* Returns on a ring, when one of the sockets is readable, on a signal, or after the timeout. */
void waker_wait(waker *self, const int *sockets, size_t count, int timeout_ms);
