/* Addresses as people write them. */
#pragma once

#include "base/bounds.h"
#include "base/status.h"

#include <stdint.h>

#define DEFAULT_ADDRESS "127.0.0.1:28512"

typedef struct udp_address {
    uint32_t host; /* in network order */
    uint16_t port;
    char text[32]; /* as digits */
} udp_address;

typedef struct address_name {
    char text[ADDRESS_MAX_BYTES + 1];
} address_name;

/* Takes HOST:PORT, HOST or :PORT, and gives HOST:PORT. What is left out is that of DEFAULT_ADDRESS. */
status udp_address_spell_out(const char *text, address_name *out, fault *why);

/* The same, and looks the host up, which may block. STATUS_INVALID means that the form is wrong. */
status udp_address_parse(const char *text, udp_address *out, fault *why);

udp_address udp_address_of(uint32_t host, uint16_t port);
bool udp_address_is_loopback(const udp_address *address);

/* Where others may reach a server that listens on `address`: for 0.0.0.0, the best of this machine's addresses. */
udp_address udp_address_for_others(const udp_address *address);
