/* The real server, in this process and in the current folder. All that the test needs of the product's insides is
 * behind this header; the rest uses commands and terrane.h. */
#pragma once

#include "complaint.h"

#include <terrane.h>

typedef struct host host;

/* As `terrane-server SOURCE --guests edit` does. NULL on failure. */
host *host_start(const char *source, complaint *why);

/* Also disconnects everyone. */
void host_stop(host *self);

/* Person 0 has the key of the account that makes the worlds. The client has yet to be stepped until it is ready. */
enum { HOST_MAX_PEOPLE = 3 };
terrane_client *host_connect(host *self, int person, const char *name);

/* Lets a little simulated time pass, and polls every client. */
void host_step(host *self);

/* As --check, --backup and --restore do. */
bool host_check(const char *world_path, complaint *why);
bool host_back_up(const char *world_path, const char *copy_path, complaint *why);
bool host_restore(const char *world_path, const char *copy_path, complaint *why);
