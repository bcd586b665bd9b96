/* The part of udp_transport.h that opens a server's listeners, and sets their limits. */
#include "net/udp_internal.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/socket.h"

#include <enet/enet.h>
#include <errno.h>
#include <string.h>

/* A `count` of 0 gives one, which uses none but ENet's socket calls. */
status udp_transport_listen_many(udp_address *address, size_t count, transport **out, fault *why) {
    uint16_t port = address->port;
    connection_limit *limit = connection_limit_create();
    limit->max_clients = SERVER_MAX_CONNECTIONS;
    limit->max_per_address = udp_address_is_loopback(address) ? SERVER_MAX_CONNECTIONS : ADDRESS_MAX_CLIENTS;
    status result = STATUS_OK;
    for (size_t i = 0; i < MAX(count, 1) && result == STATUS_OK; i++) {
        udp_base *opened = address->host == ENET_HOST_ANY ? wildcard_listener_create(&port, limit, i == 0)
                           : i == 0 ? udp_transport_listen_first(address->host, &port, limit, count)
                                    : udp_transport_listen_beside(address->host, port, limit);
        out[i] = opened ? &opened->methods : NULL;
        if (opened) continue;
        result = FAIL(why, STATUS_NETWORK, "cannot listen on %s: %s", address->text,
                      errno == EADDRINUSE ? "the port is in use; stop what uses it, or pick another with --listen"
                                          : strerror(errno));
        for (size_t earlier = 0; earlier < i; earlier++) out[earlier]->destroy(out[earlier]);
    }
    connection_limit_release(limit);
    if (result == STATUS_OK) *address = udp_address_of(address->host, port);
    return result;
}

status udp_transport_listen(udp_address *address, transport **out, fault *why) {
    return udp_transport_listen_many(address, 0, out, why);
}

void udp_transport_limit_addresses(transport *listener, size_t max_per_address) {
    ((udp_base *)listener)->limit->max_per_address = max_per_address;
}

status udp_transport_check_buffers(const transport *listener, size_t wanted_bytes, fault *why) {
    socket_buffers granted = socket_get_buffers(((const udp_base *)listener)->socket);
    if (MIN(granted.receive_bytes, granted.send_bytes) >= wanted_bytes) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "the kernel caps the socket's buffers at %zu KiB in and %zu KiB out, so a crowd may lose datagrams; "
                "to lift that, run `sysctl -w net.core.rmem_max=%zu net.core.wmem_max=%zu` and start again",
                granted.receive_bytes / 1024, granted.send_bytes / 1024, wanted_bytes, wanted_bytes);
}
