/* Commands for walking and for rigid bodies. They let simulated time pass as fast as the machine can. */
#include "commands/ground_fetch.h"

#include "base/bounds.h"
#include "base/text.h"

#define DROP_HEIGHT_M 5.0

static const char *const shape_names[] = {"sphere", "box", "capsule", NULL};

static bool has_viewpoint(const call *self) {
    return terrane_get_view(self->client)->level_count > 0;
}

/* terrane-ctl has no viewpoint until `goto`. It then plays at the spawn point, without streaming a view. */
static physics_world *open_physics(call *self) {
    console *host = self->host;
    if (!host->play) {
        host->play = physics_world_create(self->client);
        if (!has_viewpoint(self)) host->viewpoint = terrane_get_info(self->client)->spawn;
    }
    physics_world_notice_eye(host->play, &host->viewpoint);
    return host->play;
}

static void move_eye(call *self) {
    physics_world_place_eye(self->host->play, &self->host->viewpoint);
    if (has_viewpoint(self)) terrane_set_viewpoint(self->client, &self->host->viewpoint);
}

static json_t *json_of_vector(vector value) {
    return command_json_vector((double[]){value.x, value.y, value.z});
}

static void reply_with_state(call *self) {
    const physics_world *play = self->host->play;
    const terrane_pose *eye = &self->host->viewpoint;
    call_reply_metres(self, "time", (double)play->steps * PHYSICS_STEP_S);
    call_reply(self, "eye", json_of_vector((vector){eye->x, eye->y, eye->z}));
    if (play->mode == EYE_WALKS) {
        call_reply(self, "state", json_string(walker_state_name(play->person.state)));
        call_reply(self, "feet", json_of_vector(play->person.feet));
        call_reply(self, "velocity", json_of_vector(play->person.velocity));
    }
    size_t count = bodies_count(play->things), resting = 0;
    for (size_t i = 0; i < count; i++) resting += bodies_at(play->things, i)->state == BODY_RESTING;
    call_reply_count(self, "bodies", count);
    call_reply_count(self, "resting", resting);
}

typedef struct time_span {
    walker_input input;
    long steps;
    bool waits;
} time_span;

/* Waiting for the ground before each step makes the outcome the same on any link. */
static status take_steps(call *self) {
    time_span *span = self->state;
    status result = span->waits ? call_sync(self) : STATUS_OK;
    while (result == STATUS_OK && span->steps > 0) {
        if (!physics_world_gather(self->host->play) && span->waits) result = CALL_PENDING;
        if (result != STATUS_OK) break;
        physics_world_step(self->host->play, &span->input);
        if (--span->steps) result = call_yield(self);
    }
    move_eye(self);
    if (result == STATUS_OK) reply_with_state(self);
    return result;
}

static void resume_real_time(call *self) {
    self->host->is_simulating = false;
}

static status pass_time(call *self, const walker_input *input, double seconds) {
    time_span *span = call_keep(self, sizeof *span, resume_real_time);
    *span = (time_span){*input, lround(seconds / PHYSICS_STEP_S), true};
    TRY(call_option_flag(self, "wait", &span->waits));
    self->host->is_simulating = true;
    return call_then(self, take_steps);
}

static status read_seconds(call *self, double *out) {
    return call_number(self, self->arguments[0], "SECONDS", 0, SIMULATE_MAX_S, out);
}

status command_simulate(call *self) {
    double seconds;
    TRY(read_seconds(self, &seconds));
    open_physics(self);
    return pass_time(self, &(walker_input){0}, seconds);
}

status command_walk(call *self) {
    physics_world *play = open_physics(self);
    walker_input input = {self->host->viewpoint.heading, .forward = self->count > 0};
    double seconds = PHYSICS_STEP_S;
    if (self->count > 0) TRY(read_seconds(self, &seconds));
    if (self->count > 1) TRY(call_number(self, self->arguments[1], "HEADING", -3600, 3600, &input.heading));
    TRY(call_option_flag(self, "run", &input.runs));
    TRY(call_option_number(self, "rise", -1, 1, &input.rise));
    self->host->viewpoint.heading = input.heading;
    if (play->mode != EYE_WALKS) physics_world_walk(play, &self->host->viewpoint);
    return pass_time(self, &input, seconds);
}

