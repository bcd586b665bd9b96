/* The rows that PRESENCE, PEOPLE and the answers to WHO, MEMBERS, AREAS, HISTORY and INVITATIONS are made of. Texts are
 * borrowed. */
#pragma once

#include "base/bounds.h"
#include "base/wire.h"

enum { PERSON_NAME_MAX_BYTES = 64 };

typedef enum role { ROLE_NONE, ROLE_VIEWER, ROLE_EDITOR, ROLE_ADMIN, ROLE_COUNT } role;

/* "guest" for ROLE_NONE, which a person without a role of their own has. */
extern const char *const role_names[]; /* NULL-terminated */

const char *role_name(role self);

/* In centimetres and degrees. */
typedef struct presence {
    int32_t eye[3], heading, pitch;
    int32_t brush[2], brush_radius; /* 0 without a brush */
} presence;

typedef struct person_record {
    uint64_t id;
    const char *name;
    role rights;
    bool is_you, has_presence;
    presence place;
    uint64_t key; /* its first 8 bytes, the first in the highest bits */
    bool is_banned, is_away;
} person_record;

/* Both corners belong to it. */
typedef struct area_record {
    double x0, y0, x1, y1;
    size_t keeper_count;
    const char *keepers[PROTECTION_MAX_KEEPERS]; /* names, or digits of keys */
} area_record;

typedef struct step_record {
    uint64_t first_edit, last_edit, edit_count;
    int64_t time_ms;
    uint64_t key; /* as a person's */
    const char *name, *what;
    bool is_undone, has_place;
    int32_t place[4];
} step_record;

#define INVITATION_MAX_LISTED 4096 /* more than admins may have open, since the operator's count too */

typedef struct invitation_record {
    uint64_t id; /* the start of its invitation_id, as for a person's key */
    role rights;
    int64_t expires_ms;
    const char *issuer; /* a name, or digits of a key; "" for the operator */
} invitation_record;

void presence_write(buffer *out, const presence *self);
presence presence_read(wire_reader *in);
void person_record_write(buffer *out, const person_record *self);
person_record person_record_read(wire_reader *in);
uint64_t record_key(const uint8_t *public_key_bytes);
void area_record_write(buffer *out, const area_record *self);
area_record area_record_read(wire_reader *in);
void step_record_write(buffer *out, const step_record *self);
step_record step_record_read(wire_reader *in);
void invitation_record_write(buffer *out, const invitation_record *self);
invitation_record invitation_record_read(wire_reader *in);
