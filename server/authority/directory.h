/* Who may be here and do what: admission, invitations, roles, sanctions and protected areas. Each change is saved
 * before it counts, so a call may wait for the disk. One thread at a time. */
#pragma once

#include "authority/protection.h"
#include "authority/query.h"

typedef struct directory directory;

/* All that it points to must outlive the directory. */
typedef struct directory_desc {
    store *file;
    protection *areas;
    public_key server_key;
    role guest_role;
    size_t max_clients;  /* but for admins */
    const char *address; /* optional; where invitations lead, unless an admin has reached the server by another way */
    bool address_is_public; /* then even so */
    bool threaded;          /* names are saved in the background */
    uint64_t salt;
} directory_desc;

/* Destroy it after a failure too. */
status directory_load(const directory_desc *desc, directory **out, fault *why);
void directory_destroy(directory *self);

/* Beside the requests about people, these are HELLO, a GOODBYE for each hello that succeeded, ROLLBACK, which only gets
 * its subject, and SYNC, which only passes the time in. */
bool directory_answers(message_type type);
void directory_answer(directory *self, query *asked);
