#include "physics/bodies.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "physics/thing_contacts.h"

#include <ode/ode.h>
#include <string.h>

#define RELATIVE_DENSITY 0.5 /* to water, so they float half under */
#define WATER_DRAG_PER_S 2.5
#define FRICTION 0.6
#define ROLLING_FRICTION 0.12 /* of the radius: a ball stops on a slope of less than 7 degrees */
#define BOUNCE 0.3
#define TOUCH_M 0.02 /* a body wakes when a thing this near changes */
#define LOST_DEPTH_M 500.0
#define PILE_HEIGHT_M 3.0 /* what lies this near the ground rises with it, so that a pile stays a pile */

enum { MAX_PAIR_CONTACTS = 4, SOLVER_ITERATIONS = 20 };

typedef struct body {
    body_view view;
    dBodyID moving;
    dGeomID outline;

    /* As of the end of the last step. */
    bool knows_ground;
    double ground_height;
    water_touch water;
    ground_survey survey;
    facets near;
    uint64_t near_signature;
} body;

struct bodies {
    environment *around;
    dWorldID world;
    dSpaceID space;
    dJointGroupID contacts;
    ARRAY_OF(body *) all;
    uint32_t last_id;
    uint64_t revision;
    bool one_was_taken; /* which others may have lain on */
};

bodies *bodies_create(environment *around) {
    if (!dInitODE2(0) || !dAllocateODEDataForThread(dAllocateFlagBasicData)) abort(); /* out of memory */
    bodies *self = memory_alloc(1, sizeof *self);
    *self = (bodies){around, dWorldCreate(), dHashSpaceCreate(NULL), dJointGroupCreate(0), .last_id = 0};
    dRandSetSeed(0); /* the solver shuffles its rows, and a script should repeat */
    dHashSpaceSetLevels(self->space, 1, 1);
    dWorldSetGravity(self->world, 0, 0, -GRAVITY_M_PER_S2);
    dWorldSetQuickStepNumIterations(self->world, SOLVER_ITERATIONS);
    dWorldSetERP(self->world, 0.4);
    dWorldSetCFM(self->world, 1e-5);
    dWorldSetContactSurfaceLayer(self->world, 0.003);
    dWorldSetContactMaxCorrectingVel(self->world, 2);
    dWorldSetMaxAngularSpeed(self->world, 60);
    dWorldSetAutoDisableFlag(self->world, 1);
    dWorldSetAutoDisableLinearThreshold(self->world, 0.06);
    dWorldSetAutoDisableAngularThreshold(self->world, 0.25);
    dWorldSetAutoDisableAverageSamplesCount(self->world, 15);
    dWorldSetAutoDisableSteps(self->world, 30);
    return self;
}

static void destroy_body(body *each) {
    dGeomDestroy(each->outline);
    dBodyDestroy(each->moving);
    facets_free(&each->near);
    free(each);
}

void bodies_clear(bodies *self) {
    while (self->all.count) destroy_body(self->all.items[--self->all.count]);
}

void bodies_destroy(bodies *self) {
    if (!self) return;
    bodies_clear(self);
    free(self->all.items);
    dJointGroupDestroy(self->contacts);
    dSpaceDestroy(self->space);
    dWorldDestroy(self->world);
    dCloseODE();
    free(self);
}

/* All weigh the same, which keeps piles steady. */
static dGeomID shape_body(dSpaceID space, const body_desc *desc, dMass *mass) {
    const double *half = desc->half_size;
    if (desc->shape == SOLID_SPHERE) {
        dMassSetSphereTotal(mass, 1, half[0]);
        return dCreateSphere(space, half[0]);
    }
    if (desc->shape == SOLID_BOX) {
        dMassSetBoxTotal(mass, 1, 2 * half[0], 2 * half[1], 2 * half[2]);
        return dCreateBox(space, 2 * half[0], 2 * half[1], 2 * half[2]);
    }
    dMassSetCapsuleTotal(mass, 1, 3, half[0], 2 * (half[2] - half[0]));
    return dCreateCapsule(space, half[0], 2 * (half[2] - half[0]));
}

