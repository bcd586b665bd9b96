/* Commands for walking and for rigid bodies. They let simulated time pass as fast as the machine can. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "base/text.h"

#define PUMP_INTERVAL_S 0.25 /* of real time, to notice a timeout or Ctrl-C */
#define DROP_HEIGHT_M 5.0

static const char *const shape_names[] = {"sphere", "box", "capsule", NULL};

static bool has_viewpoint(const call *self) {
    return terrane_get_view(self->client)->level_count > 0;
}

/* terrane-ctl has no viewpoint until `goto`. It then plays at the spawn point, without streaming a view. */
static playground *open_playground(call *self) {
    console *host = self->host;
    if (!host->play) {
        host->play = playground_create(self->client);
        if (!has_viewpoint(self)) host->viewpoint = terrane_get_info(self->client)->spawn;
    }
    playground_notice_eye(host->play, &host->viewpoint);
    return host->play;
}

static void move_eye(call *self) {
    playground_place_eye(self->host->play, &self->host->viewpoint);
    if (has_viewpoint(self)) terrane_set_viewpoint(self->client, &self->host->viewpoint);
}

static json_t *json_of_vector(vector value) {
    return command_json_vector((double[]){value.x, value.y, value.z});
}

static void reply_with_state(call *self) {
    const playground *play = self->host->play;
    const terrane_pose *eye = &self->host->viewpoint;
    call_reply_metres(self, "time", (double)play->steps * PHYSICS_STEP_S);
    json_object_set_new(self->reply, "eye", json_of_vector((vector){eye->x, eye->y, eye->z}));
    if (play->mode == EYE_WALKS) {
        json_object_set_new(self->reply, "state", json_string(walker_state_name(play->person.state)));
        json_object_set_new(self->reply, "feet", json_of_vector(play->person.feet));
        json_object_set_new(self->reply, "velocity", json_of_vector(play->person.velocity));
    }
    size_t count = bodies_count(play->things), resting = 0;
    for (size_t i = 0; i < count; i++) resting += bodies_at(play->things, i)->state == BODY_RESTING;
    call_reply_count(self, "bodies", count);
    call_reply_count(self, "resting", resting);
}

static status read_option(call *self, const char *name, double low, double high, bool is_whole, double *out) {
    const char *text = call_option(self, name);
    return text ? (is_whole ? call_whole_number : call_number)(self, text, name, low, high, out) : STATUS_OK;
}

/* Waiting for the ground before each step makes the outcome the same on any link. */
static status take_steps(call *self, const walker_input *input, double seconds, bool waits) {
    playground *play = self->host->play;
    if (waits) TRY(call_sync(self));
    double pumped_s = clock_seconds();
    for (long step = lround(seconds / PHYSICS_STEP_S); step > 0; step--) {
        while ((!playground_gather(play) && waits) || clock_seconds() - pumped_s > PUMP_INTERVAL_S) {
            move_eye(self);
            TRY(call_pump(self));
            pumped_s = clock_seconds();
        }
        playground_step(play, input);
    }
    return STATUS_OK;
}

static status pass_time(call *self, const walker_input *input, double seconds) {
    double waits = 1;
    TRY(read_option(self, "wait", 0, 1, true, &waits));
    self->host->is_simulating = true;
    status result = take_steps(self, input, seconds, waits != 0);
    self->host->is_simulating = false;
    move_eye(self);
    if (result == STATUS_OK) reply_with_state(self);
    return result;
}

static status read_seconds(call *self, double *out) {
    return call_number(self, self->arguments[0], "SECONDS", 0, SIMULATE_MAX_S, out);
}

status command_simulate(call *self) {
    double seconds;
    TRY(read_seconds(self, &seconds));
    open_playground(self);
    return pass_time(self, &(walker_input){0}, seconds);
}

status command_walk(call *self) {
    playground *play = open_playground(self);
    walker_input input = {self->host->viewpoint.heading, .forward = self->count > 0};
    double seconds = PHYSICS_STEP_S, runs = 0;
    if (self->count > 0) TRY(read_seconds(self, &seconds));
    if (self->count > 1) TRY(call_number(self, self->arguments[1], "HEADING", -3600, 3600, &input.heading));
    TRY(read_option(self, "run", 0, 1, true, &runs));
    TRY(read_option(self, "rise", -1, 1, false, &input.rise));
    input.runs = runs != 0;
    self->host->viewpoint.heading = input.heading;
    if (play->mode != EYE_WALKS) playground_walk(play, &self->host->viewpoint);
    return pass_time(self, &input, seconds);
}

status command_jump(call *self) {
    const playground *play = open_playground(self);
    if (play->mode != EYE_WALKS) return FAIL(&self->why, STATUS_INVALID, "only a walker can jump; `walk` first");
    walker_input input = {.jumps = true};
    return pass_time(self, &input, PHYSICS_STEP_S);
}

status command_fly(call *self) {
    playground_fly(open_playground(self));
    return STATUS_OK;
}

