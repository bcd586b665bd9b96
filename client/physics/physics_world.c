#include "physics/physics_world.h"

#include "base/memory.h"
#include "base/numbers.h"

#define FOLLOW_DISTANCE_M 5.0
#define FOLLOW_PITCH (-20.0)
#define FOLLOW_CLEARANCE_M 0.6
#define MOST_OWED_S 0.5 /* a machine that falls further behind slows the world down instead */

physics_world *physics_world_create(terrane_client *client) {
    physics_world *self = memory_alloc(1, sizeof *self);
    self->around = environment_open(client);
    self->things = bodies_create(&self->around);
    self->step_share = 1;
    return self;
}

void physics_world_destroy(physics_world *self) {
    if (!self) return;
    terrane_collider_destroy(self->collider);
    bodies_destroy(self->things);
    environment_close(&self->around);
    free(self);
}

static vector place_of(const terrane_pose *eye) {
    return (vector){eye->x, eye->y, eye->z};
}

void physics_world_walk(physics_world *self, const terrane_pose *eye) {
    self->mode = EYE_WALKS;
    self->eye_placed = place_of(eye);
    self->person = (walker){.feet = {eye->x, eye->y, eye->z - EYE_HEIGHT_M}};
    self->feet_before = self->person.feet;
}

bool physics_world_follow(physics_world *self, uint32_t id, terrane_pose *eye) {
    if (!bodies_find(self->things, id)) return false;
    if (self->mode != EYE_FOLLOWS) eye->pitch = FOLLOW_PITCH;
    self->mode = EYE_FOLLOWS;
    self->followed = id;
    physics_world_place_eye(self, eye);
    return true;
}

uint32_t physics_world_throw(physics_world *self, const confetti_desc *desc) {
    self->revision++;
    self->throws++;
    return confetti_throw(self->things, &self->around, desc);
}

void physics_world_clear(physics_world *self) {
    self->revision++;
    bodies_clear(self->things);
}

void physics_world_notice_eye(physics_world *self, const terrane_pose *eye) {
    if (vector_length(vector_minus(place_of(eye), self->eye_placed)) == 0) return;
    if (self->mode == EYE_WALKS)
        physics_world_walk(self, eye);
    else
        self->mode = EYE_FLIES;
}

bool physics_world_gather(physics_world *self) {
    if (self->mode == EYE_WALKS) environment_keep(&self->around, self->person.feet);
    bodies_keep_ground(self->things);
    return environment_end_round(&self->around);
}

void physics_world_step(physics_world *self, const walker_input *input) {
    self->feet_before = self->person.feet;
    if (self->mode == EYE_WALKS) walker_step(&self->person, input, &self->around);
    bool moved_before = self->bodies_moved;
    self->bodies_moved = bodies_step(self->things);
    self->revision += self->bodies_moved || moved_before;
    self->step_share = 1;
    self->steps++;
}

void physics_world_run(physics_world *self, const walker_input *input, double seconds) {
    walker_input held = *input;
    self->jump_is_owed |= input->jumps; /* a frame may be shorter than a step */
    self->owed_s = MIN(self->owed_s + seconds, MOST_OWED_S);
    while (self->owed_s >= PHYSICS_STEP_S) {
        held.jumps = input->jumps || self->jump_is_owed;
        physics_world_gather(self);
        physics_world_step(self, &held);
        self->jump_is_owed = false;
        self->owed_s -= PHYSICS_STEP_S;
    }
    self->step_share = self->owed_s / PHYSICS_STEP_S;
    self->revision += self->bodies_moved;
}

/* Ground that has risen since the last step must not swallow the eye meanwhile. */
static vector keep_above_ground(const physics_world *self, vector place, double clearance) {
    ground_sample ground = environment_ground(&self->around, place.x, place.y);
    if (ground.kind == TERRANE_GROUND) place.z = MAX(place.z, ground.height + clearance);
    return place;
}

void physics_world_place_eye(physics_world *self, terrane_pose *eye) {
    const body_view *followed = self->mode == EYE_FOLLOWS ? bodies_find(self->things, self->followed) : NULL;
    vector place = place_of(eye);
    if (followed) {
        place = vector_step(body_pose_during(followed, self->step_share).centre, confetti_aim(eye), -FOLLOW_DISTANCE_M);
        if (!followed->is_underground) place = keep_above_ground(self, place, FOLLOW_CLEARANCE_M);
    } else if (self->mode == EYE_WALKS) {
        place = vector_between(self->feet_before, self->person.feet, self->step_share);
        if (self->person.has_begun && !self->person.is_underground) place = keep_above_ground(self, place, 0);
        place.z += EYE_HEIGHT_M;
    } else {
        self->mode = EYE_FLIES;
    }
    self->eye_placed = environment_confine(place);
    *eye = (terrane_pose){self->eye_placed.x, self->eye_placed.y, self->eye_placed.z, eye->heading, eye->pitch};
}

static void count_change(void *context, const terrane_mesh *before, const terrane_mesh *after) {
    (void)before, (void)after;
    physics_world *self = context;
    self->revision++;
    self->collider_revision++;
}

bool physics_world_show_collider(physics_world *self, double max_error_m, terrane_error *error) {
    terrane_collider_destroy(self->collider);
    terrane_client *client = self->around.client;
    terrane_collider_desc desc = {sizeof desc, max_error_m, .changed = count_change, .context = self};
    self->collider_error_m = max_error_m;
    self->collider_level = terrane_finest_level(client);
    self->collider = max_error_m < 0 ? NULL : terrane_collider_create_fine(client, self->collider_level, &desc, error);
    return self->collider || max_error_m < 0;
}

size_t physics_world_update_collider(physics_world *self, const terrane_pose *eye) {
    if (!self->collider) return 0;
    if (self->collider_level != terrane_finest_level(self->around.client))
        physics_world_show_collider(self, self->collider_error_m, NULL);
    const vector reach = {COLLIDER_VIEW_REACH_M, COLLIDER_VIEW_REACH_M, 0};
    vector low = environment_confine(vector_step(place_of(eye), reach, -1));
    vector high = environment_confine(vector_step(place_of(eye), reach, 1));
    terrane_collider_cover(self->collider, low.x, low.y, high.x, high.y, NULL);
    return terrane_collider_update(self->collider);
}

const terrane_mesh *physics_world_next_mesh(const physics_world *self, const terrane_pose *eye, int *cursor) {
    const int side_m = TERRANE_PAGE_SIDE >> -self->collider_level, across = 2 * COLLIDER_VIEW_REACH_M / side_m + 1;
    int32_t west = (int32_t)floor((eye->x - COLLIDER_VIEW_REACH_M) / side_m);
    int32_t south = (int32_t)floor((eye->y - COLLIDER_VIEW_REACH_M) / side_m);
    const terrane_mesh *mesh = NULL;
    for (; self->collider && !mesh && *cursor < across * across; ++*cursor) {
        mesh = terrane_collider_find(self->collider, west + *cursor % across, south + *cursor / across);
    }
    return mesh;
}
