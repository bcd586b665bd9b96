/* What 10,000 stamps cost a page that most of them do not touch, and one that they all do. */
#include "bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdio.h>

enum { STAMPS = 10000, PROBES = 48, ROUNDS = 41, SOURCE_SIDE = 257, SPAN_M = PAGE_SIDE << 9 };

static double random_share(uint32_t stamp_number, uint32_t use) {
    return scramble(stamp_number * 8 + use + 1) / 4294967296.0;
}

/* Files are the hard case: a generator would make the fine page, which the coarse one is held against, far dearer.
 * Widths are spread evenly over their logarithm, from an eighth of the widest up. */
static void write_stamp(uint32_t number, double widest_m, buffer *out) {
    double size = widest_m * pow(8, -random_share(number, 0));
    buffer_print(out,
                 "new TerrainStamp(S%u) { file = \"hills.r32\"; heightScale = 0.1; position = %.1f %.1f 0; size = %.1f "
                 "%.1f; angle = %.1f; "
                 "falloff = %.1f; };\n",
                 number, SPAN_M * random_share(number, 1), SPAN_M * random_share(number, 2), size, size,
                 360 * random_share(number, 3), size / 4);
}

static double time_page(world *source, composer *tool, page_key key) {
    static height_page page;
    double started = clock_seconds();
    bench_compose(source, tool, key, &page);
    return clock_seconds() - started;
}

/* Times the page in the crowd, and in a world of only the stamps that touch it, in turn. */
static status compare_page(world *crowd, double widest_m, page_key key, composer *tool, double totals[3], fault *why) {
    buffer objects = {0};
    page_plan plan = snapshot_plan(&crowd->now, key);
    for (size_t i = 0; i < plan.steps.count; i++) {
        const char *name = mission_get(crowd->now.objects, plan.steps.items[i].applied->id)->name;
        write_stamp((uint32_t)strtoul(name + 1, NULL, 10), widest_m, &objects);
    }
    totals[2] += (double)plan.steps.count;
    page_plan_free(&plan);
    world_file few = {0};
    status result = bench_make_world("few", buffer_text(&objects), &few, why);
    double seconds[2][ROUNDS];
    for (int round = 0; round < ROUNDS && result == STATUS_OK; round++) {
        seconds[0][round] = time_page(few.content, tool, key);
        seconds[1][round] = time_page(crowd, tool, key);
    }
    for (int i = 0; i < 2 && result == STATUS_OK; i++) totals[i] += bench_median(seconds[i], ROUNDS);
    world_file_close(&few);
    buffer_free(&objects);
    return result;
}

static status measure(world *crowd, double widest_m, composer *tool, fault *why) {
    double totals[3] = {0}, coarse[ROUNDS];
    for (uint32_t i = 0; i < PROBES; i++) { /* the pages at the centres of the first stamps */
        page_key key = {PAGE_HEIGHT, 0, (int32_t)(SPAN_M * random_share(i, 1) / PAGE_SIDE),
                        (int32_t)(SPAN_M * random_share(i, 2) / PAGE_SIDE)};
        TRY(compare_page(crowd, widest_m, key, tool, totals, why));
    }
    for (int round = 0; round < ROUNDS; round++)
        coarse[round] = time_page(crowd, tool, (page_key){PAGE_HEIGHT, 9, 0, 0});
    double few = totals[0] / PROBES, all = totals[1] / PROBES, wide = bench_median(coarse, ROUNDS);
    printf("  %.0f to %.0f m wide: level 0 %.0f us, with only its %.1f stamps %.0f us, ratio %.2f; level 9 %.0f us, "
           "ratio %.1f\n",
           widest_m / 8, widest_m, all * 1e6, totals[2] / PROBES, few * 1e6, all / few, wide * 1e6, wide / few);
    return STATUS_OK;
}

BENCHMARK(crowd) {
    (void)context;
    float *samples = bench_make_hills(SOURCE_SIDE);
    status result = file_write(
        "hills.r32", (bytes){(const uint8_t *)samples, sizeof(float) * SOURCE_SIDE * SOURCE_SIDE}, FILE_REPLACE, why);
    free(samples);
    composer *tool = composer_create(kernels_fastest());
    for (int widest_m = 500; widest_m <= 8000 && result == STATUS_OK; widest_m *= 2) {
        buffer objects = {0};
        for (uint32_t number = 0; number < STAMPS; number++) write_stamp(number, widest_m, &objects);
        world_file crowd = {0};
        result = bench_make_world("crowd", buffer_text(&objects), &crowd, why);
        if (result == STATUS_OK) result = measure(crowd.content, widest_m, tool, why);
        world_file_close(&crowd);
        buffer_free(&objects);
    }
    composer_destroy(tool);
    return result;
}
