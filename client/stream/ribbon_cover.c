#include "stream/ribbon_cover.h"

#include "base/numbers.h"

#include <math.h>

#define MAX_ROUNDING_M 3.0
enum { MAX_NEAR = 8 };

/* A place, as the nearest piece of one road sees it. */
typedef struct lane {
    const terrane_ribbon *ribbon;
    double inside_m, half_width;
    double east, north; /* the way that the road runs */
    double beyond_m;    /* how far the place lies past the piece's end */
    bool is_past_cut;
} lane;

typedef struct survey {
    double x, y, reach_m;
    unsigned kinds;
    lane near[MAX_NEAR]; /* one for each object */
    size_t count;
} survey;

static lane measure(const survey *self, const terrane_ribbon *ribbon, size_t piece) {
    const terrane_ribbon_point *from = &ribbon->points[piece], *to = from + 1;
    double x = self->x - ribbon->x - from->x, y = self->y - ribbon->y - from->y;
    double east = to->x - from->x, north = to->y - from->y, length = MAX(sqrt(east * east + north * north), 1e-6);
    double ahead = (x * east + y * north) / length, t = clamp(ahead / length, 0, 1);
    double half_width = from->half_width + t * (to->half_width - from->half_width);
    x -= t * east, y -= t * north;
    bool is_past_cut = ahead < 0 ? !piece && ribbon->starts_square
                                 : ahead > length && piece + 2 == ribbon->count && ribbon->ends_square;
    return (lane){ribbon,         half_width - sqrt(x * x + y * y), half_width, east / length,
                  north / length, fabs(ahead - t * length),         is_past_cut};
}

static void visit(void *context, const terrane_ribbon *ribbon) {
    survey *self = context;
    if (ribbon->kind == TERRANE_RIBBON_DECK || !(self->kinds >> ribbon->kind & 1)) return;
    lane best = {.inside_m = -self->reach_m};
    for (size_t piece = 0; piece + 1 < ribbon->count; piece++) {
        lane each = measure(self, ribbon, piece);
        if (each.inside_m > best.inside_m) best = each;
    }
    if (!best.ribbon) return;
    lane *slot = self->near, *end = self->near + self->count, *furthest = self->near;
    for (; slot < end && slot->ribbon->order != ribbon->order; slot++)
        furthest = slot->inside_m < furthest->inside_m ? slot : furthest;
    if (slot == end && self->count < MAX_NEAR)
        self->near[self->count++] = best;
    else if (best.inside_m > (slot < end ? slot : furthest)->inside_m)
        *(slot < end ? slot : furthest) = best;
}

static double share_of(const lane *self, double inside_m, double blur_m) {
    if (!self || (self->is_past_cut && self->beyond_m > 1e-3)) return 0;
    return clamp(inside_m / blur_m + 0.5, 0, 1) - clamp((inside_m - 2 * self->half_width) / blur_m + 0.5, 0, 1);
}

/* How far inside both roads together, with the corners between them rounded. */
static double inside_both(const lane *a, const lane *b) {
    double narrower = MIN(a->half_width, b->half_width);
    double rounding = MIN(narrower, MAX_ROUNDING_M) * fabs(a->east * b->north - a->north * b->east) *
                      (1 - smoothstep(2 * MAX(a->beyond_m, b->beyond_m) / narrower));
    double overlap = MAX(rounding - fabs(a->inside_m - b->inside_m), 0.0);
    return MAX(a->inside_m, b->inside_m) + overlap * overlap / MAX(4 * rounding, 1e-6);
}

/* Of those that the place is on, the highest; else the nearest. */
static bool comes_before(const lane *a, const lane *b) {
    return a->inside_m >= 0 && b->inside_m >= 0 ? a->ribbon->order > b->ribbon->order : a->inside_m > b->inside_m;
}

ribbon_cover ribbon_cover_at(ribbon_set *ribbons, unsigned kinds, double x, double y, double blur_m) {
    double reach_m = MAX(MAX_ROUNDING_M, blur_m / 2);
    survey here;
    here.x = x, here.y = y, here.reach_m = reach_m, here.kinds = kinds, here.count = 0;
    ribbon_set_find(ribbons, (area){x - reach_m, y - reach_m, x + reach_m, y + reach_m}, visit, &here);
    if (!here.count) return (ribbon_cover){0};
    const lane *top = here.near, *other = NULL, *end = here.near + here.count;
    for (const lane *each = here.near; each < end; each++) top = comes_before(each, top) ? each : top;
    for (const lane *each = here.near; each < end; each++)
        other = each != top && (!other || each->inside_m > other->inside_m) ? each : other;

    ribbon_cover found = {{{top->ribbon->material, share_of(top, top->inside_m, blur_m)}}};
    if (!other) return found;
    terrane_share second = {other->ribbon->material, share_of(other, other->inside_m, blur_m)};
    if (second.id == found.shares[0].id) {
        double both = share_of(top, MIN(inside_both(top, other), top->half_width), blur_m);
        found.shares[0].weight = MAX(both, second.weight);
        return found;
    }
    if (other->ribbon->order > top->ribbon->order)
        found = (ribbon_cover){{second, found.shares[0]}};
    else
        found.shares[1] = second;
    found.shares[1].weight *= 1 - found.shares[0].weight;
    return found;
}
