/* Two transports that hand packets straight to each other, since making ENet's hosts would take most of a run. */
#pragma once

#include "net/transport.h"

/* The client's end starts connecting at once. Both read the clock on every call; destroy both. */
void to_client_wire_create(const uint64_t *now_ms, transport **server, transport **client);
