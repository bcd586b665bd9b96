#include "physics/ground_contacts.h"

#include "base/numbers.h"

#define TOLERANCE_M 1e-6
#define NUDGE_M 1e-3

/* Beside a hole, what is further under the surface than this has come from the side, and is not pushed up. */
#define RIM_THICKNESS_M 0.25

typedef struct search {
    const solid *body;
    const environment *around;
    double highest, thickness, spacing_m;
    ground_contacts *found;
} search;

/* Samples, both ends included. */
typedef struct sample_range {
    int32_t x0, y0, x1, y1;
} sample_range;

double solid_reach(const solid *self) {
    return self->shape == SOLID_BOX ? vector_length(vector_from(self->half_size)) : self->half_size[2];
}

vector solid_end(const solid *self, double sign) {
    return vector_step(self->centre, self->axes[2], sign * (self->half_size[2] - self->half_size[0]));
}

vector solid_corner(const solid *self, int index) {
    vector corner = self->centre;
    for (int k = 0; k < 3; k++)
        corner = vector_step(corner, self->axes[k], (index >> k & 1 ? 1 : -1) * self->half_size[k]);
    return corner;
}

/* The corners of the cells under a circle. */
static sample_range samples_around(const search *self, vector centre, double radius) {
    double per_metre = 1 / self->spacing_m;
    return (sample_range){
        (int32_t)floor((centre.x - radius) * per_metre), (int32_t)floor((centre.y - radius) * per_metre),
        (int32_t)floor((centre.x + radius) * per_metre) + 1, (int32_t)floor((centre.y + radius) * per_metre) + 1};
}

/* Returns what the cell north-east of the sample is. */
static terrane_ground read_sample(const search *self, int32_t x, int32_t y, vector *out) {
    *out = (vector){x * self->spacing_m, y * self->spacing_m, 0};
    vector within = environment_confine(*out);
    return terrane_probe_height(self->around->probe, within.x, within.y, &out->z);
}

ground_survey ground_survey_under(const solid *self, const environment *around) {
    ground_survey survey = {.is_here = true,
                            .highest = -INFINITY,
                            .spacing_m = environment_spacing_m(around, self->centre, solid_reach(self))};
    const search looking = {self, around, .spacing_m = survey.spacing_m};
    sample_range range = samples_around(&looking, self->centre, solid_reach(self));
    for (int32_t y = range.y0; y <= range.y1; y++) {
        for (int32_t x = range.x0; x <= range.x1; x++) {
            vector sample;
            terrane_ground kind = read_sample(&looking, x, y, &sample);
            survey.is_here &= kind >= TERRANE_GROUND;
            survey.has_hole |= kind == TERRANE_HOLE;
            survey.highest = MAX(survey.highest, sample.z);
            survey.signature = survey.signature * 0x100000001b3u +
                               scramble((uint32_t)round_to_int32(sample.z * 1000) * 4 + (uint32_t)kind);
        }
    }
    return survey;
}

void ground_contacts_add(ground_contacts *self, ground_contact contact) {
    if (contact.depth <= 0) return;
    int at = MIN(self->count, MAX_GROUND_CONTACTS - 1);
    if (at < self->count && contact.depth <= self->items[at].depth) return;
    self->count = at + 1;
    for (; at > 0 && self->items[at - 1].depth < contact.depth; at--) self->items[at] = self->items[at - 1];
    self->items[at] = contact;
}

static void touch_triangle(vector centre, double radius, const vector corners[3], ground_contacts *out) {
    vector normal =
        vector_unit(vector_cross(vector_minus(corners[1], corners[0]), vector_minus(corners[2], corners[0])));
    double height = vector_dot(vector_minus(centre, corners[0]), normal), distance = INFINITY;
    if (height <= 0 || height >= radius) return;
    vector nearest = vector_step(centre, normal, -height);
    for (int i = 0; i < 3; i++) {
        vector from = corners[i], to = corners[(i + 1) % 3];
        if (vector_dot(vector_cross(vector_minus(to, from), vector_minus(centre, from)), normal) >= 0) continue;
        vector on_edge = vector_nearest_on(centre, from, to);
        double to_edge = vector_length(vector_minus(centre, on_edge));
        if (to_edge < distance) distance = to_edge, nearest = on_edge;
    }
    vector away = vector_minus(centre, nearest);
    ground_contacts_add(out, (ground_contact){nearest, vector_unit(away), radius - vector_length(away)});
}

