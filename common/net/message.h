/* What client and server say to each other. docs/protocol.md describes the conversation.
 *
 * To add a message, give it a number, a struct and a row in message.c. Texts and blobs are borrowed. */
#pragma once

#include "net/records.h"
#include "terrain/brush.h"

enum { PROTOCOL_VERSION = 2 };
enum { SAMPLE_MAX_PLACES = 64 };

/* The numbers travel on the wire: append only. */
typedef enum message_type {
    MESSAGE_GOODBYE,
    MESSAGE_HELLO,
    MESSAGE_WELCOME,
    MESSAGE_DONE,
    MESSAGE_DATA,

    MESSAGE_WANT,
    MESSAGE_HAVE,
    MESSAGE_DROP,
    MESSAGE_CHECK,
    MESSAGE_SYNC,
    MESSAGE_PAGE,
    MESSAGE_KEPT,
    MESSAGE_DELTA,
    MESSAGE_CHECKED,
    MESSAGE_SYNCED,
    MESSAGE_DAMAGE,

    MESSAGE_OBJECTS,
    MESSAGE_MISSION,
    MESSAGE_CHANGE,

    MESSAGE_BRUSH,
    MESSAGE_SET,
    MESSAGE_NEW,
    MESSAGE_DELETE,
    MESSAGE_MOVE,
    MESSAGE_GROUP,
    MESSAGE_DUPLICATE,
    MESSAGE_UNDO,
    MESSAGE_REDO,
    MESSAGE_ROLLBACK,
    MESSAGE_RELOAD,

    MESSAGE_UPLOAD,
    MESSAGE_FETCH,
    MESSAGE_EXPORT,
    MESSAGE_HISTORY,
    MESSAGE_STATUS,

    MESSAGE_PRESENCE,
    MESSAGE_PEOPLE,
    MESSAGE_WHO,
    MESSAGE_SAY,
    MESSAGE_CHAT,

    MESSAGE_JOIN,
    MESSAGE_INVITE,
    MESSAGE_UNINVITE,
    MESSAGE_INVITATIONS,
    MESSAGE_GRANT,
    MESSAGE_STANDING,
    MESSAGE_SANCTION,
    MESSAGE_MEMBERS,
    MESSAGE_PROTECT,
    MESSAGE_UNPROTECT,
    MESSAGE_AREAS,

    MESSAGE_SAMPLE,
    MESSAGE_IMPORT,
    MESSAGE_DRAPE,

    MESSAGE_TYPE_COUNT
} message_type;

typedef enum sanction { SANCTION_KICK, SANCTION_BAN, SANCTION_UNBAN, SANCTION_FORGET, SANCTION_COUNT } sanction;

typedef enum upload_part { UPLOAD_DESCRIPTION, UPLOAD_BLOCK, UPLOAD_CANCEL, UPLOAD_PART_COUNT } upload_part;

typedef struct pose {
    double x, y, z, heading, pitch;
} pose;

/* Every struct about a page begins with its key, so `page.key` may be read of any of them. A ticket tells a page that
 * was asked for again from one still under way from before. */

/* clang-format off */
typedef struct { status code; const char *reason; } goodbye_message;
typedef struct { uint64_t client_id, features; const char *name; bytes secret; } hello_message;
typedef struct {
    role rights;
    uint64_t features;
    pose spawn;
    const char *name;
    uint64_t world_id, tree_hash;
    bool is_whole; /* otherwise the tree is an outline */
    bytes tree;
} welcome_message;
typedef struct { status code; uint64_t edit; uint32_t object_id; const char *text; } done_message;

/* WANT and HAVE. The hash is any_page_hash plus any_page_step_mm. */
typedef struct { page_key key; uint64_t ticket; uint32_t priority; uint64_t hash; } want_message;
typedef struct { page_key key; uint64_t ticket, version, last_request; bytes packed; } page_message; /* and KEPT */
typedef struct { page_key key; uint64_t base_version, version, last_request; bytes packed; } delta_message;
typedef struct { page_key key; uint64_t ticket, version, hash; } checked_message;
typedef struct { page_key key; uint64_t ticket; const char *text; } damage_message;
typedef struct { uint64_t bulk_count; } synced_message;
enum { SAMPLE_FINEST = PAGE_LEVELS }; /* as a level: the finest that has detail at each place */
typedef struct { uint32_t level; bytes places; } sample_message; /* each is two doubles */

typedef struct { uint64_t tree_number, bytes_left; bytes piece; } mission_message;
typedef struct { uint64_t tree_number; bytes changes; } change_message;

