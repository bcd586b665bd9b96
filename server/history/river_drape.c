/* A draped river runs just below its lower bank, and cuts through whatever would make it climb. */
#include "history/water_drape.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/river_course.h"

#include <math.h>

#define STEP_M 6.0
#define ROUNDING_M 0.002
#define REMARKABLE_CUT_M 10.0
#define REMARKABLE_CHANGE_M 0.05
enum { MAX_NODES = 2000000 /* more river than this many steps gets longer ones */ };

/* The worst of its sort among all rivers. */
typedef struct remark {
    double metres, x, y;
    const object *of;
} remark;

typedef struct remarks {
    remark cut, moved;
} remarks;

static void consider(remark *worst, double metres, const course *line, const course_node *node) {
    if (metres > worst->metres) *worst = (remark){metres, node->x, node->y, line->draped};
}

/* Even with all its heights given, a river must meet other water. So it is looked at whole. */
static bool begin(course *line, drape_target target) {
    if (!course_begin(line, target, INFINITY)) return false;
    if (line->stretch_count) return true;
    if (line->has_new_z) course_store(line);
    course_free(line);
    return course_begin(line, (drape_target){target.draped, NULL}, INFINITY);
}

static void finish(river_course *river, remarks *worst) {
    course *line = &river->line;
    for (size_t i = 0; i < line->nodes.count; i++) {
        const course_node *node = &line->nodes.items[i];
        if (!node->is_fixed && node->stretch == STRETCH_ON_GROUND)
            consider(&worst->cut, node->ground - node->z, line, node);
    }
    SCOPED(spline) given = {0};
    spline_read_points(line->draped, &given);
    for (size_t i = 0; i <= line->stretch_count; i++) {
        course_node *node = &line->nodes.items[line->stretches[i].first_node];
        double given_z = given.points.items[line->first_stretch + i].z;
        if (node->is_fixed && fabs(node->z - given_z) < ROUNDING_M) node->z = given_z;
        if (!node->is_fixed || node->z == given_z) continue;
        consider(&worst->moved, fabs(node->z - given_z), line, node);
        line->has_new_z = true;
        node->z = round(node->z * 1000) / 1000 + 0.0;
    }
    bool is_open = false;
    for (size_t i = 0; i < line->stretch_count; i++) is_open |= line->stretches[i].is_open;
    course_settle(line);
    if (is_open || line->has_new_z) course_store(line); /* so that an export reads back as it was written */
    course_free(line);
    free(river->bounds);
}

static void write_remarks(const remarks *worst, buffer *notes) {
    const remark *cut = &worst->cut, *moved = &worst->moved;
    if (cut->of) {
        buffer_print(notes, "%s cuts %.0f m deep at %.0f %.0f, since a river never runs uphill from its first point\n",
                     object_get_label(cut->of).text, cut->metres, cut->x + 0.0, cut->y + 0.0);
    }
    if (moved->of) {
        buffer_print(notes,
                     "the Z of %s at %.0f %.0f is changed by %.2f m, since a river never runs uphill, and meets other "
                     "water at its surface\n",
                     object_get_label(moved->of).text, moved->x + 0.0, moved->y + 0.0, moved->metres);
    }
}

status river_drape_all(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why) {
    (void)why;
    SCOPED_MEMORY river_course *rivers = memory_alloc(targets->count, sizeof *rivers);
    size_t count = 0;
    double length_m = 0;
    for (size_t i = 0; i < targets->count; i++) {
        course *line = &rivers[count].line;
        if (!begin(line, targets->items[i])) continue;
        length_m += line->stretches[line->stretch_count].start_m;
        count++;
    }
    if (!count) return STATUS_OK;
    for (river_course *each = rivers; each < rivers + count; each++) {
        course_lay_nodes(&each->line, ground, MAX(STEP_M, length_m / MAX_NODES), NULL, 0);
        each->bounds = memory_alloc(each->line.nodes.count, sizeof *each->bounds);
    }
    river_surroundings_survey(ground, rivers, count);
    river_confluences_fit(rivers, count);
    remarks worst = {{.metres = REMARKABLE_CUT_M}, {.metres = REMARKABLE_CHANGE_M}};
    for (size_t i = 0; i < count; i++) finish(&rivers[i], &worst);
    write_remarks(&worst, notes);
    return STATUS_OK;
}
