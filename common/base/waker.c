#include "base/waker.h"

#include "base/memory.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct waker {
    int descriptor;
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
    if (self) eventfd_write(self->descriptor, 1);
}

void waker_wait(waker *self, int socket, int timeout_ms) {
    struct pollfd watched[] = {{.fd = self->descriptor, .events = POLLIN}, {.fd = socket, .events = POLLIN}};
    eventfd_t rings;
    if (poll(watched, COUNT_OF(watched), timeout_ms) > 0 && watched[0].revents) eventfd_read(self->descriptor, &rings);
}
