#include "physics/walker.h"

#include "base/numbers.h"

#define WALK_M_PER_S 4.0
#define RUN_M_PER_S 9.0
#define SWIM_M_PER_S 2.0
#define JUMP_M_PER_S 4.5 /* about a metre high */
#define GROUND_GRIP_M_PER_S2 40.0
#define AIR_GRIP_M_PER_S2 5.0
#define WATER_DRAG_PER_S 4.0
#define SLIDE_FRICTION 0.4

#define STEEPEST_NORMAL_Z 0.7071 /* 45 degrees, which can still be walked */
#define STRIDE_M 0.2             /* the ground is looked at this often along a move */
#define LEDGE_M 0.4              /* the rim of a hole that the feet can still catch */
#define STEP_M 0.4               /* on fine ground, the highest face that is stepped over */
#define SHOULDER_M 1.2           /* ground this high at arm's length is a wall, which keeps the eye out of cliffs */
#define ARM_M 0.4
#define SWIM_DEPTH_M 1.3 /* of water over the feet */
#define FLOAT_DEPTH_M 1.45

enum { WEDGED_AFTER_STEPS = 30 };

static const double dt = PHYSICS_STEP_S;

const char *walker_state_name(walker_state state) {
    static const char *const names[] = {"waiting", "standing", "sliding", "falling", "swimming"};
    return names[state];
}

static bool is_walkable(const ground_sample *ground) {
    return ground->normal.z >= STEEPEST_NORMAL_Z;
}

/* Fine ground has kerbs and stones that a metre's spacing averages away. A steep face no higher than a step has the
 * slope of the metre around it. */
static ground_sample feel_ground(const environment *around, double x, double y) {
    ground_sample ground = environment_ground(around, x, y);
    double spacing_m = is_walkable(&ground) ? 1 : environment_spacing_m(around, (vector){x, y, 0}, 0);
    double level = hypot(ground.normal.x, ground.normal.y);
    if (spacing_m == 1 || level * spacing_m > STEP_M * ground.normal.z) return ground;
    double east = ground.normal.x / level, north = ground.normal.y / level;
    ground_sample above = environment_ground(around, x - east / 2, y - north / 2),
                  below = environment_ground(around, x + east / 2, y + north / 2);
    double rise = above.height - below.height;
    if (above.kind == TERRANE_GROUND && below.kind == TERRANE_GROUND)
        ground.normal = vector_unit((vector){east * rise, north * rise, 1});
    return ground;
}

/* Level, and at most of unit length. */
static vector wished_way(const walker_input *input) {
    double east, north;
    sin_cos_degrees(input->heading, &east, &north);
    vector way = {input->forward * east + input->right * north, input->forward * north - input->right * east, 0};
    return vector_length(way) > 1 ? vector_unit(way) : way;
}

/* Takes away the part that goes into a surface. */
static vector deflect(vector velocity, vector normal) {
    return vector_step(velocity, normal, -MIN(vector_dot(velocity, normal), 0.0));
}

/* The level direction in which a slope falls. */
static vector downhill_of(vector normal) {
    return vector_unit((vector){normal.x, normal.y, 0});
}

/* Also lifts the walker out of ground that has risen. */
static walker_state find_state(walker *self, const ground_sample *ground, double water) {
    double clearance = self->feet.z - ground->height;
    self->is_underground = clearance < -EYE_HEIGHT_M && (self->is_underground || ground->kind == TERRANE_HOLE);
    bool touches = ground->kind == TERRANE_GROUND && !self->is_underground && clearance < 1e-6;
    if (touches) self->feet.z = ground->height;
    if (water - self->feet.z > SWIM_DEPTH_M) return WALKER_SWIMMING;
    return !touches ? WALKER_FALLING : is_walkable(ground) ? WALKER_STANDING : WALKER_SLIDING;
}

static void stride(walker *self, const walker_input *input, const ground_sample *ground) {
    vector way = wished_way(input);
    double climb = -vector_dot(way, ground->normal) / ground->normal.z;
    double speed =
        (input->runs ? RUN_M_PER_S : WALK_M_PER_S) / sqrt(1 + climb * climb); /* the pace is along the slope */
    self->velocity.z = 0;
    self->velocity = vector_approach(self->velocity, vector_times(way, speed), GROUND_GRIP_M_PER_S2 * dt);
}

/* Steering never adds to a speed that is already a run's. */
static void fall(walker *self, vector way) {
    if (vector_dot(self->velocity, way) < WALK_M_PER_S)
        self->velocity = vector_step(self->velocity, way, AIR_GRIP_M_PER_S2 * dt);
    self->velocity.z -= GRAVITY_M_PER_S2 * dt;
    self->velocity = environment_drag(self->velocity);
}

static void slide(walker *self, const walker_input *input, const ground_sample *ground) {
    fall(self, deflect(wished_way(input), downhill_of(ground->normal)));
    self->velocity = vector_approach(deflect(self->velocity, ground->normal), (vector){0},
                                     SLIDE_FRICTION * GRAVITY_M_PER_S2 * ground->normal.z * dt);
}