static void place_body(body *each, vector centre) {
    each->view.now.pose.centre = centre;
    dBodySetPosition(each->moving, centre.x, centre.y, centre.z);
}

static void set_velocities(const body *each, vector velocity, vector spin) {
    dBodySetLinearVel(each->moving, velocity.x, velocity.y, velocity.z);
    dBodySetAngularVel(each->moving, spin.x, spin.y, spin.z);
}

uint32_t bodies_add(bodies *self, const body_desc *desc) {
    if (self->all.count == PHYSICS_MAX_BODIES) {
        self->one_was_taken = true;
        destroy_body(self->all.items[0]);
        memmove(self->all.items, self->all.items + 1, --self->all.count * sizeof *self->all.items);
    }
    dMass mass;
    body *made = memory_alloc(1, sizeof *made);
    made->view = (body_view){++self->last_id, *desc, desc->pose, BODY_WAITING, false};
    made->moving = dBodyCreate(self->world);
    made->outline = shape_body(self->space, desc, &mass);
    dGeomSetBody(made->outline, made->moving);
    dGeomSetData(made->outline, made);
    dBodySetMass(made->moving, &mass);
    dBodySetFiniteRotationMode(made->moving, 1);
    dBodySetQuaternion(made->moving, desc->pose.rotation);
    place_body(made, environment_confine(desc->pose.centre));
    set_velocities(made, desc->velocity, desc->spin);
    ARRAY_PUSH(&self->all, made);
    return made->view.id;
}

void bodies_keep_ground(const bodies *self) {
    for (size_t i = 0; i < self->all.count; i++)
        environment_keep(self->around, self->all.items[i]->view.now.pose.centre);
}

static solid solid_of(const body *each) {
    const body_desc *now = &each->view.now;
    solid out = {now->shape, {now->half_size[0], now->half_size[1], now->half_size[2]}, .centre = now->pose.centre};
    const dReal *matrix = dBodyGetRotation(each->moving);
    for (int i = 0; i < 3; i++) out.axes[i] = (vector){matrix[i], matrix[4 + i], matrix[8 + i]};
    return out;
}

static double inner_radius(const body *each) {
    const double *half = each->view.now.half_size;
    return MIN(MIN(half[0], half[1]), half[2]);
}

/* Leaves what it knew as it was, if the ground or a thing is not here. */
static bool look_around(const bodies *self, body *each) {
    solid outline = solid_of(each);
    ground_survey survey = ground_survey_under(&outline, self->around);
    water_touch water = environment_water(self->around, outline.centre);
    vector reach = vector_times((vector){1, 1, 1}, solid_reach(&outline) + TOUCH_M);
    if (!survey.is_here || !water.is_here ||
        !facets_gather(&each->near, self->around, vector_minus(outline.centre, reach),
                       vector_step(outline.centre, reach, 1)))
        return false;
    if (!each->knows_ground) {
        terrane_ray_result cave = environment_find_cave(self->around, outline.centre);
        if (cave == TERRANE_RAY_NOT_HERE_YET) return false;
        each->view.is_underground = cave == TERRANE_RAY_HIT;
    }
    each->survey = survey;
    each->near_signature = facets_signature(&each->near);
    each->ground_height = environment_ground(self->around, outline.centre.x, outline.centre.y).height;
    each->water = water;
    return each->knows_ground = true;
}

/* Wakes a body whose ground, water or things have changed or come, and takes it up with ground that has risen. */
static void notice_changes(const bodies *self, body *each) {
    const body was = *each;
    if (!look_around(self, each)) {
        each->view.state = BODY_WAITING;
        dBodyDisable(each->moving);
        return;
    }
    if (was.view.state != BODY_WAITING && !self->one_was_taken && each->survey.signature == was.survey.signature &&
        each->near_signature == was.near_signature && each->water.surface == was.water.surface &&
        each->water.flow.x == was.water.flow.x && each->water.flow.y == was.water.flow.y) {
        return;
    }
    each->view.state = BODY_MOVING;
    dBodyEnable(each->moving);
    if (each->view.is_underground) return;
    solid outline = solid_of(each);
    vector centre = outline.centre;
    double clearance = was.knows_ground ? MIN(centre.z - was.ground_height, PILE_HEIGHT_M) : 0;
    if (clearance <= 0 && centre.z <= each->ground_height) clearance = solid_reach(&outline);
    centre.z = MAX(centre.z, each->ground_height + clearance);
    place_body(each, centre);
    each->view.before.centre = centre;
}

