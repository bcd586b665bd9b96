#include "net/connection_limit.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/shared.h"
#include "net/allowance.h"

enum { SWEEP_INTERVAL_MS = 1000 };

typedef struct address_record {
    uint32_t host;
    size_t clients;
    allowance handshakes;
} address_record;

/* An address is forgotten when it has no connection and its allowance is whole again. */
static void sweep(connection_limit *self, uint64_t now_ms) {
    map kept = {.salt = self->addresses.salt};
    size_t cursor = 0;
    for (address_record *each; (each = map_next(&self->addresses, &cursor));) {
        if (each->clients || each->handshakes.full_at_ms > (double)now_ms)
            map_put(&kept, each->host, each);
        else
            free(each);
    }
    map_free(&self->addresses, NULL);
    self->addresses = kept;
    self->swept_ms = now_ms;
}

static transport_refusal admit(connection_limit *self, uint32_t host, uint64_t now_ms) {
    if (now_ms >= self->swept_ms + SWEEP_INTERVAL_MS) sweep(self, now_ms);
    if (self->clients >= self->max_clients) return REFUSAL_FULL;
    address_record *record = map_get(&self->addresses, host);
    if (!record) {
        record = memory_alloc(1, sizeof *record);
        record->host = host;
        map_put(&self->addresses, host, record);
    }
    if (record->clients >= self->max_per_address) return REFUSAL_CROWDED_ADDRESS;
    double scale = (double)(self->max_per_address > ADDRESS_MAX_CLIENTS ? self->max_per_address : ADDRESS_MAX_CLIENTS);
    if (!allowance_take(&record->handshakes, (allowance_terms){2 * scale, scale / ADDRESS_RENEWAL_S}, now_ms))
        return REFUSAL_TOO_OFTEN;
    record->clients++;
    self->clients++;
    return REFUSAL_NONE;
}

transport_refusal connection_limit_admit(connection_limit *self, uint32_t host, uint64_t now_ms) {
    mutex_lock(self->lock);
    transport_refusal refusal = admit(self, host, now_ms);
    mutex_unlock(self->lock);
    return refusal;
}

void connection_limit_leave(connection_limit *self, uint32_t host) {
    mutex_lock(self->lock);
    ((address_record *)map_get(&self->addresses, host))->clients--;
    self->clients--;
    mutex_unlock(self->lock);
}

connection_limit *connection_limit_create(void) {
    connection_limit *self = shared_create(NULL, sizeof *self);
    self->lock = mutex_create();
    return self;
}

void connection_limit_release(connection_limit *self) {
    if (self && shared_has_one_owner(self)) {
        map_free(&self->addresses, free);
        mutex_destroy(self->lock);
    }
    shared_release(self);
}
