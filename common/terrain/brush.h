/* Brush kernels: from what a person asked for to what it does to the ground. The server applies them down to the
 * world's spacing, and a client to whatever it shows meanwhile. */
#pragma once

#include "base/status.h"
#include "terrain/brush_planes.h"

enum { BRUSH_FULL = 1000 /* hardness and strength count in thousandths */, BRUSH_SHAPE_MAX_SIDE = 64 };
enum { BRUSH_MAX_MARGIN = 24, BRUSH_FINE_REACH = 2 /* metres that fine ground depends on, beyond those */ };

/* The numbers travel on the wire: append only. */
typedef enum brush_tool {
    BRUSH_RAISE,
    BRUSH_FLATTEN,
    BRUSH_SMOOTH,
    BRUSH_ROUGHEN,
    BRUSH_ERODE,
    BRUSH_RAMP,
    BRUSH_ERASE,
    BRUSH_PAINT,
    BRUSH_TINT,
    BRUSH_HOLE,
    BRUSH_FILL,
    BRUSH_PLANT,
    BRUSH_CLEAR,
    BRUSH_TOOL_COUNT
} brush_tool;

/* One touch of a brush. All integers, so that client and server start from the same bits. */
typedef struct brush_dab {
    brush_tool tool;
    int64_t x_mm, y_mm;
    int32_t radius_mm;
    int32_t amount_mm; /* a rise, negative to lower; or the height to reach */
    int32_t hardness;  /* the share of the radius that acts fully */
    int32_t weakness;  /* BRUSH_FULL less the strength */
    int64_t end_mm[3]; /* BRUSH_RAMP, and its paving */
    uint8_t material, rgb[3];
    int32_t shape_side;
    const uint8_t *shape; /* borrowed; the northern row first */
    bool is_on_ground[2]; /* a ramp's start and end; the server then takes their heights from the ground */
    bool is_paved;        /* a ramp that also paints its material; or that paint, which runs along it */

    /* BRUSH_PLANT and BRUSH_CLEAR: the scatter's id, or 0 for all. Whoever applies the dab puts the number in its place
     * that the planes or the pages know it by. */
    uint32_t scatter;
} brush_dab;

static inline bool brush_is_for_plants(brush_tool used) {
    return used == BRUSH_PLANT || used == BRUSH_CLEAR;
}

/* The planes that a tool changes, beside any heights. BRUSH_ERASE changes the other groups too. */
static inline plane_group brush_plane_group(brush_tool used) {
    if (brush_is_for_plants(used)) return GROUP_PLANTS;
    return used == BRUSH_PAINT ? GROUP_PAINT : used == BRUSH_TINT ? GROUP_TINT : GROUP_CELLS;
}

void brush_dab_write(buffer *out, const brush_dab *dab);

/* Fails the reader if any value is outside the limits of bounds.h. */
brush_dab brush_dab_read(wire_reader *in);

/* What a paved ramp paints on its level part. */
brush_dab brush_dab_paving(const brush_dab *ramp);

/* As its command is named. */
const char *brush_dab_name(const brush_dab *dab);

/* True if its effect depends on the ground that it meets. */
bool brush_reads_ground(brush_tool tool);

/* The samples of a level that the dab can change, counted from the origin. The level is 0 or below. */
rect brush_dab_samples_on(const brush_dab *dab, int32_t level);

/* Those of level 0. Never empty, also for a dab that falls between them. */
rect brush_dab_samples(const brush_dab *dab);

/* Fails unless the radius is at least the spacing of a world with that finest level. */
status brush_check_radius(double radius_m, int32_t finest_level, fault *why);

/* The width in which its weight goes from full to nothing. For a shape, that is one pixel. */
double brush_fade_mm(const brush_dab *dab);

/* False if all of the ground lies beyond the dab's radius, or within `inner_mm`. A shape has no inner part. */
bool brush_rim_may_meet(const brush_dab *dab, double inner_mm, area ground);

/* From 0 to 1. */
double brush_weight(const brush_dab *dab, double x_m, double y_m);

/* How far along a ramp's line the nearest point lies: 0 at its start, 1 at its end, and further beyond them. */
double brush_ramp_progress(const brush_dab *dab, double x_m, double y_m);

/* Whether a hole or a fill takes the cell whose middle this is. */
bool brush_takes_cell(const brush_dab *dab, double x_m, double y_m);

/* Heights of one level, the southern row first. */
typedef struct brush_ground {
    int32_t level;
    rect samples;
    const int32_t *mm;
    int32_t finest_level;       /* that the dab is worked out on */
    const double *joint_grades; /* optional, of a ramp whose ends lie outside `samples`; see brush_joint_grade */
} brush_ground;

/* The level whose samples set the grain of smoothing, roughening and erosion: the coarsest on which the radius spans
 * enough of them, but none above 0 and none below the finest. */
int32_t brush_grain_level(const brush_dab *dab, int32_t finest_level);

/* How many samples of a level a tool looks at around those that it changes; at most BRUSH_MAX_MARGIN metres. */
int32_t brush_margin(const brush_dab *dab, int32_t level, int32_t finest_level);

/* The grade at which the ground arrives at a ramp's start (0) or end (1). `ground` holds the margin around that. */
double brush_joint_grade(const brush_dab *dab, const brush_ground *ground, int end);

/* Fills one difference for each sample of `part`, which lies in `ground`. `ground->mm` is needed only by tools that
 * read it. For BRUSH_RAISE, the ground at the centre moves by exactly the amount, also between samples. */
void brush_height_differences(const brush_dab *dab, const brush_ground *ground, rect part, int32_t *out_mm);

/* The same as if the dab's weight were 1 everywhere. */
void brush_height_full_differences(const brush_dab *dab, const brush_ground *ground, rect part, int32_t *out_mm);
