#include "simulator/link_simulator.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/udp_transport.h"

#include <assert.h>
#include <dlfcn.h>
#include <enet/enet.h>
#include <math.h>
#include <string.h>

enum { HEADER_BYTES = 28, FULL_DATAGRAM_BYTES = 1228, DEFAULT_QUEUE_MS = 50, MIN_QUEUE_DATAGRAMS = 4 };
enum { ENET_EPOCH_MS = 1000 }; /* to ENet, a time of 0 means never */

typedef struct datagram {
    list_node node;
    double arrival_ms;
    uint16_t from_port;
    size_t size;
    uint8_t content[];
} datagram;

typedef struct direction {
    double busy_until_ms, last_arrival_ms;
    double burst_start_ms, burst_end_ms; /* of the next one, or the one under way */
} direction;

typedef struct link_state {
    simulated_link shown;
    direction to_server, to_clients;
} link_state;

/* Its number is both its socket and its port. */
typedef struct endpoint {
    link_state *way;
    list arriving;
} endpoint;

struct link_simulator {
    const uint64_t *now_ms;
    uint64_t random_state;
    uint32_t waited_ms; /* by a host that is closing, which alone sees that time pass */
    link_state *next_way;
    struct {
        link_state **items;
        size_t count, capacity;
    } links;
    struct {
        endpoint **items;
        size_t count, capacity;
    } endpoints;
};

static link_simulator *active;

static ENetSocket add_endpoint(link_simulator *self, link_state *way) {
    endpoint *added = memory_alloc(1, sizeof *added);
    added->way = way;
    ARRAY_PUSH(&self->endpoints, added);
    return (ENetSocket)self->endpoints.count - 1;
}

link_simulator *link_simulator_create(const uint64_t *now_ms, uint64_t seed) {
    if (active) link_simulator_destroy(active); /* left by a test that failed */
    link_simulator *self = active = memory_alloc(1, sizeof *self);
    self->now_ms = now_ms;
    self->random_state = seed;
    while (add_endpoint(self, NULL) < SIMULATED_SERVER_PORT) continue;
    return self;
}

static void discard_until(endpoint *self, double time_ms) {
    for (const datagram *first; (first = list_first(&self->arriving)) && first->arrival_ms <= time_ms;) {
        free(list_take(&self->arriving));
    }
}

void link_simulator_destroy(link_simulator *self) {
    for (size_t i = 0; i < self->endpoints.count; i++) {
        discard_until(self->endpoints.items[i], (double)UINT64_MAX);
        free(self->endpoints.items[i]);
    }
    for (size_t i = 0; i < self->links.count; i++) free(self->links.items[i]);
    free(self->endpoints.items);
    free(self->links.items);
    free(self);
    active = NULL;
}

simulated_link *link_simulator_add_link(link_simulator *self, link_conditions conditions) {
    link_state *added = memory_alloc(1, sizeof *added);
    added->shown.conditions = conditions;
    ARRAY_PUSH(&self->links, added);
    return &added->shown;
}

void link_simulator_place_next_host(link_simulator *self, simulated_link *way) {
    self->next_way = (link_state *)way;
}

static uint64_t simulated_now_us(const transport *unused) {
    (void)unused;
    return *active->now_ms * 1000;
}

static transport *open_transport(link_simulator *self, simulated_link *way) {
    link_simulator_place_next_host(self, way);
    udp_address address = {.host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK), .port = SIMULATED_SERVER_PORT};
    transport *opened;
    fault why;
    status result =
        way ? udp_transport_connect(&address, &opened, &why) : udp_transport_listen(&address, &opened, &why);
    if (result != STATUS_OK) abort();
    opened->now_us = simulated_now_us;
    opened->wait = NULL;
    return opened;
}

transport *link_simulator_listen(link_simulator *self) {
    return open_transport(self, NULL);
}

transport *link_simulator_connect(link_simulator *self, simulated_link *way) {
    return open_transport(self, way);
}

