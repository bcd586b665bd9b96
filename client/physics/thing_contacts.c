#include "physics/thing_contacts.h"

#include "base/numbers.h"

#define SAME_PLACE_M 0.02
#define SAME_WAY 0.9999 /* the cosine between two normals */
#define FLUSH_M 1e-4
#define SEAM_DEPTH_M 0.02 /* a box that is sunk no deeper into a face slides over its edges */

/* The normal of the side that the point is on. */
static vector side_of(const facet *face, vector point) {
    return vector_times(face->normal, vector_dot(vector_minus(point, face->corners[0]), face->normal) < 0 ? -1 : 1);
}

/* Neighbouring triangles give the same contact, which would crowd out others. */
static void add_once(ground_contacts *self, ground_contact added) {
    for (int i = 0; i < self->count; i++) {
        const ground_contact *known = &self->items[i];
        if (vector_length(vector_minus(known->place, added.place)) < SAME_PLACE_M &&
            vector_dot(known->normal, added.normal) > SAME_WAY)
            return;
    }
    ground_contacts_add(self, added);
}

/* A ball, or a capsule between its ends. An edge that stands no higher than a deeper contact is no obstacle, and would
 * trip it on a level floor. */
static void touch_with_rod(const solid *body, const facets *near, vector from, vector to, ground_contacts *out) {
    bool is_ball = vector_length(vector_minus(from, to)) == 0;
    ground_contacts all = {.count = 0};
    for (const facet *each = near->items; each && each < near->items + near->count; each++) {
        nearest_pair pair =
            is_ball ? (nearest_pair){facet_nearest(each, from), from} : facet_nearest_to_segment(each, from, to);
        vector away = vector_minus(pair.on_segment, pair.on_facet), side = side_of(each, body->centre);
        double gap = vector_length(away);
        bool is_through = gap == 0 || (vector_dot(away, side) < 0 &&
                                       facet_is_crossed(each, body->centre, pair.on_segment, &(vector){0}));
        add_once(&all, is_through ? (ground_contact){pair.on_facet, side, body->half_size[0] + gap}
                                  : (ground_contact){pair.on_facet, vector_unit(away), body->half_size[0] - gap});
    }
    for (int i = 0; i < all.count; i++) {
        bool stands_out = true;
        for (int k = 0; k < i; k++) {
            const ground_contact *deeper = &all.items[k];
            stands_out &= vector_dot(vector_minus(all.items[i].place, deeper->place), deeper->normal) > FLUSH_M ||
                          vector_dot(all.items[i].normal, deeper->normal) > SAME_WAY;
        }
        if (stands_out) add_once(out, all.items[i]);
    }
}

/* How far a box reaches from its centre along a unit vector. */
static double extent_along(const solid *box, vector way) {
    double extent = 0;
    for (int k = 0; k < 3; k++) extent += box->half_size[k] * fabs(vector_dot(box->axes[k], way));
    return extent;
}

/* Cuts a segment down to its part within a box. False if there is none. */
static bool clip_to_box(const solid *box, vector ends[2]) {
    double first = 0, last = 1;
    vector from = ends[0], way = vector_minus(ends[1], from);
    for (int k = 0; k < 3; k++) {
        double start = vector_dot(vector_minus(from, box->centre), box->axes[k]), rate = vector_dot(way, box->axes[k]);
        if (rate == 0 && fabs(start) > box->half_size[k]) return false;
        if (rate == 0) continue;
        first = MAX(first, (-copysign(box->half_size[k], rate) - start) / rate);
        last = MIN(last, (copysign(box->half_size[k], rate) - start) / rate);
    }
    ends[0] = vector_step(from, way, first), ends[1] = vector_step(from, way, last);
    return first < last;
}

/* The shortest push that takes a box off a triangle: along one of the box's axes, or across one and the edge. */
static ground_contact push_off_edge(const solid *box, const facet *face, vector edge) {
    ground_contact best = {.depth = INFINITY};
    for (int i = 0; i < 12; i++) {
        vector way = i < 6 ? box->axes[i / 2] : vector_cross(box->axes[i / 2 - 3], edge);
        if (vector_length(way) < 0.01) continue;
        way = vector_times(vector_unit(way), i % 2 ? -1 : 1);
        double furthest = -INFINITY;
        for (int k = 0; k < 3; k++)
            furthest = MAX(furthest, vector_dot(vector_minus(face->corners[k], box->centre), way));
        double depth = furthest + extent_along(box, way);
        if (depth < best.depth) best = (ground_contact){.normal = way, .depth = depth};
    }
    return best;
}

/* Its corners that have passed through the face, and the face's edges that run through it. */
static void touch_with_box(const solid *box, const vector corners[8], const facet *face, ground_contacts *out) {
    vector side = side_of(face, box->centre), crossing;
    double sunk = extent_along(box, side) - vector_dot(vector_minus(box->centre, face->corners[0]), side);
    if (sunk <= 0) return;
    for (int i = 0; i < 8; i++) {
        double depth = vector_dot(vector_minus(face->corners[0], corners[i]), side);
        if (depth > 0 && facet_is_crossed(face, box->centre, corners[i], &crossing))
            add_once(out, (ground_contact){corners[i], side, depth});
    }
    for (int i = 0; i < 3; i++) {
        vector ends[2] = {face->corners[i], face->corners[(i + 1) % 3]};
        vector edge = vector_unit(vector_minus(ends[1], ends[0]));
        if (!clip_to_box(box, ends)) continue;
        ground_contact push = push_off_edge(box, face, edge);
        if (sunk < push.depth + SEAM_DEPTH_M) push = (ground_contact){.normal = side, .depth = MIN(sunk, push.depth)};
        for (int end = 0; end < 2; end++) add_once(out, (ground_contact){ends[end], push.normal, push.depth});
    }
}

void thing_contacts_find(const solid *self, const facets *near, ground_contacts *out) {
    out->count = 0;
    if (!near->count) return;
    if (self->shape == SOLID_BOX) {
        vector corners[8];
        for (int i = 0; i < 8; i++) corners[i] = solid_corner(self, i);
        for (size_t i = 0; i < near->count; i++) touch_with_box(self, corners, &near->items[i], out);
        return;
    }
    vector from = solid_end(self, -1), to = solid_end(self, 1);
    touch_with_rod(self, near, from, from, out);
    if (self->shape == SOLID_SPHERE) return;
    touch_with_rod(self, near, to, to, out);
    touch_with_rod(self, near, from, to, out);
}
