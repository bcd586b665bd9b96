#include "history/road_remarks.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/road_grades.h"

#include <math.h>

#define DEEP_M 5.0
#define BURIED_M 1.0
#define STEP_M 0.25
enum { MAX_LINES_OF_A_KIND = 3 };

typedef enum remark_kind {
    TOO_STEEP,
    MISSES_ROAD,
    DEEP_CUT,
    HIGH_FILL,
    FLOODED,
    BURIED_BRIDGE,
    REMARK_KIND_COUNT
} remark_kind;

/* About a run of nodes, at the worst of them. */
typedef struct remark {
    const course *on;
    double x, y;
    double amount, length_m;
} remark;

typedef struct remark_list {
    remark *items;
    size_t count, capacity;
} remark_list;

/* 0 where there is nothing to say. */
static double amount_at(const course_node *node, remark_kind kind) {
    if (kind == FLOODED) return MAX(node->water - node->z, 0.0);
    double depth_m = kind == HIGH_FILL ? node->z - node->ground : node->ground - node->z;
    if (kind == BURIED_BRIDGE) return depth_m > BURIED_M && node->stretch == STRETCH_BRIDGE ? depth_m : 0;
    return depth_m > DEEP_M && node->stretch == STRETCH_ON_GROUND ? depth_m : 0;
}

static void find_runs(const course *on, remark_kind kind, remark_list *out) {
    remark *run = NULL;
    for (const course_stretch *stretch = on->stretches; stretch < on->stretches + on->stretch_count; stretch++) {
        bool has_end = stretch + 1 == on->stretches + on->stretch_count;
        for (size_t i = stretch->first_node; i < stretch[1].first_node + has_end; i++) {
            const course_node *node = &on->nodes.items[i];
            double amount = stretch->is_open || kind == FLOODED ? amount_at(node, kind) : 0;
            if (!(amount > 0)) {
                run = NULL;
                continue;
            }
            if (!run) {
                ARRAY_PUSH(out, (remark){.on = on});
                run = &out->items[out->count - 1];
            }
            if (amount > run->amount) run->x = node->x, run->y = node->y, run->amount = amount;
            if (i + 1 < on->nodes.count) run->length_m += node[1].along - node->along;
        }
    }
}

static void find_steep_runs(const course *on, remark_list *out) {
    SCOPED(station_list) stations = {0};
    remark *run = NULL;
    for (size_t stretch = 0; stretch < spline_stretch_count(&on->curve); stretch++) {
        steep_part part = on->marks[stretch] ? road_grades_measure(on, stretch, &stations) : (steep_part){0};
        if (part.grade == 0) {
            run = NULL;
            continue;
        }
        if (!run) {
            ARRAY_PUSH(out, (remark){.on = on});
            run = &out->items[out->count - 1];
        }
        station place = station_list_at(&stations, part.along);
        if (100 * part.grade > run->amount) run->x = place.x, run->y = place.y, run->amount = 100 * part.grade;
        run->length_m += part.length_m;
    }
}

static void find_misses(const road_meetings *meetings, remark_list *out) {
    const course_node *last = NULL;
    for (const road_meeting *each = meetings->items; each && each < meetings->items + meetings->count; each++) {
        const road_spot *spots = each->spots;
        const course_node *node = course_nearest_node(spots[0].on, spots[0].along);
        double apart_m =
            fabs(node->z - (spots[1].on ? course_nearest_node(spots[1].on, spots[1].along)->z : spots[1].z));
        if (!(apart_m > STEP_M) || node == last) continue;
        ARRAY_PUSH(out, (remark){spots[0].on, node->x, node->y, apart_m, 0});
        last = node;
    }
}

static int compare_worst_first(const void *a, const void *b) {
    const remark *first = a, *second = b;
    return (first->amount < second->amount) - (first->amount > second->amount);
}

static void write_line(const remark *self, remark_kind kind, buffer *notes) {
    double x = round(self->x) + 0.0, y = round(self->y) + 0.0, percent = 100 * self->on->max_grade;
    buffer_print(notes, "%s ", object_get_label(self->on->draped).text);
    if (kind == TOO_STEEP) {
        buffer_print(
            notes,
            "has a grade of %.1f %% at %.0f %.0f, and is over its maxGrade of %g %% for %.0f m, since its "
            "given heights, junctions or waters are that far apart; lengthen it, leave out a Z, or drape it afresh\n",
            self->amount, x, y, percent, ceil(self->length_m));
    } else if (kind == MISSES_ROAD) {
        buffer_print(
            notes,
            "meets a road at %.0f %.0f, but their heights differ by %.1f m; leave out a Z, or make it a bridge\n", x, y,
            self->amount);
    } else if (kind == FLOODED) {
        buffer_print(notes, "lies %.1f m under water at %.0f %.0f; leave out a Z, or make that stretch a tunnel\n",
                     self->amount, x, y);
    } else if (kind == BURIED_BRIDGE) {
        buffer_print(notes,
                     "has a bridge %.1f m below the ground at %.0f %.0f, which hides it; move the bridge's ends nearer "
                     "the gap, or raise them\n",
                     self->amount, x, y);
    } else {
        buffer_print(notes,
                     "lies %.1f m %s the ground at %.0f %.0f, and more than %g m for %.0f m; lengthen it, raise its "
                     "maxGrade of %g %%, or make that stretch a %s\n",
                     self->amount, kind == DEEP_CUT ? "below" : "above", x, y, DEEP_M, self->length_m, percent,
                     kind == DEEP_CUT ? "tunnel" : "bridge");
    }
}

static void write_lines(remark_list *found, remark_kind kind, buffer *notes) {
    static const char *const plurals[] = {"grades over maxGrade", "steps between roads", "deep cuts",
                                          "high fills",           "flooded places",      "buried bridges"};
    if (found->count) qsort(found->items, found->count, sizeof *found->items, compare_worst_first);
    size_t shown = found->count > MAX_LINES_OF_A_KIND ? 1 : found->count;
    for (size_t i = 0; i < shown; i++) write_line(&found->items[i], kind, notes);
    if (shown < found->count) buffer_print(notes, "that is the worst of %zu %s\n", found->count, plurals[kind]);
}

void road_remarks_write(const course *courses, size_t count, const road_meetings *meetings, buffer *notes) {
    remark_list found = {0};
    for (remark_kind kind = MISSES_ROAD; kind < REMARK_KIND_COUNT; kind++, found.count = 0) {
        if (kind == MISSES_ROAD) find_misses(meetings, &found);
        for (size_t i = 0; kind != MISSES_ROAD && i < count; i++) find_runs(&courses[i], kind, &found);
        write_lines(&found, kind, notes);
    }
    free(found.items);
}

void road_remarks_write_grades(const course *courses, size_t count, buffer *notes) {
    remark_list found = {0};
    for (size_t i = 0; i < count; i++) find_steep_runs(&courses[i], &found);
    write_lines(&found, TOO_STEEP, notes);
    free(found.items);
}
