/* The part of terrane.h that edits the world. */
#include "stream/client.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"
#include "mission/mission_codec.h"

#include <math.h>
#include <string.h>

static bool check_range(const char *what, double value, double low, double high, terrane_error *error) {
    if (value >= low && value <= high) return true;
    return client_refuse(error, "the brush's %s is %g; expected %.10g to %.10g", what, value, low, high);
}

terrane_request terrane_raise(terrane_client *client, const terrane_dab *dab, terrane_error *error) {
    terrane_dab known = {0};
    memcpy(&known, dab, MIN(dab->size, sizeof known));
    if (!check_range("x", known.x, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) ||
        !check_range("y", known.y, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) ||
        !check_range("radius", known.radius, BRUSH_MIN_RADIUS_MM / 1e3, BRUSH_MAX_RADIUS_MM / 1e3, error) ||
        !check_range("height", known.metres, -BRUSH_MAX_AMOUNT_MM / 1e3, BRUSH_MAX_AMOUNT_MM / 1e3, error) ||
        !check_range("hardness", known.hardness, 0, 1, error)) {
        return 0;
    }
    brush_dab sent = {.tool = BRUSH_RAISE,
                      .x_mm = llround(known.x * 1000),
                      .y_mm = llround(known.y * 1000),
                      .radius_mm = round_to_int32(known.radius * 1000),
                      .amount_mm = round_to_int32(known.metres * 1000),
                      .hardness = round_to_int32(known.hardness * BRUSH_FULL)};
    return requests_send(client, (message){.type = MESSAGE_BRUSH, .object_id = known.layer, .dab = sent}, error);
}

/* Appends the fields to `payload`, sends it, and frees it. */
static terrane_request send_fields(terrane_client *client, message sent, buffer *payload, const terrane_field *fields,
                                   size_t count, terrane_error *error) {
    for (size_t i = 0; i < count; i++) {
        field_state state = {.text = fields[i].value};
        if (fields[i].asset) memcpy(&state.asset, fields[i].asset, sizeof state.asset);
        wire_write_text(payload, fields[i].name);
        field_state_write(payload, &state);
    }
    sent.payload = buffer_bytes(payload);
    terrane_request request = 0;
    if (payload->size && payload->size <= SET_MAX_BYTES)
        request = requests_send(client, sent, error);
    else
        client_refuse(error, "one edit sets at least one field, and at most %zu bytes of them", SET_MAX_BYTES);
    buffer_free(payload);
    return request;
}

terrane_request terrane_set_fields(terrane_client *client, terrane_id id, const terrane_field *fields, size_t count,
                                   terrane_error *error) {
    return send_fields(client, (message){.type = MESSAGE_SET, .object_id = id}, &(buffer){0}, fields, count, error);
}

terrane_request terrane_new_object(terrane_client *client, const char *class_name, const char *name,
                                   const terrane_field *fields, size_t count, terrane_error *error) {
    if (strlen(class_name) > NAME_MAX_BYTES || !text_is_utf8(bytes_of_text(class_name))) {
        return client_refuse(error, "a class's name must be UTF-8 of at most %d bytes", NAME_MAX_BYTES);
    }
    buffer payload = {0};
    wire_write_text(&payload, name);
    return send_fields(client, (message){.type = MESSAGE_NEW, .text = class_name}, &payload, fields, count, error);
}

terrane_request terrane_delete_object(terrane_client *client, terrane_id id, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_DELETE, .object_id = id}, error);
}

terrane_request terrane_move_object(terrane_client *client, terrane_id id, terrane_relation relation, terrane_id other,
                                    terrane_error *error) {
    if (relation > TERRANE_INTO) return client_refuse(error, "an object moves before, after or into another");
    return requests_send(
        client, (message){.type = MESSAGE_MOVE, .object_id = id, .variant = relation, .other_id = other}, error);
}