status command_jump(call *self) {
    const physics_world *play = open_physics(self);
    if (play->mode != EYE_WALKS) return FAIL(&self->why, STATUS_INVALID, "only a walker can jump; `walk` first");
    walker_input input = {.jumps = true};
    return pass_time(self, &input, PHYSICS_STEP_S);
}

status command_fly(call *self) {
    open_physics(self)->mode = EYE_FLIES;
    return STATUS_OK;
}

static status read_cloud(call *self, const physics_world *play, confetti_desc *out) {
    double count, seed = play->throws;
    TRY(call_whole_number(self, self->arguments[0], "N", 1, PHYSICS_MAX_BODIES, &count));
    TRY(call_option_whole(self, "seed", 0, UINT32_MAX, &seed));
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
    if (self->count == 3) return STATUS_OK;
    return call_number(self, self->arguments[3], "Z", -WORLD_EXTENT_M, WORLD_EXTENT_M, &out->place.z);
}

static status throw_cloud(call *self) {
    physics_world *play = self->host->play;
    confetti_desc cloud = *(confetti_desc *)self->state;
    double x = cloud.place.x, y = cloud.place.y, reach = confetti_reach_m(cloud.count) + 1;
    if (self->count == 3) {
        TRY(ground_fetch_height(self, x, y, &cloud.place.z));
        cloud.place.z += DROP_HEIGHT_M;
    }
    TRY(ground_fetch(self, ground_fetch_finest(self->client, (area){x - reach, y - reach, x + reach, y + reach})));
    environment_keep(&play->around, cloud.place); /* which may be in a cave */
    if (!physics_world_gather(play) && cloud.place.z < environment_ground(&play->around, x, y).height)
        return CALL_PENDING;
    call_reply_count(self, "first", physics_world_throw(play, &cloud));
    call_reply_count(self, "bodies", bodies_count(play->things));
    physics_world_gather(play);
    return STATUS_OK;
}

status command_confetti(call *self) {
    TRY(read_cloud(self, open_physics(self), call_keep(self, sizeof(confetti_desc), NULL)));
    return call_then(self, throw_cloud);
}

status command_confetti_clear(call *self) {
    physics_world_clear(open_physics(self));
    physics_world_gather(self->host->play);
    return STATUS_OK;
}

status command_bodies(call *self) {
    static const char *const states[] = {
        [BODY_MOVING] = "moving", [BODY_RESTING] = "resting", [BODY_WAITING] = "waiting"};
    const bodies *things = open_physics(self)->things;
    json_t *listed = call_reply(self, "bodies", json_array());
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
    return STATUS_OK;
}

status command_follow(call *self) {
    physics_world *play = open_physics(self);
    size_t count = bodies_count(play->things);
    if (!count) return FAIL(&self->why, STATUS_NOT_FOUND, "there is no body to follow; `confetti N` throws some");
    double id = bodies_at(play->things, count - 1)->id;
    if (self->count) TRY(call_whole_number(self, self->arguments[0], "ID", 1, UINT32_MAX, &id));
    if (!physics_world_follow(play, (uint32_t)id, &self->host->viewpoint))
        return FAIL(&self->why, STATUS_NOT_FOUND, "there is no body %.0f; `bodies` lists them", id);
    move_eye(self);
    call_reply_count(self, "id", (uint64_t)id);
    return STATUS_OK;
}

static status count_meshes(call *self) {
    physics_world *play = self->host->play;
    const terrane_pose *eye = &self->host->viewpoint;
    if (physics_world_update_collider(play, eye)) return CALL_PENDING;
    size_t meshes = 0, triangles = 0;
    int cursor = 0;
    for (const terrane_mesh *each; (each = physics_world_next_mesh(play, eye, &cursor)); meshes++)
        triangles += each->triangle_count;
    call_reply_count(self, "meshes", meshes);
    call_reply_count(self, "triangles", triangles);
    return STATUS_OK;
}

status command_collider_on(call *self) {
    double max_error = COLLIDER_VIEW_ERROR_M;
    if (self->count) TRY(call_number(self, self->arguments[0], "MAX_ERROR", 0, MESH_MAX_ERROR_M, &max_error));
    TRY(call_sync(self));
    if (physics_world_show_collider(open_physics(self), max_error, &self->error)) return call_then(self, count_meshes);
    return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
}

status command_collider_off(call *self) {
    physics_world_show_collider(open_physics(self), -1, NULL);
    return STATUS_OK;
}