static void join(const bodies *self, dContactGeom where, const body *one, const body *other) {
    dContact contact = {.geom = where};
    contact.surface = (dSurfaceParameters){
        .mode = dContactApprox1 | dContactBounce, .mu = FRICTION, .bounce = BOUNCE, .bounce_vel = 1};
    if (!other && one->view.now.shape != SOLID_BOX) {
        contact.surface.mode |= dContactRolling;
        contact.surface.rho = ROLLING_FRICTION * inner_radius(one);
    }
    dJointAttach(dJointCreateContact(self->world, self->contacts, &contact), one->moving, other ? other->moving : NULL);
}

static void collide_pair(void *context, dGeomID first, dGeomID second) {
    body *one = dGeomGetData(first), *other = dGeomGetData(second);
    if (one->view.state == BODY_WAITING || other->view.state == BODY_WAITING) return;
    if (!dBodyIsEnabled(one->moving) && !dBodyIsEnabled(other->moving)) return;
    dContactGeom found[MAX_PAIR_CONTACTS];
    int count = dCollide(first, second, MAX_PAIR_CONTACTS, found, sizeof *found);
    for (int i = 0; i < count; i++) join(context, found[i], one, other);
    if (count) one->view.state = other->view.state = BODY_MOVING; /* ODE wakes a sleeper by its joints */
}

static void join_all(const bodies *self, const body *each, const ground_contacts *found) {
    for (int i = 0; i < found->count; i++) {
        const ground_contact *touch = &found->items[i];
        dContactGeom where = {.pos = {touch->place.x, touch->place.y, touch->place.z},
                              .normal = {touch->normal.x, touch->normal.y, touch->normal.z},
                              .depth = touch->depth};
        join(self, where, each, NULL);
    }
}

static void collide_with_world(const bodies *self, const body *each) {
    solid outline = solid_of(each);
    ground_contacts found;
    thing_contacts_find(&outline, &each->near, &found);
    join_all(self, each, &found);
    if (each->view.is_underground) return;
    ground_contacts_find(&outline, self->around, &each->survey, &found);
    join_all(self, each, &found);
}

static void feel_air_and_water(const bodies *self, const body *each) {
    const body_desc *now = &each->view.now;
    double under = clamp((each->water.surface - now->pose.centre.z) / (2 * inner_radius(each)) + 0.5, 0, 1);
    double kept = 1 / (1 + under / RELATIVE_DENSITY * WATER_DRAG_PER_S * PHYSICS_STEP_S);
    set_velocities(each, vector_step(vector_times(environment_drag(now->velocity), kept), each->water.flow, 1 - kept),
                   vector_times(now->spin, kept));
    if (under == 0) return;
    dBodyAddForce(each->moving, 0, 0, GRAVITY_M_PER_S2 * under / RELATIVE_DENSITY);
    dJointAttach(dJointCreateNull(self->world, self->contacts), each->moving, NULL); /* nothing rests without a joint */
}

/* Back along the path, which is known to be clear, to where it just touches. */
static vector stop_short(const body *each, vector from, vector path, const terrane_hit *hit) {
    double approach = fabs(vector_dot(vector_unit(path), vector_from(hit->normal)));
    return vector_step(from, vector_unit(path),
                       MAX(hit->distance - 0.9 * inner_radius(each) / approach, hit->distance / 2));
}

/* Where its centre's path ends, if no thing lets it through. A pile can press a slow body through a sheet too. */
static vector sweep_things(const bodies *self, const body *each) {
    vector from = each->view.before.centre, to = each->view.now.pose.centre, path = vector_minus(to, from);
    if (!each->near.count && vector_length(path) < inner_radius(each)) return to;
    terrane_thing_hit hit;
    terrane_ray_result result = environment_trace(self->around, from, path, &hit);
    return result == TERRANE_RAY_HIT            ? stop_short(each, from, path, &hit.at)
           : result == TERRANE_RAY_NOT_HERE_YET ? from
                                                : to;
}

