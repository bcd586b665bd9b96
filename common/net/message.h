/* What client and server say to each other. docs/protocol.md describes the conversation. */
#pragma once

#include "terrain/brush.h"

enum { PROTOCOL_VERSION = 1, PERSON_NAME_MAX_BYTES = 64 };

/* The numbers travel on the wire: append only. */
typedef enum message_type {
    MESSAGE_GOODBYE, /* either way */

    MESSAGE_HELLO, /* from the client */
    MESSAGE_WANT,
    MESSAGE_HAVE,
    MESSAGE_DROP,
    MESSAGE_CHECK,
    MESSAGE_SYNC,
    MESSAGE_STATUS,
    MESSAGE_OBJECTS,
    MESSAGE_BRUSH,
    MESSAGE_SET,
    MESSAGE_NEW,
    MESSAGE_DELETE,
    MESSAGE_MOVE,
    MESSAGE_RELOAD,
    MESSAGE_UNDO,
    MESSAGE_REDO,
    MESSAGE_ROLLBACK,
    MESSAGE_UPLOAD,
    MESSAGE_FETCH,
    MESSAGE_EXPORT,
    MESSAGE_HISTORY,
    MESSAGE_PRESENCE,
    MESSAGE_WHO,
    MESSAGE_SAY,
    MESSAGE_JOIN,
    MESSAGE_INVITE,
    MESSAGE_UNINVITE,
    MESSAGE_GRANT,
    MESSAGE_SANCTION,
    MESSAGE_MEMBERS,
    MESSAGE_PROTECT,
    MESSAGE_AREAS,

    MESSAGE_WELCOME, /* from the server */
    MESSAGE_MISSION,
    MESSAGE_CHANGE,
    MESSAGE_PAGE,
    MESSAGE_KEPT,
    MESSAGE_DELTA,
    MESSAGE_CHECKED,
    MESSAGE_SYNCED,
    MESSAGE_DONE,
    MESSAGE_DATA,
    MESSAGE_PEOPLE,
    MESSAGE_CHAT,
    MESSAGE_STANDING,

    MESSAGE_INVITATIONS, /* from the client */
    MESSAGE_GROUP,
    MESSAGE_DUPLICATE,

    MESSAGE_TYPE_COUNT
} message_type;

typedef enum role { ROLE_NONE, ROLE_VIEWER, ROLE_EDITOR, ROLE_ADMIN, ROLE_COUNT } role;

typedef enum sanction { SANCTION_KICK, SANCTION_BAN, SANCTION_UNBAN, SANCTION_FORGET, SANCTION_COUNT } sanction;

typedef enum upload_part { UPLOAD_DESCRIPTION, UPLOAD_BLOCK, UPLOAD_CANCEL, UPLOAD_PART_COUNT } upload_part;

typedef struct pose {
    double x, y, z, heading, pitch;
} pose;

/* Each type uses the members that its row in message.c lists. `text` and `payload` are borrowed. */
typedef struct message {
    message_type type;
    uint64_t request;   /* counts up for as long as a client runs; the answer repeats it */
    uint64_t client_id; /* random for each running client; with `request`, it lets an edit apply only once */
    uint64_t edit;      /* a number in the world's log */
    uint64_t object_id, other_id;
    uint64_t variant; /* whatever number a type has for itself: a relation, a part, a count, a sanction */
    uint64_t stroke;  /* the request that its stroke began with, or 0 */
    uint64_t role, status;

    page_key key;
    uint64_t priority; /* the lowest goes first */
    uint64_t ticket;   /* tells a page that was asked for again from one still under way from before */
    uint64_t base_version, version, hash;
    uint64_t bulk_count; /* how many bulk messages were sent before this one */
    uint64_t tree_count; /* numbers the object trees of a connection; that of WELCOME is the first */
    uint64_t bytes_left; /* MISSION: of the tree, after this piece */
    uint64_t world_id;
    uint64_t seconds;

    brush_dab dab;
    pose spawn;
    const char *text;
    bytes payload;
} message;

void message_encode(const message *self, buffer *out);

/* `encoded` may be hostile, and must outlive `out`. */
bool message_decode(bytes encoded, message *out);

bool message_is_edit(message_type type);
bool message_joins_strokes(message_type type);

/* What HAVE says of a page. A delta counts in steps, so equal heights in another step are another page. */
static inline uint64_t message_page_hash(page_kind kind, uint64_t content_hash, int32_t step_mm) {
    return content_hash + (kind == PAGE_HEIGHT ? (uint64_t)step_mm : 0);
}

/* "guest" for ROLE_NONE, which a person without a role of their own has. */
extern const char *const role_names[]; /* NULL-terminated */

const char *role_name(role self);
