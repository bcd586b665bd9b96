/* Lets one thread sleep until another has news for it, or until a socket has. */
#pragma once

typedef struct waker waker;

enum { WAKER_NO_SOCKET = -1 };

/* NULL if the process has no descriptors left. */
waker *waker_create(void);
void waker_destroy(waker *self);

/* Any thread; accepts NULL. A ring before the wait is not lost. */
void waker_ring(waker *self);

/* Returns on a ring, when `socket` is readable, on a signal, or after the timeout. */
void waker_wait(waker *self, int socket, int timeout_ms);