/* From 0 up to 1, by the top bits of Knuth's MMIX generator. */
static double random_share(link_simulator *self) {
    self->random_state = self->random_state * 6364136223846793005u + 1442695040888963407u;
    return scramble((uint32_t)(self->random_state >> 32)) / 4294967296.0;
}

/* False if the queue is full. Otherwise `busy_until_ms` is when the datagram has passed. */
static bool pass_bottleneck(const link_conditions *is, direction *heading, link_counters *counters, double now_ms,
                            size_t size) {
    double ms_per_byte = is->mbit_per_s > 0 ? 0.008 / is->mbit_per_s : 0;
    double wait_ms = MAX(0, heading->busy_until_ms - now_ms), limit_ms = is->queue_ms;
    if (limit_ms == 0) limit_ms = MAX(DEFAULT_QUEUE_MS, MIN_QUEUE_DATAGRAMS * FULL_DATAGRAM_BYTES * ms_per_byte);
    if (wait_ms > limit_ms) {
        counters->overflowed++;
        return false;
    }
    counters->queued_ms += wait_ms;
    heading->busy_until_ms = now_ms + wait_ms + (double)size * ms_per_byte;
    return true;
}

static double random_duration_ms(link_simulator *self, double mean_ms) {
    return -mean_ms * log(1 - random_share(self));
}

/* Bursts follow Gilbert's model, in time: a good and a bad state, each lasting a random while. */
static bool is_lost(link_simulator *self, const link_conditions *is, direction *heading) {
    if (is->burst_loss <= 0 || is->burst_ms <= 0) heading->burst_end_ms = heading->busy_until_ms;
    while (heading->burst_end_ms < heading->busy_until_ms) {
        heading->burst_start_ms =
            heading->burst_end_ms + random_duration_ms(self, is->burst_ms * (1 - is->burst_loss) / is->burst_loss);
        heading->burst_end_ms = heading->burst_start_ms + random_duration_ms(self, is->burst_ms);
    }
    bool in_burst = heading->burst_start_ms <= heading->busy_until_ms && heading->busy_until_ms < heading->burst_end_ms;
    return in_burst || random_share(self) < is->loss;
}

static void deliver(endpoint *to, uint16_t from_port, bytes content, double arrival_ms) {
    datagram *added = memory_alloc(1, sizeof *added + content.size);
    added->arrival_ms = arrival_ms;
    added->from_port = from_port;
    added->size = content.size;
    memcpy(added->content, content.data, content.size);
    list_node *before = NULL;
    for (list_node *node = to->arriving.last; node && ((datagram *)node->item)->arrival_ms > arrival_ms;) {
        before = node;
        node = node->previous;
    }
    list_insert(&to->arriving, before, &added->node, added);
}

double link_simulator_cross(link_simulator *self, simulated_link *way, bool to_server, size_t size) {
    const link_conditions *is = &way->conditions;
    direction *heading = to_server ? &((link_state *)way)->to_server : &((link_state *)way)->to_clients;
    link_counters *counters = to_server ? &way->to_server : &way->to_clients;
    counters->datagrams++;
    counters->bytes += size;
    if (is->is_down || !pass_bottleneck(is, heading, counters, (double)*self->now_ms, size)) return INFINITY;
    if (is_lost(self, is, heading)) return INFINITY;
    double arrival_ms = heading->busy_until_ms + is->delay_ms + is->jitter_ms * random_share(self);
    return heading->last_arrival_ms = MAX(arrival_ms, heading->last_arrival_ms);
}

