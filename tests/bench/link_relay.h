/* A slow link in real time, for programs that cannot be put on the simulator: a thread that passes datagrams between
 * one client and a server on loopback. */
#pragma once

#include "simulator/link_simulator.h"

typedef struct link_relay link_relay;

/* Of the conditions, it heeds the delay, the rate and the loss. Its queue holds 50 ms. NULL if it gets no socket. */
link_relay *link_relay_start(uint16_t server_port, link_conditions conditions);
uint16_t link_relay_port(const link_relay *self);
void link_relay_stop(link_relay *self);
