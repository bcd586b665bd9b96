#include "net/records.h"

#include "base/memory.h"

enum { EXTENT_CM = WORLD_EXTENT_M * 100 };

const char *const role_names[] = {"guest", "viewer", "editor", "admin", NULL};

const char *role_name(role self) {
    return role_names[self];
}

static int32_t read_within(wire_reader *in, int32_t limit) {
    return (int32_t)wire_read_range(in, -limit, limit);
}

void presence_write(buffer *out, const presence *self) {
    const int32_t numbers[] = {self->eye[0], self->eye[1],       self->eye[2],   self->heading,
                               self->pitch,  self->brush_radius, self->brush[0], self->brush[1]};
    for (size_t i = 0; i < COUNT_OF(numbers) - (self->brush_radius ? 0 : 2); i++) wire_write_signed(out, numbers[i]);
}

presence presence_read(wire_reader *in) {
    presence self = {0};
    for (int axis = 0; axis < 3; axis++) self.eye[axis] = read_within(in, EXTENT_CM);
    self.heading = read_within(in, 360);
    self.pitch = read_within(in, 90);
    self.brush_radius = (int32_t)wire_read_range(in, 0, BRUSH_MAX_RADIUS_MM / 10);
    for (int axis = 0; self.brush_radius && axis < 2; axis++) self.brush[axis] = read_within(in, EXTENT_CM);
    return self;
}

void person_record_write(buffer *out, const person_record *self) {
    wire_write_unsigned(out, self->id);
    wire_write_text(out, self->name);
    wire_write_unsigned(out, self->rights | (unsigned)self->is_you << 2 | (unsigned)self->has_presence << 3 |
                                 (unsigned)(self->key != 0) << 4 | (unsigned)self->is_banned << 5 |
                                 (unsigned)self->is_away << 6);
    if (self->key) wire_write_word(out, self->key);
    if (self->has_presence) presence_write(out, &self->place);
}

person_record person_record_read(wire_reader *in) {
    person_record self = {.id = wire_read_unsigned(in, INT64_MAX)};
    self.name = wire_read_text(in, PERSON_NAME_MAX_BYTES);
    uint64_t flags = wire_read_unsigned(in, 127);
    self.rights = (role)(flags & 3);
    self.is_you = flags & 4;
    self.has_presence = flags & 8;
    self.is_banned = flags & 32;
    self.is_away = flags & 64;
    if (flags & 16) self.key = wire_read_word(in);
    if (self.has_presence) self.place = presence_read(in);
    return self;
}

uint64_t record_key(const uint8_t *public_key_bytes) {
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++) key = key << 8 | public_key_bytes[i];
    return key;
}

void area_record_write(buffer *out, const area_record *self) {
    const double edges[] = {self->x0, self->y0, self->x1, self->y1};
    for (size_t i = 0; i < COUNT_OF(edges); i++) wire_write_double(out, edges[i]);
    wire_write_unsigned(out, self->keeper_count);
    for (size_t i = 0; i < self->keeper_count; i++) wire_write_text(out, self->keepers[i]);
}

area_record area_record_read(wire_reader *in) {
    area_record self = {0};
    double *edges[] = {&self.x0, &self.y0, &self.x1, &self.y1};
    for (size_t i = 0; i < COUNT_OF(edges); i++) *edges[i] = wire_read_double(in);
    self.keeper_count = (size_t)wire_read_unsigned(in, PROTECTION_MAX_KEEPERS);
    for (size_t i = 0; i < self.keeper_count; i++) self.keepers[i] = wire_read_text(in, PERSON_NAME_MAX_BYTES);
    return self;
}

void step_record_write(buffer *out, const step_record *self) {
    const uint64_t numbers[] = {self->first_edit, self->last_edit, self->edit_count,
                                (unsigned)self->is_undone | (unsigned)self->has_place << 1};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) wire_write_unsigned(out, numbers[i]);
    wire_write_signed(out, self->time_ms);
    wire_write_word(out, self->key);
    wire_write_text(out, self->name);
    wire_write_text(out, self->what);
    for (size_t i = 0; self->has_place && i < 4; i++) wire_write_signed(out, self->place[i]);
}

step_record step_record_read(wire_reader *in) {
    step_record self = {0};
    uint64_t flags, *numbers[] = {&self.first_edit, &self.last_edit, &self.edit_count, &flags};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) *numbers[i] = wire_read_unsigned(in, INT64_MAX);
    self.is_undone = flags & 1;
    self.has_place = flags & 2;
    self.time_ms = wire_read_range(in, INT64_MIN, INT64_MAX);
    self.key = wire_read_word(in);
    self.name = wire_read_text(in, PERSON_NAME_MAX_BYTES);
    self.what = wire_read_text(in, 2 * NAME_MAX_BYTES);
    for (size_t i = 0; self.has_place && i < 4; i++) self.place[i] = read_within(in, WORLD_EXTENT_M);
    return self;
}

void invitation_record_write(buffer *out, const invitation_record *self) {
    wire_write_word(out, self->id);
    wire_write_unsigned(out, self->rights);
    wire_write_signed(out, self->expires_ms);
    wire_write_text(out, self->issuer);
}

invitation_record invitation_record_read(wire_reader *in) {
    invitation_record self = {.id = wire_read_word(in)};
    self.rights = (role)wire_read_unsigned(in, ROLE_COUNT - 1);
    self.expires_ms = wire_read_range(in, 0, INT64_MAX);
    self.issuer = wire_read_text(in, PERSON_NAME_MAX_BYTES);
    return self;
}
