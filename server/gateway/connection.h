/* One client's connection, as the serving thread holds it. What is sent here is sealed and paced by the connection's
 * gateway, on that gateway's thread. */
#pragma once

#include "net/identity.h"
#include "net/message.h"

typedef struct connection connection;

/* Events name the owner from now on. */
void connection_set_owner(connection *self, void *owner);

/* Until this call the peer is a stranger, who has little time and may send little. */
void connection_admit(connection *self);

/* Gives the handle up. With STATUS_OK the peer has said goodbye, and with STATUS_NETWORK it may come back. */
void connection_close(connection *self, status code, const char *reason);

/* As the session's calls of these names. What the peer has acknowledged is known a moment late. */
void connection_send(connection *self, const message *sent);
void connection_send_unhurried(connection *self, const message *sent);
size_t connection_backlog_bytes(const connection *self, lane_id id);

/* Of the bulk lane. After false, the serving thread is woken when there is room. */
bool connection_has_room(connection *self);

/* How many bulk messages have been sent. */
uint64_t connection_bulk_count(const connection *self);

/* About what it holds, both ways. */
size_t connection_memory_bytes(const connection *self);

const public_key *connection_key(const connection *self);
const char *connection_address(const connection *self);
