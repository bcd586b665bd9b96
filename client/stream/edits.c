/* The part of terrane.h that edits the world. */
#include "stream/client.h"

#include "base/numbers.h"
#include "mission/mission_codec.h"
#include "mission/scatter_fields.h"
#include "stream/layer_cover.h"

#include <math.h>
#include <string.h>

_Static_assert((int)TERRANE_FILL_HOLE == BRUSH_FILL && (int)TERRANE_SHAPE_MAX_SIDE == BRUSH_SHAPE_MAX_SIDE,
               "terrane.h repeats these");

static bool check_dab(const terrane_dab *dab, int32_t finest_level, terrane_error *error) {
    const double span_m = RAMP_MAX_SPAN_MM / 1e3;
    bool is_ramp = dab->tool == TERRANE_RAMP || dab->tool == TERRANE_PAVED_RAMP;
    double most_m = (is_ramp || dab->tool == TERRANE_FLATTEN ? HEIGHT_MAX_MM : BRUSH_MAX_AMOUNT_MM) / 1e3;
    bool is_valid = arguments_check_range("brush's tool", dab->tool, 0, TERRANE_CLEAR, error) &&
                    arguments_check_range("brush's x", dab->x, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) &&
                    arguments_check_range("brush's y", dab->y, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) &&
                    arguments_check_range("brush's radius", dab->radius, page_spacing_m(finest_level),
                                          BRUSH_MAX_RADIUS_MM / 1e3, error) &&
                    arguments_check_range("brush's height", dab->metres, -most_m, most_m, error) &&
                    arguments_check_range("brush's hardness", dab->hardness, 0, 1, error) &&
                    arguments_check_range("brush's weakness", dab->weakness, 0, 1, error) &&
                    arguments_check_range("shape's side", dab->shape_side, dab->shape != NULL,
                                          dab->shape ? BRUSH_SHAPE_MAX_SIDE : 0, error);
    for (int i = 0; i < 3; i++)
        is_valid = is_valid && arguments_check_range("brush's colour", dab->color[i], 0, 1, error);
    if (!is_valid || !is_ramp) return is_valid;
    if (hypot(dab->end[0] - dab->x, dab->end[1] - dab->y) < 0.01)
        return error_set(error, TERRANE_ERROR_INVALID, "a ramp needs two different places");
    return arguments_check_range("ramp's run to the east", dab->end[0] - dab->x, -span_m, span_m, error) &&
           arguments_check_range("ramp's run to the north", dab->end[1] - dab->y, -span_m, span_m, error) &&
           arguments_check_range("ramp's height at its end", dab->end[2], -most_m, most_m, error);
}

static void predict(terrane_client *client, terrane_request request, uint32_t layer_id, brush_dab dab) {
    const object *scatter = dab.scatter ? mission_get(client->mirror.objects, dab.scatter) : NULL;
    if (dab.scatter)
        dab.scatter =
            scatter && scatter_plant_id(scatter) ? scatter_plant_id(scatter) : scatter_pending_key(dab.scatter);
    if (view_set_any_is_placed(&client->views) && !layer_cover_may_reach(client->mirror.objects, layer_id, &dab) &&
        !spline_reach_may_cover(&client->spline_cover, &client->mirror, &dab))
        prediction_add(&client->prediction, request, &dab, client->mirror.finest_level);
}

static brush_tool tool_of(terrane_tool tool) {
    if (tool == TERRANE_PLANT || tool == TERRANE_CLEAR) return tool == TERRANE_PLANT ? BRUSH_PLANT : BRUSH_CLEAR;
    return tool == TERRANE_PAVED_RAMP ? BRUSH_RAMP : (brush_tool)tool;
}

terrane_request terrane_brush(terrane_client *client, const terrane_dab *dab, terrane_error *error) {
    terrane_dab known;
    if (!arguments_read_sized(dab, &known, sizeof known, error) ||
        !check_dab(&known, client->mirror.finest_level, error))
        return 0;
    bool is_paved = known.tool == TERRANE_PAVED_RAMP;
    brush_dab sent = {tool_of(known.tool),
                      llround(known.x * 1000),
                      llround(known.y * 1000),
                      round_to_int32(known.radius * 1000),
                      round_to_int32(known.metres * 1000),
                      round_to_int32(known.hardness * BRUSH_FULL),
                      round_to_int32(known.weakness * BRUSH_FULL),
                      .material = known.material,
                      .shape_side = known.shape_side,
                      .shape = known.shape,
                      .is_on_ground = {known.starts_on_ground != 0, known.ends_on_ground != 0},
                      .is_paved = is_paved,
                      .scatter = known.scatter};
    for (int i = 0; i < 3; i++) sent.rgb[i] = (uint8_t)round_to_int32(known.color[i] * 255);
    if (sent.tool == BRUSH_RAMP) {
        sent.end_mm[0] = sent.x_mm + llround((known.end[0] - known.x) * 1000);
        sent.end_mm[1] = sent.y_mm + llround((known.end[1] - known.y) * 1000);
        sent.end_mm[2] = llround(known.end[2] * 1000);
    }
    terrane_request request =
        client_send(client, (message){.type = MESSAGE_BRUSH, .brush = {known.layer, sent}}, error);
    if (request) predict(client, request, known.layer, sent);
    if (request && is_paved) predict(client, request, known.layer, brush_dab_paving(&sent));
    client_flush(client);
    return request;
}

