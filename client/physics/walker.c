#include "physics/walker.h"

#include "base/numbers.h"
#include "physics/walker_room.h"

#define WALK_M_PER_S 4.0
#define RUN_M_PER_S 9.0
#define SWIM_M_PER_S 2.0
#define JUMP_M_PER_S 4.5 /* about a metre high */
#define GROUND_GRIP_M_PER_S2 40.0
#define AIR_GRIP_M_PER_S2 5.0
#define WATER_DRAG_PER_S 4.0
#define SLIDE_FRICTION 0.4
#define WEDGED_M_PER_S 1.0 /* one who rises or sinks faster is not, as at the top of a leap onto a slope */

#define STRIDE_M 0.2   /* the ground is looked at this often along a move */
#define LEDGE_M 0.4    /* the rim of a hole that the feet can still catch */
#define SHOULDER_M 1.2 /* ground this high at arm's length is a wall, which keeps the eye out of cliffs */
#define ARM_M 0.4
#define DUCK_M 0.45
#define BRUSH_M 0.01     /* the body may be this deep in a thing */
#define SWIM_DEPTH_M 1.3 /* of water over the feet */
#define FLOAT_DEPTH_M 1.45

enum { WEDGED_AFTER_STEPS = 30, PUSHES = 4 };

typedef struct surroundings {
    const environment *around;
    facets near;
} surroundings;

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

