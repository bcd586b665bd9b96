/* A server that shakes hands like the real one, and then says whatever a test wants. */
#pragma once

#include "mission/mission.h"
#include "net/session.h"

typedef struct mock_server mock_server;

/* Starts as {0} with `network`, `key` and `hear` set. It talks to the client that connected last. */
struct mock_server {
    transport *network; /* owned */
    identity key;
    void (*hear)(mock_server *self, const message *received);
    void *context;
    bool is_deaf; /* then it throws packets away */

    session *talk;
    int hello_count;
};

void mock_server_tick(mock_server *self);
void mock_server_close(mock_server *self);

/* On any lane, whatever its row says. */
void send_on_lane(session *talk, lane_id id, const message *sent);

/* On the control lane if it fits there. */
void mock_server_send(mock_server *self, const message *sent);

/* As an editor, with all the objects. */
void mock_server_welcome(mock_server *self, const mission *objects);

/* Answers WANT or HAVE. Heights go from `low_mm` to `high_mm` and back from sample to sample. */
void mock_server_send_page(mock_server *self, const message *asked, int32_t low_mm, int32_t high_mm);

/* Answers FETCH from an asset with one part. */
void mock_server_send_texture(mock_server *self, const message *asked, bytes content);