void terrane_begin_stroke(terrane_client *client) {
    client->requests.is_in_stroke = true;
    client->requests.stroke = 0;
}

void terrane_end_stroke(terrane_client *client) {
    client->requests.is_in_stroke = false;
    client->requests.stroke = 0;
}

terrane_request terrane_undo(terrane_client *client, terrane_error *error) {
    client->requests.stroke = 0; /* what follows in an open stroke is a step of its own */
    return client_send(client, (message){.type = MESSAGE_UNDO}, error);
}

terrane_request terrane_redo(terrane_client *client, terrane_error *error) {
    client->requests.stroke = 0;
    return client_send(client, (message){.type = MESSAGE_REDO}, error);
}

terrane_request terrane_rollback(terrane_client *client, const char *user, uint64_t after_edit, terrane_error *error) {
    if (!arguments_check_text("a name", user, PERSON_NAME_MAX_BYTES, error)) return 0;
    return client_send(client, (message){.type = MESSAGE_ROLLBACK, .rollback = {MIN(after_edit, INT64_MAX - 1), user}},
                       error);
}

static bool write_fields(const terrane_field *fields, size_t count, buffer *out, terrane_error *error) {
    for (size_t i = 0; i < count && out->size <= SET_MAX_BYTES; i++) {
        if (!arguments_check_text("a field's name", fields[i].name, NAME_MAX_BYTES, error) ||
            !arguments_check_text("a field's value", fields[i].value, POINTS_MAX_BYTES, error))
            return false;
        field_state state = {.text = arguments_text(fields[i].value)};
        if (fields[i].asset) memcpy(&state.asset, fields[i].asset, sizeof state.asset);
        wire_write_text(out, arguments_text(fields[i].name));
        field_state_write(out, &state);
    }
    return out->size <= SET_MAX_BYTES ||
           error_set(error, TERRANE_ERROR_LIMIT, "one edit sets at most %zu bytes of fields", SET_MAX_BYTES);
}

static terrane_request send_fields(terrane_client *client, message sent, const terrane_field *fields, size_t count,
                                   terrane_error *error) {
    SCOPED(buffer) encoded = {0};
    if (!write_fields(fields, count, &encoded, error)) return 0;
    *(sent.type == MESSAGE_SET ? &sent.set.fields : &sent.new_object.fields) = buffer_bytes(&encoded);
    return client_send(client, sent, error);
}

terrane_request terrane_set_fields(terrane_client *client, terrane_id id, const terrane_field *fields, size_t count,
                                   terrane_error *error) {
    if (!count) return error_set(error, TERRANE_ERROR_INVALID, "one edit sets at least one field");
    return send_fields(client, (message){.type = MESSAGE_SET, .set.id = id}, fields, count, error);
}

terrane_request terrane_new_object(terrane_client *client, const char *class_name, const char *name,
                                   const terrane_field *fields, size_t count, terrane_error *error) {
    if (!arguments_check_text("a class's name", class_name, NAME_MAX_BYTES, error) ||
        !arguments_check_text("an object's name", name, NAME_MAX_BYTES, error))
        return 0;
    return send_fields(client, (message){.type = MESSAGE_NEW, .new_object = {class_name, .name = name}}, fields, count,
                       error);
}

terrane_request terrane_delete_object(terrane_client *client, terrane_id id, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_DELETE, .delete_object.id = id}, error);
}

terrane_request terrane_move_object(terrane_client *client, terrane_id id, terrane_relation relation, terrane_id other,
                                    terrane_error *error) {
    if ((unsigned)relation > TERRANE_INTO)
        return error_set(error, TERRANE_ERROR_INVALID, "an object moves before, after or into another");
    return client_send(client, (message){.type = MESSAGE_MOVE, .move = {id, relation, other}}, error);
}

terrane_request terrane_group_objects(terrane_client *client, const char *name, const terrane_id *members, size_t count,
                                      terrane_error *error) {
    if (!arguments_check_text("an object's name", name, NAME_MAX_BYTES, error) ||
        !arguments_check_range("count of members", (double)count, 0, members ? GROUP_MAX_MEMBERS : 0, error))
        return 0;
    SCOPED(buffer) ids = {0};
    for (size_t i = 0; members && i < count; i++) wire_write_unsigned(&ids, members[i]);
    return client_send(client, (message){.type = MESSAGE_GROUP, .group = {name, buffer_bytes(&ids)}}, error);
}

terrane_request terrane_drape_object(terrane_client *client, terrane_id id, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_DRAPE, .drape = {id}}, error);
}

terrane_request terrane_duplicate_object(terrane_client *client, terrane_id id, const char *name,
                                         terrane_error *error) {
    if (!arguments_check_text("an object's name", name, NAME_MAX_BYTES, error)) return 0;
    return client_send(client, (message){.type = MESSAGE_DUPLICATE, .duplicate = {id, name}}, error);
}