/* Left alone, a swimmer drifts with the current, and up until the eyes are over the surface. */
static void swim(walker *self, const walker_input *input, const water_touch *water) {
    vector wish = vector_times(wished_way(input), SWIM_M_PER_S * (input->runs ? 1.5 : 1));
    wish = vector_step(wish, water->flow, 1);
    double to_surface = 2 * (water->surface - FLOAT_DEPTH_M - self->feet.z);
    wish.z = input->rise < 0 ? input->rise * SWIM_M_PER_S : MIN(to_surface, SWIM_M_PER_S * (1 + input->rise) / 2);
    self->velocity = vector_between(self->velocity, wish, WATER_DRAG_PER_S * dt);
}

/* Between two steep faces, a slide comes to nothing. The way out is a jump. */
static bool is_wedged(walker *self) {
    bool is_slipping = self->state == WALKER_SLIDING || self->state == WALKER_FALLING;
    if (!is_slipping || fabs(self->feet.z - self->slide_mark_m) > STRIDE_M) {
        self->slide_mark_m = self->feet.z;
        self->wedged_steps = 0;
    }
    self->wedged_steps = MIN(self->wedged_steps + 1, WEDGED_AFTER_STEPS);
    return self->state == WALKER_SLIDING && self->wedged_steps == WEDGED_AFTER_STEPS;
}

/* Whether a level move is stopped, and if so, the level normal of what stops it; zero if there is no way along it. */
static bool is_blocked(const walker *self, const environment *around, vector to, vector *wall) {
    ground_sample there = feel_ground(around, to.x, to.y);
    *wall = (vector){0};
    if (there.kind == TERRANE_NOT_HERE_YET) return true;
    if (self->is_underground) return false;
    double rise = there.height - self->feet.z;
    if (there.kind == TERRANE_GROUND && feel_ground(around, self->feet.x, self->feet.y).kind == TERRANE_HOLE &&
        rise > LEDGE_M) {
        return true;
    }
    if (there.kind == TERRANE_GROUND && there.height > MAX(self->feet.z, to.z) + 1e-9 && !is_walkable(&there)) {
        *wall = downhill_of(there.normal);
        return true;
    }
    vector hand = vector_step(to, vector_unit((vector){to.x - self->feet.x, to.y - self->feet.y, 0}), ARM_M);
    ground_sample ahead = feel_ground(around, hand.x, hand.y);
    *wall = downhill_of(ahead.normal);
    return ahead.kind == TERRANE_GROUND && ahead.height - self->feet.z > SHOULDER_M && !is_walkable(&ahead);
}

/* Puts the feet on the ground if they have reached it, or if it has fallen away no faster than one can walk down. */
static void meet_ground(walker *self, const environment *around, double level_m, bool keeps_footing) {
    ground_sample ground = feel_ground(around, self->feet.x, self->feet.y);
    double clearance = self->feet.z - ground.height;
    if (ground.kind != TERRANE_GROUND || self->is_underground || clearance > (keeps_footing ? 1.01 * level_m : 0))
        return;
    self->feet.z = ground.height;
    if (is_walkable(&ground) || keeps_footing)
        self->velocity.z = MAX(self->velocity.z, 0.0);
    else
        self->velocity = deflect(self->velocity, ground.normal);
}

static void move_briefly(walker *self, const environment *around, double seconds) {
    vector to = environment_confine(vector_step(self->feet, self->velocity, seconds)), wall;
    if (is_blocked(self, around, to, &wall)) {
        self->velocity = deflect(self->velocity, wall);
        to = environment_confine(vector_step(self->feet, self->velocity, seconds));
        if (is_blocked(self, around, to, &wall)) {
            self->velocity.x = self->velocity.y = 0;
            to.x = self->feet.x, to.y = self->feet.y;
        }
    }
    double level_m = hypot(to.x - self->feet.x, to.y - self->feet.y);
    self->feet = to;
    meet_ground(self, around, level_m, self->state == WALKER_STANDING);
}

void walker_step(walker *self, const walker_input *input, const environment *around) {
    ground_sample ground = feel_ground(around, self->feet.x, self->feet.y);
    water_touch water = environment_water(around, self->feet);
    if (ground.kind == TERRANE_NOT_HERE_YET || !water.is_here) {
        self->state = WALKER_WAITING;
        return;
    }
    self->state = find_state(self, &ground, water.surface);
    if (self->state == WALKER_STANDING) stride(self, input, &ground);
    if (self->state == WALKER_SLIDING) slide(self, input, &ground);
    if (self->state == WALKER_SWIMMING) swim(self, input, &water);
    if ((is_wedged(self) || self->state == WALKER_STANDING) && input->jumps) {
        self->velocity.z = JUMP_M_PER_S;
        self->state = WALKER_FALLING;
    }
    if (self->state == WALKER_FALLING) fall(self, wished_way(input));

    int parts = 1 + (int)(vector_length(self->velocity) * dt / STRIDE_M);
    for (int i = 0; i < parts; i++) move_briefly(self, around, dt / parts);
    ground = feel_ground(around, self->feet.x, self->feet.y);
    self->state = find_state(self, &ground, environment_water(around, self->feet).surface);
}
