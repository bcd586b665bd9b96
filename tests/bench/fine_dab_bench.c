/* What single dabs cost in a world of 0.25 m, beside the same dabs in a world of 1 m. */
#include "bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "history/intent.h"

#include <stdio.h>

enum { ROUNDS = 3 };

#define LAND(spacing)                                                                                                  \
    "new Terrain(Ground) { spacing = " spacing "; }; new TerrainStamp() { generator = hills; size = 90000 90000; };"

typedef struct dab_cost {
    double seconds, log_bytes, pages;
} dab_cost;

/* Works the dab out and applies it, on a copy of the world. */
static status measure(world *land, const brush_dab *dab, dab_cost *out, fault *why) {
    double seconds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        SCOPED(edit_draft) draft = {0};
        world *trial = world_fork(&land->now);
        double start = clock_cpu_seconds();
        status result = intent_brush(trial, 0, dab, &draft, why);
        if (result == STATUS_OK) result = world_apply(trial, buffer_bytes(&draft.effects), FORWARDS, NULL, why);
        seconds[round] = clock_cpu_seconds() - start;
        out->log_bytes = (double)draft.effects.size, out->pages = (double)trial->now.strokes->change_count;
        world_close(trial);
        TRY(result);
    }
    out->seconds = bench_median(seconds, ROUNDS);
    return STATUS_OK;
}

static status compare(world *coarse, world *fine, fault *why) {
    static const struct {
        brush_tool tool;
        int32_t radius_m, amount_m, hardness;
    } cases[] = {{BRUSH_RAISE, 512, 200, 0},
                 {BRUSH_FLATTEN, 512, 0, 500},
                 {BRUSH_SMOOTH, 512, 0, 0},
                 {BRUSH_PAINT, 512, 0, 0},
                 {BRUSH_FLATTEN, 512, 0, BRUSH_FULL},
                 {BRUSH_HOLE, 512, 0, BRUSH_FULL},
                 {BRUSH_RAISE, 24, 1, 0},
                 {BRUSH_RAISE, 2, 1, 0},
                 {BRUSH_FLATTEN, 2, 0, 0}};
    printf("dab      radius hardness   ms at 0.25 m   against 1 m: time    log  pages\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const brush_dab *dab = &(brush_dab){cases[i].tool, .radius_mm = cases[i].radius_m * 1000,
                                            cases[i].amount_m * 1000, cases[i].hardness};
        dab_cost base = {0}, own = {0};
        TRY(measure(coarse, dab, &base, why));
        TRY(measure(fine, dab, &own, why));
        printf("%-8s %4d m %8.1f %14.2f %18.2fx %5.2fx %5.2fx\n", brush_dab_name(dab), dab->radius_mm / 1000,
               (double)dab->hardness / BRUSH_FULL, own.seconds * 1000, own.seconds / base.seconds,
               own.log_bytes / base.log_bytes, own.pages / base.pages);
    }
    return STATUS_OK;
}

BENCHMARK(fine_dab) {
    (void)context;
    world_file coarse = {0}, fine = {0};
    status result = bench_make_world("coarse", LAND("1"), &coarse, why);
    if (result == STATUS_OK) result = bench_make_world("fine", LAND("0.25"), &fine, why);
    if (result == STATUS_OK) result = compare(coarse.content, fine.content, why);
    world_file_close(&coarse);
    world_file_close(&fine);
    return result;
}