/* A point, with a ball of `radius` around it, that is under the surface. False if it is not. */
static bool touch_from_within(const search *self, vector point, double radius) {
    if (point.z >= self->highest) return false;
    ground_sample ground = environment_ground(self->around, point.x, point.y);
    double sunk = ground.height - point.z;
    if (ground.kind != TERRANE_GROUND || sunk < 0) return false;
    if (sunk < self->thickness)
        ground_contacts_add(self->found, (ground_contact){point, ground.normal, sunk * ground.normal.z + radius});
    return true;
}

static void touch_with_ball(const search *self, vector centre, double radius) {
    if (centre.z - radius >= self->highest || touch_from_within(self, centre, radius)) return;
    ground_contacts each = {.count = 0};
    sample_range range = samples_around(self, centre, radius);
    for (int32_t y = range.y0; y < range.y1; y++) {
        for (int32_t x = range.x0; x < range.x1; x++) {
            vector cell[4];
            if (read_sample(self, x, y, &cell[0]) != TERRANE_GROUND) continue;
            for (int i = 1; i < 4; i++) read_sample(self, x + i % 2, y + i / 2, &cell[i]);
            touch_triangle(centre, radius, (vector[]){cell[0], cell[1], cell[3]}, &each);
            touch_triangle(centre, radius, (vector[]){cell[0], cell[3], cell[2]}, &each);
        }
    }
    /* An edge that stands no higher than a deeper contact is no obstacle, and would trip a ball on level ground. */
    for (int i = 0; i < each.count; i++) {
        bool stands_out = true;
        for (int k = 0; k < i; k++) {
            stands_out &=
                vector_dot(vector_minus(each.items[i].place, each.items[k].place), each.items[k].normal) > TOLERANCE_M;
        }
        if (stands_out) ground_contacts_add(self->found, each.items[i]);
    }
}

/* A rod of `radius` passes through `point` along the unit vector `way`, over an edge that runs level along `edge`. It
 * rests on that edge only if it clears the ground better on both sides. */
static void touch_crest(const search *self, vector point, vector way, double radius, vector edge) {
    ground_sample here = environment_ground(self->around, point.x, point.y);
    double sunk = here.height - point.z;
    edge.z = -vector_dot(edge, here.normal) / here.normal.z;
    vector normal = vector_unit(vector_cross(way, edge));
    if (normal.z < 0) normal = vector_times(normal, -1);
    double depth = sunk * normal.z + radius;
    if (depth <= 0 || sunk > self->thickness) return;
    bool is_solid = false;
    for (int side = -1; side <= 1; side += 2) {
        vector beside = vector_step(point, way, side * NUDGE_M);
        ground_sample there = environment_ground(self->around, beside.x, beside.y);
        if (there.kind != TERRANE_GROUND) continue;
        if (there.height - beside.z >= sunk) return;
        is_solid = true;
    }
    if (is_solid)
        ground_contacts_add(self->found, (ground_contact){vector_step(point, normal, -radius), normal, depth});
}

