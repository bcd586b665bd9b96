#include "link_relay.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/thread.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#define QUEUE_S 0.05
enum { MAX_UNDER_WAY = 8192, MAX_DATAGRAM_BYTES = 1500, HEADER_BYTES = 28, SOCKET_BYTES = 1 << 22 };
enum { TO_SERVER, TO_CLIENT };

typedef struct datagram {
    double due_s;
    ssize_t size;
    uint8_t data[MAX_DATAGRAM_BYTES];
} datagram;

typedef struct way {
    int entrance;
    struct sockaddr_in target;
    double free_s; /* when the bottleneck will have sent what it has */
    datagram ring[MAX_UNDER_WAY];
    size_t first, end;
} way;

struct link_relay {
    link_conditions conditions;
    way ways[2];
    uint32_t draws;
    atomic_bool is_stopping;
    thread *runner;
};

static void take_in(link_relay *self, way *along, double now_s) {
    for (;;) {
        datagram next;
        struct sockaddr_in sender;
        next.size = recvfrom(along->entrance, next.data, sizeof next.data, MSG_DONTWAIT, (struct sockaddr *)&sender,
                             &(socklen_t){sizeof sender});
        if (next.size < 0) return;
        if (along == &self->ways[TO_SERVER]) self->ways[TO_CLIENT].target = sender;
        if (along->free_s > now_s + QUEUE_S || along->end - along->first == MAX_UNDER_WAY) continue;
        along->free_s =
            MAX(along->free_s, now_s) + 8e-6 * (double)(next.size + HEADER_BYTES) / self->conditions.mbit_per_s;
        next.due_s = along->free_s + self->conditions.delay_ms / 1000;
        if (scramble(++self->draws) >= self->conditions.loss * UINT32_MAX)
            along->ring[along->end++ % MAX_UNDER_WAY] = next;
    }
}

static void run(void *context) {
    link_relay *self = context;
    while (!self->is_stopping) {
        poll((struct pollfd[]){{self->ways[0].entrance, POLLIN, 0}, {self->ways[1].entrance, POLLIN, 0}}, 2, 1);
        double now_s = clock_seconds();
        for (int i = 0; i < 2; i++) {
            way *along = &self->ways[i];
            take_in(self, along, now_s);
            for (const datagram *next;
                 along->first < along->end && (next = &along->ring[along->first % MAX_UNDER_WAY])->due_s <= now_s;
                 along->first++)
                sendto(self->ways[!i].entrance, next->data, (size_t)next->size, 0, (struct sockaddr *)&along->target,
                       sizeof along->target);
        }
    }
}

static struct sockaddr_in on_loopback(uint16_t port) {
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

link_relay *link_relay_start(uint16_t server_port, link_conditions conditions) {
    link_relay *self = memory_alloc(1, sizeof *self);
    self->conditions = conditions;
    self->ways[TO_SERVER].target = on_loopback(server_port);
    bool is_bound = true;
    for (int i = 0; i < 2; i++) {
        struct sockaddr_in own = on_loopback(0);
        int entrance = self->ways[i].entrance = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        is_bound &= entrance >= 0 && bind(entrance, (struct sockaddr *)&own, sizeof own) == 0 &&
                    setsockopt(entrance, SOL_SOCKET, SO_RCVBUF, &(int){SOCKET_BYTES}, sizeof(int)) == 0;
    }
    if (is_bound) return self->runner = thread_start(run, self), self;
    link_relay_stop(self);
    return NULL;
}

uint16_t link_relay_port(const link_relay *self) {
    struct sockaddr_in own = {0};
    getsockname(self->ways[TO_SERVER].entrance, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    return ntohs(own.sin_port);
}

void link_relay_stop(link_relay *self) {
    if (!self) return;
    self->is_stopping = true;
    if (self->runner) thread_join(self->runner);
    for (int i = 0; i < 2; i++) close(self->ways[i].entrance);
    free(self);
}
