/* Looks at each datagram before ENet does, and keeps from it the commands that Terrane has no use for.
 *
 * ENet keeps fragments, and packets that wait for an earlier one, at a cost that its own limits do not count: a
 * fragment of one byte may take 128 KiB, and an empty packet counts as nothing. */
#pragma once

#include "net/transport.h"

enum { DATAGRAM_MAX_BYTES = TRANSPORT_MAX_PACKET_BYTES + 28 }; /* ENet would cut a larger packet up */

/* The datagram may be hostile. Where it tries to set this side's throttle or bandwidth, that is blanked out. */
bool datagram_filter_admits(uint8_t *datagram, size_t size);