static status read_cloud(call *self, const playground *play, confetti_desc *out) {
    double count, seed = play->throws;
    TRY(call_whole_number(self, self->arguments[0], "N", 1, PHYSICS_MAX_BODIES, &count));
    TRY(read_option(self, "seed", 0, UINT32_MAX, true, &seed));
    *out = confetti_from_eye(&self->host->viewpoint, (size_t)count);
    out->seed = (uint32_t)seed;
    const char *shape = call_option(self, "shape");
    int found = shape ? text_find_choice(shape_names, shape) : SOLID_SHAPE_COUNT;
    if (found < 0)
        return FAIL(&self->why, STATUS_INVALID, "shape is \"%.80s\"; expected sphere, box or capsule", shape);
    out->shape = (solid_shape)found;
    if (self->count == 1) return STATUS_OK;
    if (self->count == 2) return call_misuse(self);

    out->velocity = (vector){0};
    TRY(call_place(self, 1, &out->place.x, &out->place.y));
    if (self->count == 4)
        return call_number(self, self->arguments[3], "Z", -WORLD_EXTENT_M, WORLD_EXTENT_M, &out->place.z);
    bool is_hole;
    TRY(call_height(self, out->place.x, out->place.y, &out->place.z, &is_hole));
    out->place.z += DROP_HEIGHT_M;
    return STATUS_OK;
}

status command_confetti(call *self) {
    playground *play = open_playground(self);
    confetti_desc cloud;
    TRY(read_cloud(self, play, &cloud));
    double reach = confetti_reach_m(cloud.count) + 1;
    vector low = surroundings_confine(vector_step(cloud.place, (vector){1, 1, 0}, -reach));
    vector high = surroundings_confine(vector_step(cloud.place, (vector){1, 1, 0}, reach));
    terrane_hold *hold;
    status result = call_fetch(self, 0, low.x, low.y, high.x, high.y, &hold);
    if (result == STATUS_OK) {
        call_reply_count(self, "first", playground_throw(play, &cloud));
        call_reply_count(self, "bodies", bodies_count(play->things));
        playground_gather(play);
    }
    terrane_release(self->client, hold);
    return result;
}

status command_confetti_clear(call *self) {
    playground_clear(open_playground(self));
    playground_gather(self->host->play);
    return STATUS_OK;
}

status command_bodies(call *self) {
    static const char *const states[] = {
        [BODY_MOVING] = "moving", [BODY_RESTING] = "resting", [BODY_WAITING] = "waiting"};
    const bodies *things = open_playground(self)->things;
    json_t *listed = json_array();
    for (size_t i = 0; i < bodies_count(things); i++) {
        const body_view *each = bodies_at(things, i);
        const char *shape = shape_names[each->now.shape];
        vector centre = each->now.pose.centre;
        buffer_print(&self->text, "%u %s %.3f %.3f %.3f %s\n", each->id, shape, centre.x, centre.y, centre.z,
                     states[each->state]);
        json_array_append_new(listed, json_pack("{sIsssssososo}", "id", (json_int_t)each->id, "shape", shape, "state",
                                                states[each->state], "position", json_of_vector(centre), "velocity",
                                                json_of_vector(each->now.velocity), "half_size",
                                                command_json_vector(each->now.half_size)));
    }
    if (!json_array_size(listed)) buffer_print(&self->text, "no bodies\n");
    json_object_set_new(self->reply, "bodies", listed);
    return STATUS_OK;
}

status command_follow(call *self) {
    playground *play = open_playground(self);
    size_t count = bodies_count(play->things);
    if (!count) return FAIL(&self->why, STATUS_NOT_FOUND, "there is no body to follow; `confetti N` throws some");
    double id = bodies_at(play->things, count - 1)->id;
    if (self->count) TRY(call_whole_number(self, self->arguments[0], "ID", 1, UINT32_MAX, &id));
    if (!playground_follow(play, (uint32_t)id, &self->host->viewpoint))
        return FAIL(&self->why, STATUS_NOT_FOUND, "there is no body %.0f; `bodies` lists them", id);
    move_eye(self);
    call_reply_count(self, "id", (uint64_t)id);
    return STATUS_OK;
}

status command_collider_on(call *self) {
    double max_error = COLLIDER_VIEW_ERROR_M;
    if (self->count) TRY(call_number(self, self->arguments[0], "MAX_ERROR", 0, MESH_MAX_ERROR_M, &max_error));
    playground *play = open_playground(self);
    const terrane_pose *eye = &self->host->viewpoint;
    TRY(call_sync(self));
    terrane_error error;
    if (!playground_show_collider(play, max_error, &error)) return FAIL(&self->why, STATUS_INVALID, "%s", error.text);
    while (playground_update_collider(play, eye)) TRY(call_pump(self));
    size_t meshes = 0, triangles = 0;
    int cursor = 0;
    for (const terrane_mesh *each; (each = playground_next_mesh(play, eye, &cursor)); meshes++)
        triangles += each->triangle_count;
    call_reply_count(self, "meshes", meshes);
    call_reply_count(self, "triangles", triangles);
    return STATUS_OK;
}

status command_collider_off(call *self) {
    playground_show_collider(open_playground(self), -1, NULL);
    return STATUS_OK;
}