/* The ground's edges lie where x, y or x - y is a whole number of samples. */
static void touch_with_rod(const search *self, vector from, vector to, double radius) {
    static const vector across[] = {{1, 0, 0}, {0, 1, 0}, {1, -1, 0}}, along[] = {{0, 1, 0}, {1, 0, 0}, {1, 1, 0}};
    if (MIN(from.z, to.z) - radius >= self->highest) return;
    vector way = vector_unit(vector_minus(to, from));
    for (int family = 0; family < 3; family++) {
        double start = vector_dot(from, across[family]) / self->spacing_m,
               end = vector_dot(to, across[family]) / self->spacing_m;
        for (int32_t line = (int32_t)floor(MIN(start, end)) + 1; line < MAX(start, end); line++) {
            touch_crest(self, vector_between(from, to, (line - start) / (end - start)), way, radius, along[family]);
        }
    }
}

/* Whether a sample is the corner of some ground, and the furthest of its neighbours along `normal`. */
static bool is_peak(const search *self, int32_t x, int32_t y, vector peak, vector normal) {
    static const int steps[6][2] = {{-1, 0}, {-1, -1}, {0, -1}, {1, 0}, {1, 1}, {0, 1}};
    vector other;
    bool is_solid = read_sample(self, x, y, &other) == TERRANE_GROUND;
    for (int i = 0; i < 6; i++) {
        terrane_ground kind = read_sample(self, x + steps[i][0], y + steps[i][1], &other);
        if (vector_dot(vector_minus(other, peak), normal) > -TOLERANCE_M) return false;
        is_solid |= i < 3 && kind == TERRANE_GROUND;
    }
    return is_solid;
}

/* The shortest push that takes a box or a capsule off a point. Its depth is not positive for a point outside. */
static ground_contact push_off(const solid *body, vector point) {
    if (body->shape == SOLID_CAPSULE) {
        vector away = vector_minus(vector_nearest_on(point, solid_end(body, -1), solid_end(body, 1)), point);
        return (ground_contact){point, vector_unit(away), body->half_size[0] - vector_length(away)};
    }
    ground_contact push = {point, .depth = INFINITY};
    for (int i = 0; i < 3; i++) {
        double offset = vector_dot(vector_minus(point, body->centre), body->axes[i]);
        if (body->half_size[i] - fabs(offset) >= push.depth) continue;
        push.depth = body->half_size[i] - fabs(offset);
        push.normal = vector_times(body->axes[i], offset < 0 ? 1 : -1);
    }
    return push;
}

static void touch_peaks(const search *self) {
    sample_range range = samples_around(self, self->body->centre, solid_reach(self->body));
    for (int32_t y = range.y0 + 1; y < range.y1; y++) {
        for (int32_t x = range.x0 + 1; x < range.x1; x++) {
            vector sample;
            read_sample(self, x, y, &sample);
            ground_contact push = push_off(self->body, sample);
            if (push.depth > 0 && push.normal.z > 0 && is_peak(self, x, y, sample, push.normal))
                ground_contacts_add(self->found, push);
        }
    }
}

static void touch_with_box(const search *self) {
    vector corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = solid_corner(self->body, i);
        touch_from_within(self, corners[i], 0);
    }
    for (int i = 0; i < 8; i++) {
        for (int bit = 1; bit < 8; bit *= 2) {
            if (!(i & bit)) touch_with_rod(self, corners[i], corners[i | bit], 0);
        }
    }
}

void ground_contacts_find(const solid *self, const environment *around, const ground_survey *survey,
                          ground_contacts *out) {
    out->count = 0;
    if (self->centre.z - solid_reach(self) >= survey->highest) return;
    search looking = {self, around, survey->highest, survey->has_hole ? RIM_THICKNESS_M : INFINITY, survey->spacing_m,
                      out};
    double radius = self->half_size[0];
    if (self->shape == SOLID_SPHERE) {
        touch_with_ball(&looking, self->centre, radius);
        return;
    }
    if (self->shape == SOLID_BOX) {
        touch_with_box(&looking);
    } else {
        touch_with_ball(&looking, solid_end(self, -1), radius);
        touch_with_ball(&looking, solid_end(self, 1), radius);
        touch_with_rod(&looking, solid_end(self, -1), solid_end(self, 1), radius);
    }
    touch_peaks(&looking);
}
