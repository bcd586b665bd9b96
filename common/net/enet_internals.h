/* All that reaches into ENet's structs beyond their documented members, each with its reason. It is written against
 * 1.3.17 and 1.3.18. Not for other rooms. */
#pragma once

#include "base/buffer.h"

#include <enet/enet.h>

/* The transfer keeps its own pace and sends its own signs of life. ENet's throttle would drop its pieces in batches,
 * and a peer that asks for smaller datagrams would have them piled up as reliable fragments. */
void enet_internals_take_over(ENetPeer *peer);

/* A connect that its sender abandons would hold a slot for half a minute. When slots run short, one missed answer
 * is enough, so that connects from forged addresses must come by the thousand each second to keep others out. */
void enet_internals_sweep_half_open(ENetHost *host, enet_uint32 *swept_ms);

/* ENet walks all slots twice a call, and fills them from the front. So it is shown only those in use and a few more; a
 * connect that finds none free is asked again. Show it all before it connects, or is destroyed. */
void enet_internals_fit_slots(ENetHost *host, size_t slot_count);
void enet_internals_show_slots(ENetHost *host, size_t slot_count);

/* Appends an unsequenced packet to a datagram that begins at `start`, as ENet would write it. False if it does not fit.
 * ENet's own sending takes three allocations for a packet, and a walk over all slots and a system call for a datagram.
 */
bool enet_internals_frame(ENetPeer *to, bytes packet, size_t start, buffer *datagrams);
