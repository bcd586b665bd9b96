#include "base/waker.h"

#include "base/memory.h"

#include <assert.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct waker {
    int descriptor;
    atomic_bool is_rung; /* spares further rings their system call */
};

waker *waker_create(void) {
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (descriptor < 0) return NULL;
    waker *self = memory_alloc(1, sizeof *self);
    self->descriptor = descriptor;
    return self;
}

void waker_destroy(waker *self) {
    if (self) close(self->descriptor);
    free(self);
}

void waker_ring(waker *self) {
    if (self && !atomic_exchange(&self->is_rung, true)) eventfd_write(self->descriptor, 1);
}

void waker_wait(waker *self, const int *sockets, size_t count, int timeout_ms) {
    assert(count <= WAKER_MAX_SOCKETS);
    struct pollfd watched[1 + WAKER_MAX_SOCKETS] = {{.fd = self->descriptor, .events = POLLIN}};
    for (size_t i = 0; i < count; i++) watched[1 + i] = (struct pollfd){.fd = sockets[i], .events = POLLIN};
    eventfd_t rings;
    if (poll(watched, 1 + count, timeout_ms) <= 0 || !watched[0].revents) return;
    eventfd_read(self->descriptor, &rings);
    atomic_exchange(&self->is_rung, false);
}
