/* An endless TCP download over a simulated link, to compete with.
 *
 * It has slow start and Reno (RFC 5681) with byte counting (RFC 3465) and a first window of ten (RFC 6928), or CUBIC
 * (RFC 9438) with HyStart++ (RFC 9406); recovery by SACK (RFC 6675), the timer of RFC 6298, and delayed acks. The
 * receiver's window has no limit. Segments carry no data, so sending a lost one again is the same as sending a new one,
 * and a second loss of it is found without the timer, as by RFC 8985. */
#pragma once

#include "simulator/link_simulator.h"

enum { TCP_SEGMENT_BYTES = 1448 }; /* in a packet of 1,500 */

typedef enum tcp_kind { TCP_CUBIC, TCP_RENO } tcp_kind;

typedef struct tcp_flow tcp_flow;

/* It runs from the server's side of `way` to the clients'. */
tcp_flow *tcp_flow_create(link_simulator *network, simulated_link *way, tcp_kind kind);
void tcp_flow_destroy(tcp_flow *self);

/* Both ends act. Call it each millisecond. */
void tcp_flow_step(tcp_flow *self, uint64_t now_ms);

uint64_t tcp_flow_arrived_bytes(const tcp_flow *self);