/* What the feet would stand on at a place: the ground, or a floor over it. Ground that is overhead counts as a hole. */
static ground_sample feel_footing(const walker *self, const surroundings *here, double x, double y) {
    ground_sample ground = feel_ground(here->around, x, y);
    if (ground.kind == TERRANE_NOT_HERE_YET) return ground;
    if (self->is_underground) ground.kind = TERRANE_HOLE;
    ground_sample floor = walker_room_floor(&here->near, (vector){x, y, self->feet.z});
    if (floor.kind != TERRANE_GROUND) return ground;
    if (ground.kind == TERRANE_HOLE) return floor;
    /* The foot of a steep face is left to the body, which slides around a rock where the feet would catch. */
    return floor.height >= ground.height + (is_walkable(&floor) ? 0 : STEP_M) ? floor : ground;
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

/* Also lifts the walker out of ground that has risen. Returns what is under the feet. */
static ground_sample find_state(walker *self, const surroundings *here, double water) {
    ground_sample ground = environment_ground(here->around, self->feet.x, self->feet.y);
    self->is_underground =
        self->feet.z - ground.height < -EYE_HEIGHT_M && (self->is_underground || ground.kind == TERRANE_HOLE);
    ground = feel_footing(self, here, self->feet.x, self->feet.y);
    bool touches = ground.kind == TERRANE_GROUND && self->feet.z - ground.height < 1e-6;
    if (touches) self->feet.z = ground.height;
    self->is_on_thing = touches && ground.is_thing;
    self->state = !touches ? WALKER_FALLING : is_walkable(&ground) ? WALKER_STANDING : WALKER_SLIDING;
    if (water - self->feet.z > SWIM_DEPTH_M) self->state = WALKER_SWIMMING;
    return ground;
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
    if (!is_slipping || fabs(self->velocity.z) > WEDGED_M_PER_S || fabs(self->feet.z - self->slide_mark_m) > STRIDE_M) {
        self->slide_mark_m = self->feet.z;
        self->wedged_steps = 0;
    }
    self->wedged_steps = MIN(self->wedged_steps + 1, WEDGED_AFTER_STEPS);
    return (self->state == WALKER_SLIDING || self->is_propped) && self->wedged_steps == WEDGED_AFTER_STEPS;
}

/* Whether a level move is stopped, and if so, the level normal of what stops it; zero if there is no way along it. */
static bool is_blocked(const walker *self, const surroundings *here, vector to, vector *wall) {
    const environment *around = here->around;
    ground_sample there = feel_footing(self, here, to.x, to.y);
    *wall = (vector){0};
    if (there.kind == TERRANE_NOT_HERE_YET) return true;
    double rise = there.height - self->feet.z;
    if (there.kind == TERRANE_GROUND && !there.is_thing && rise > LEDGE_M &&
        environment_ground(around, self->feet.x, self->feet.y).kind == TERRANE_HOLE) {
        return true;
    }
    if (there.kind == TERRANE_GROUND && there.height > MAX(self->feet.z, to.z) + 1e-9 && !is_walkable(&there)) {
        *wall = downhill_of(there.normal);
        return true;
    }
    if (self->is_underground) return false;
    vector hand = vector_step(to, vector_unit((vector){to.x - self->feet.x, to.y - self->feet.y, 0}), ARM_M);
    ground_sample ahead = feel_ground(around, hand.x, hand.y);
    *wall = downhill_of(ahead.normal);
    return ahead.kind == TERRANE_GROUND && ahead.height - self->feet.z > SHOULDER_M && !is_walkable(&ahead);
}

/* Puts the feet on the ground if they have reached it, or if it has fallen away no faster than one can walk down. The
 * edges of things are stepped down, as they are stepped up. */
static void meet_ground(walker *self, const surroundings *here, double level_m) {
    bool keeps_footing = self->state == WALKER_STANDING;
    ground_sample ground = feel_footing(self, here, self->feet.x, self->feet.y);
    double drop_m = MAX(1.01 * level_m, self->is_on_thing && is_walkable(&ground) ? STEP_M : 0);
    if (ground.kind != TERRANE_GROUND || self->feet.z - ground.height > (keeps_footing ? drop_m : 0)) return;
    self->feet.z = ground.height;
    if (is_walkable(&ground) || keeps_footing)
        self->velocity.z = MAX(self->velocity.z, 0.0);
    else
        self->velocity = deflect(self->velocity, ground.normal);
}

/* Pushes the body out of things, and returns how deep it still is. One who stands is only pushed aside, and so neither
 * climbs a wall nor is pressed into the floor. */
static double meet_things(walker *self, const surroundings *here) {
    room_touch touch = walker_room_touch(&here->near, self->feet);
    for (int i = 0; i < PUSHES && touch.depth > 1e-9; i++) {
        vector way = self->state == WALKER_STANDING ? downhill_of(touch.normal) : touch.normal;
        double push_m = MIN(touch.depth / MAX(vector_dot(way, touch.normal), 1e-3), STRIDE_M);
        self->feet = vector_step(self->feet, way, push_m);
        self->velocity = deflect(self->velocity, way);
        self->is_propped |= way.z > 0.1;
        meet_ground(self, here, push_m);
        touch = walker_room_touch(&here->near, self->feet);
    }
    return touch.depth;
}

/* From below, unbroken ground is a ceiling. */
static bool bumps_ground(const walker *self, const environment *around) {
    if (!self->is_underground) return false;
    ground_sample ground = environment_ground(around, self->feet.x, self->feet.y);
    return ground.kind == TERRANE_GROUND && self->feet.z - ground.height >= -EYE_HEIGHT_M;
}

/* False, leaving the walker as it was, if it would not fit. Walls must not push the feet where they could not go. */
static bool try_move(walker *self, const surroundings *here, vector to) {
    const walker before = *self;
    self->feet = to;
    meet_ground(self, here, hypot(to.x - before.feet.x, to.y - before.feet.y));
    double depth = meet_things(self, here);
    bool is_pushed = self->feet.x != to.x || self->feet.y != to.y;
    bool fits = depth <= BRUSH_M || depth <= walker_room_touch(&here->near, before.feet).depth;
    if (fits && !bumps_ground(self, here->around) &&
        !(is_pushed && is_blocked(&before, here, (vector){self->feet.x, self->feet.y, to.z}, &(vector){0})))
        return true;
    *self = before;
    return false;
}

/* One who has stepped up onto a sill under eaves could not walk off it upright. This is that step in reverse. */
static bool duck_off_edge(walker *self, const surroundings *here, vector to) {
    if (!self->is_on_thing || self->state != WALKER_STANDING) return false;
    room_touch head = walker_room_touch(&here->near, to);
    if (head.depth <= 0 || head.normal.z > -0.05) return false;
    vector way = vector_unit(vector_minus(to, self->feet)), low = {to.x, to.y, to.z - STEP_M};
    vector beyond = vector_step(low, way, DUCK_M);
    ground_sample there = feel_footing(self, here, beyond.x, beyond.y);
    if (there.kind == TERRANE_NOT_HERE_YET || (there.kind == TERRANE_GROUND && there.height > to.z - STRIDE_M / 2))
        return false;
    if (there.kind == TERRANE_GROUND) low.z = beyond.z = MAX(low.z, there.height);
    for (int part = 0; part <= 2; part++) {
        if (walker_room_touch(&here->near, vector_between(low, beyond, part / 2.0)).depth > BRUSH_M) return false;
    }
    self->feet = beyond;
    self->is_on_thing = false;
    return true;
}

static void move_briefly(walker *self, const surroundings *here, double seconds) {
    vector to = environment_confine(vector_step(self->feet, self->velocity, seconds)), wall;
    bool is_stopped = is_blocked(self, here, to, &wall);
    if (is_stopped) {
        self->velocity = deflect(self->velocity, wall);
        to = environment_confine(vector_step(self->feet, self->velocity, seconds));
        is_stopped = is_blocked(self, here, to, &wall);
    }
    if (!is_stopped && (duck_off_edge(self, here, to) || try_move(self, here, to))) return;
    self->velocity.x = self->velocity.y = 0;
    if (try_move(self, here, (vector){self->feet.x, self->feet.y, to.z})) return;
    self->is_propped |= self->velocity.z < 0;
    self->velocity.z = 0;
}

/* False if something has not come. A step gains less than a run's speed. */
static bool look_around(const walker *self, surroundings *here) {
    return walker_room_gather(&here->near, here->around, self->feet,
                              (vector_length(self->velocity) + RUN_M_PER_S) * dt);
}

/* Frees a walker that has begun in a thing, or that one has been put on. One who has walked in stays. */
static bool make_room(walker *self, surroundings *here) {
    if (!self->has_begun) {
        terrane_ray_result cave =
            environment_find_cave(here->around, vector_step(self->feet, (vector){0, 0, 1}, EYE_HEIGHT_M));
        if (cave == TERRANE_RAY_NOT_HERE_YET) return false;
        self->is_underground = self->is_shut_in = cave == TERRANE_RAY_HIT;
        self->has_begun = true;
    }
    if (!look_around(self, here)) return false;
    find_state(self, here, -INFINITY);
    if (!self->is_shut_in && walker_room_enclosure(here->around, self->feet) == ENCLOSURE_SHUT) {
        self->feet = walker_room_exit(here->around, self->feet);
        self->velocity = (vector){0};
        return false;
    }
    if (!look_around(self, here)) return false;
    if (walker_room_touch(&here->near, self->feet).depth <= 2 * BRUSH_M) return true;
    self->feet = walker_room_unstick(here->around, self->feet);
    return look_around(self, here);
}

static void take_step(walker *self, const walker_input *input, surroundings *here, const water_touch *water) {
    ground_sample ground = find_state(self, here, water->surface);
    if (self->state == WALKER_STANDING) stride(self, input, &ground);
    if (self->state == WALKER_SLIDING) slide(self, input, &ground);
    if (self->state == WALKER_SWIMMING) swim(self, input, water);
    if ((is_wedged(self) || self->state == WALKER_STANDING) && input->jumps) {
        self->velocity.z = JUMP_M_PER_S;
        self->state = WALKER_FALLING;
    }
    if (self->state == WALKER_FALLING) fall(self, wished_way(input));

    self->is_propped = false;
    int parts = 1 + (int)(vector_length(self->velocity) * dt / STRIDE_M);
    for (int i = 0; i < parts; i++) move_briefly(self, here, dt / parts);
    find_state(self, here, environment_water(here->around, self->feet).surface);
    if (self->state == WALKER_FALLING && self->is_propped) self->state = WALKER_SLIDING;
    enclosure found = walker_room_enclosure(here->around, self->feet);
    if (found != ENCLOSURE_UNKNOWN) self->is_shut_in = found == ENCLOSURE_SHUT;
}

void walker_step(walker *self, const walker_input *input, const environment *around) {
    surroundings here = {.around = around};
    water_touch water = environment_water(around, self->feet);
    if (environment_ground(around, self->feet.x, self->feet.y).kind != TERRANE_NOT_HERE_YET && water.is_here &&
        make_room(self, &here))
        take_step(self, input, &here, &water);
    else
        self->state = WALKER_WAITING;
    facets_free(&here.near);
}
