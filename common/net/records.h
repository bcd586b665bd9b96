/* The rows that PRESENCE, PEOPLE and the answers to WHO and HISTORY are made of. Texts are borrowed. */
#pragma once

#include "net/message.h"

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
} person_record;

typedef struct step_record {
    uint64_t first_edit, last_edit, edit_count;
    int64_t time_ms;
    uint64_t key; /* its first 8 bytes, the first in the highest bits */
    const char *name, *what;
    bool is_undone, has_place;
    int32_t place[4];
} step_record;

void presence_write(buffer *out, const presence *self);
presence presence_read(wire_reader *in);
void person_record_write(buffer *out, const person_record *self);
person_record person_record_read(wire_reader *in);
void step_record_write(buffer *out, const step_record *self);
step_record step_record_read(wire_reader *in);