typedef struct { uint32_t layer_id; brush_dab dab; } brush_message;
typedef struct { uint32_t id; bytes fields; } set_message;
typedef struct { const char *class_name, *name; bytes fields; } new_message;
typedef struct { uint32_t id; } delete_message;
typedef struct { uint32_t id, relation, other_id; } move_message;
typedef struct { const char *name; bytes member_ids; } group_message;
typedef struct { uint32_t id; const char *name; } duplicate_message;
typedef struct { bytes packed; } import_message;
typedef struct { uint64_t after_edit; const char *user; } rollback_message;
typedef struct { bool force, upgrade; } reload_message;

typedef struct { upload_part part; bytes content; } upload_message;
typedef struct { uint64_t part; bool yields_to_ground; bytes asset; } fetch_message;
typedef struct { uint64_t before_edit; uint32_t count; } history_message;

typedef struct { const char *name, *line; } chat_message; /* and SAY */
typedef struct { bytes secret; } join_message;
typedef struct { role rights; uint64_t seconds; bool insists; const char *address; } invite_message;
typedef struct { bool all; uint64_t id; } uninvite_message;
typedef struct { role rights; const char *user; } grant_message; /* and STANDING */
typedef struct { sanction kind; const char *user; } sanction_message;
typedef struct { const char *name; bytes area; } protect_message; /* and UNPROTECT */
/* clang-format on */

typedef struct message {
    message_type type;
    uint64_t request; /* counts up for as long as a client runs; the answer repeats it, and a notice has none */
    uint64_t stroke;  /* of SORT_STROKE_EDIT: the request that its stroke began with, or 0 */
    union {
        goodbye_message goodbye;
        hello_message hello;
        welcome_message welcome;
        done_message done;
        bytes data;
        want_message want;
        page_key key; /* DROP and CHECK */
        page_message page;
        delta_message delta;
        checked_message checked;
        damage_message damage;
        synced_message synced;
        sample_message sample;
        mission_message mission;
        change_message change;
        brush_message brush;
        set_message set;
        new_message new_object;
        delete_message delete_object, drape;
        move_message move;
        group_message group;
        duplicate_message duplicate;
        import_message import;
        rollback_message rollback;
        reload_message reload;
        upload_message upload;
        fetch_message fetch;
        history_message history;
        presence place; /* PRESENCE */
        bytes people;
        chat_message chat;
        join_message join;
        invite_message invite;
        uninvite_message uninvite;
        grant_message grant;
        sanction_message sanction;
        protect_message protect;
    };
} message;

/* Order holds within a lane only. */
typedef enum lane_id { LANE_CONTROL, LANE_BULK, LANE_COUNT } lane_id;

typedef enum message_sender { FROM_CLIENT = 1, FROM_SERVER = 2, FROM_EITHER = 3 } message_sender;

typedef enum message_sort {
    SORT_NOTICE,      /* has no request number, and is acted on at once */
    SORT_ANSWER,      /* repeats a request's number */
    SORT_QUESTION,    /* keeps its order among questions */
    SORT_TASK,        /* changes nothing that others see, but keeps its order among edits */
    SORT_EDIT,        /* applies once, however often it is sent */
    SORT_STROKE_EDIT, /* an edit that may be one of several in a step to undo */
} message_sort;

typedef enum wire_form {
    WIRE_END,
    WIRE_NUMBER,
    WIRE_WORD,
    WIRE_KEY,
    WIRE_DAB,
    WIRE_POSE,
    WIRE_PRESENCE,
    WIRE_TEXT,
    WIRE_BLOB
} wire_form;

typedef struct message_field {
    wire_form form;
    size_t offset, size; /* in a `message` */
    uint64_t max;        /* the value of a number, the length of a text or a blob */
} message_field;

enum { MESSAGE_MAX_FIELDS = 8 };

typedef struct message_row {
    message_sender sender;
    message_sort sort;
    lane_id lane;
    role needs;
    const char *deed;      /* for the refusal of someone without that role */
    size_t max_data_bytes; /* of the DATA that answers it */
    message_field fields[MESSAGE_MAX_FIELDS + 1];
} message_row;

extern const message_row message_rows[MESSAGE_TYPE_COUNT];

/* A NULL text is written as an empty one. */
void message_encode(const message *self, buffer *out);

/* `encoded` may be hostile, and must outlive `out`. */
bool message_decode(bytes encoded, message *out);

static inline bool message_is_edit(message_type type) {
    return message_rows[type].sort == SORT_EDIT || message_rows[type].sort == SORT_STROKE_EDIT;
}

/* Any answer, as if it were a DONE; and its data, which only DATA has. */
static inline done_message message_outcome(const message *answer) {
    return answer->type == MESSAGE_DONE ? answer->done : (done_message){.text = ""};
}

static inline bytes message_data(const message *answer) {
    return answer->type == MESSAGE_DATA ? answer->data : (bytes){0};
}