/* Contacts cannot stop a body that passes the surface within one step. Its centre's path tells whether it did, and
 * whether it found a hole. */
static void sweep(const bodies *self, body *each) {
    vector from = each->view.before.centre, to = sweep_things(self, each), path = vector_minus(to, from);
    ground_sample ground = environment_ground(self->around, to.x, to.y);
    bool is_under = ground.kind != TERRANE_NOT_HERE_YET && to.z < ground.height;
    if (!each->view.is_underground && (is_under || vector_length(path) > inner_radius(each))) {
        terrane_ray ray = {{from.x, from.y, from.z}, {path.x, path.y, path.z}, vector_length(path)};
        terrane_hit hit;
        terrane_ray_result result = terrane_probe_ray(self->around->probe, &ray, &hit, NULL);
        if (result == TERRANE_RAY_HIT) {
            to = stop_short(each, from, path, &hit);
        } else if (result == TERRANE_RAY_NOT_HERE_YET) {
            to = from;
        }
        is_under &= result == TERRANE_RAY_MISS;
    }
    each->view.is_underground = is_under;
    place_body(each, to);
}

static void take_result(const bodies *self, body *each) {
    body_desc *now = &each->view.now;
    now->pose.centre = environment_confine(vector_from(dBodyGetPosition(each->moving)));
    memcpy(now->pose.rotation, dBodyGetQuaternion(each->moving), sizeof now->pose.rotation);
    now->velocity = vector_from(dBodyGetLinearVel(each->moving));
    now->spin = vector_from(dBodyGetAngularVel(each->moving));
    sweep(self, each);
    if (!dBodyIsEnabled(each->moving)) each->view.state = BODY_RESTING;
    if (!look_around(self, each)) each->view.state = BODY_WAITING;
}

static bool is_lost(const body *each) {
    return each->view.is_underground && each->view.now.pose.centre.z < each->ground_height - LOST_DEPTH_M;
}

bool bodies_step(bodies *self) {
    uint64_t revision = terrane_get_info(self->around->client)->revision;
    bool moves = false;
    for (size_t i = 0; i < self->all.count; i++) {
        body *each = self->all.items[i];
        each->view.before = each->view.now.pose;
        if (revision != self->revision || self->one_was_taken || each->view.state == BODY_WAITING)
            notice_changes(self, each);
        moves |= each->view.state == BODY_MOVING;
    }
    self->revision = revision;
    self->one_was_taken = false;
    if (!moves) return false;

    dSpaceCollide(self->space, self, collide_pair);
    for (size_t i = 0; i < self->all.count; i++) {
        const body *each = self->all.items[i];
        if (each->view.state != BODY_MOVING) continue;
        collide_with_world(self, each);
        feel_air_and_water(self, each);
    }
    if (!dWorldQuickStep(self->world, PHYSICS_STEP_S)) abort(); /* out of memory */
    dJointGroupEmpty(self->contacts);

    size_t kept = 0;
    for (size_t i = 0; i < self->all.count; i++) {
        body *each = self->all.items[i];
        if (each->view.state == BODY_MOVING) take_result(self, each);
        if (is_lost(each))
            destroy_body(each);
        else
            self->all.items[kept++] = each;
    }
    self->all.count = kept;
    return true;
}

size_t bodies_count(const bodies *self) {
    return self->all.count;
}

const body_view *bodies_at(const bodies *self, size_t index) {
    return &self->all.items[index]->view;
}

const body_view *bodies_find(const bodies *self, uint32_t id) {
    for (size_t i = 0; i < self->all.count; i++) {
        if (self->all.items[i]->view.id == id) return &self->all.items[i]->view;
    }
    return NULL;
}

body_pose body_pose_during(const body_view *self, double share) {
    body_pose pose = {.centre = vector_between(self->before.centre, self->now.pose.centre, share)};
    const double *from = self->before.rotation, *to = self->now.pose.rotation;
    for (int i = 0; i < 4; i++) pose.rotation[i] = from[i] + (to[i] - from[i]) * share;
    dNormalize4(pose.rotation);
    return pose;
}
