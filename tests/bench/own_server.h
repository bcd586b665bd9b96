/* A terrane-server, from beside this program, that serves a new demo world on loopback and lets guests edit. */
#pragma once

#include "net/udp_transport.h"

#include <sys/types.h>

typedef struct own_server {
    pid_t process; /* 0 for none */
    udp_address address;
} own_server;

/* Its files go into the current folder. Stop it also after a failure. */
status own_server_start(own_server *out, fault *why);

/* The same with a SOURCE in place of the demo. */
status own_server_start_on(const char *source, own_server *out, fault *why);

/* The same with that much --memory. */
status own_server_start_small(const char *source, const char *megabytes, own_server *out, fault *why);

/* The processor time that it has used so far. */
double own_server_seconds(const own_server *self);

/* Returns its peak resident size in bytes. */
double own_server_stop(own_server *self);
