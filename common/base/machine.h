/* Facts about the machine that a program runs on. */
#pragma once

#include <stdint.h>

/* In network order: a public address if it has one, else its first on a private network, else loopback. */
uint32_t machine_ipv4_address(void);