static void carry(link_simulator *self, uint16_t from_port, uint16_t to_port, bytes content) {
    bool to_server = to_port == SIMULATED_SERVER_PORT;
    simulated_link *way = &self->endpoints.items[to_server ? from_port : to_port]->way->shown;
    const link_conditions *is = &way->conditions;
    size_t size = content.size + HEADER_BYTES;
    double arrival_ms = link_simulator_cross(self, way, to_server, size);
    if (isinf(arrival_ms)) return;
    if (2 * size > FULL_DATAGRAM_BYTES) arrival_ms += is->large_delay_ms;
    if (random_share(self) < is->reordering) arrival_ms += is->reorder_ms * random_share(self);
    endpoint *to = self->endpoints.items[to_port];
    deliver(to, from_port, content, arrival_ms);
    if (random_share(self) < is->duplication) deliver(to, from_port, content, arrival_ms + random_share(self));
}

/* What follows stands in front of libenet's functions of the same names, which the library itself calls through the
 * dynamic linker. Without a simulator each passes the call on. */
#pragma GCC visibility push(default)

#define UNLESS_SIMULATING(name, ...)                                                                                   \
    static _Thread_local __typeof__(name) *real;                                                                       \
    if (!real) *(void **)&real = dlsym(RTLD_NEXT, #name);                                                              \
    if (!active) return real(__VA_ARGS__)

enet_uint32 enet_time_get(void) {
    UNLESS_SIMULATING(enet_time_get, );
    return (enet_uint32)*active->now_ms + active->waited_ms + ENET_EPOCH_MS;
}

ENetSocket enet_socket_create(ENetSocketType type) {
    UNLESS_SIMULATING(enet_socket_create, type);
    if (active->next_way) return add_endpoint(active, active->next_way);
    discard_until(active->endpoints.items[SIMULATED_SERVER_PORT], (double)*active->now_ms);
    return SIMULATED_SERVER_PORT;
}

void enet_socket_destroy(ENetSocket socket) {
    UNLESS_SIMULATING(enet_socket_destroy, socket);
    active->waited_ms = 0;
}

int enet_socket_bind(ENetSocket socket, const ENetAddress *address) {
    UNLESS_SIMULATING(enet_socket_bind, socket, address);
    return 0;
}

int enet_socket_get_address(ENetSocket socket, ENetAddress *address) {
    UNLESS_SIMULATING(enet_socket_get_address, socket, address);
    *address = (ENetAddress){ENET_HOST_TO_NET_32(INADDR_LOOPBACK), (enet_uint16)socket};
    return 0;
}

int enet_socket_set_option(ENetSocket socket, ENetSocketOption option, int value) {
    UNLESS_SIMULATING(enet_socket_set_option, socket, option, value);
    return 0;
}

int enet_socket_wait(ENetSocket socket, enet_uint32 *condition, enet_uint32 timeout) {
    UNLESS_SIMULATING(enet_socket_wait, socket, condition, timeout);
    active->waited_ms += timeout;
    *condition = ENET_SOCKET_WAIT_NONE;
    return 0;
}

int enet_socket_send(ENetSocket socket, const ENetAddress *address, const ENetBuffer *parts, size_t part_count) {
    UNLESS_SIMULATING(enet_socket_send, socket, address, parts, part_count);
    uint8_t content[ENET_PROTOCOL_MAXIMUM_MTU];
    size_t size = 0;
    for (size_t i = 0; i < part_count; size += parts[i++].dataLength) {
        if (parts[i].dataLength) memcpy(content + size, parts[i].data, parts[i].dataLength);
    }
    carry(active, (uint16_t)socket, address->port, (bytes){content, size});
    return (int)size;
}

int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *parts, size_t part_count) {
    UNLESS_SIMULATING(enet_socket_receive, socket, address, parts, part_count);
    list *arriving = &active->endpoints.items[socket]->arriving;
    datagram *first = list_first(arriving);
    if (!first || first->arrival_ms > (double)*active->now_ms) return 0;
    assert(first->size <= parts->dataLength);
    memcpy(parts->data, first->content, first->size);
    *address = (ENetAddress){ENET_HOST_TO_NET_32(INADDR_LOOPBACK), first->from_port};
    int size = (int)first->size;
    free(list_take(arriving));
    return size;
}

#pragma GCC visibility pop
