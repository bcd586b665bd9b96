/* A world's width must not matter to how soon it is ready. */
#include "bench.h"

#include "base/clock.h"

#include <stdio.h>

enum { ROUNDS = 41 };

static status time_start(const char *source, double *seconds, fault *why) {
    world_file opened;
    double started = clock_seconds();
    status result =
        world_file_open(&(world_file_desc){.source = {&source, 1}, .world_path = "timed.world"}, &opened, why);
    *seconds = clock_seconds() - started;
    world_file_close(&opened);
    return result;
}

BENCHMARK(open) {
    (void)context;
    TRY(bench_write_mission("narrow", "new TerrainStamp() { generator = ridged; size = \"4000 4000\"; };", why));
    TRY(bench_write_mission("wide", "new TerrainStamp() { generator = ridged; size = \"4000000 4000000\"; };", why));
    double seconds[2][2][ROUNDS];
    for (int i = 0; i < 2 * ROUNDS; i++) {
        for (int again = 0; again < 2; again++) {
            TRY(time_start(i % 2 ? "wide.mis" : "narrow.mis", &seconds[again][i % 2][i / 2], why));
        }
        file_remove("timed.world");
    }
    for (int again = 0; again < 2; again++) {
        double narrow = bench_median(seconds[again][0], ROUNDS), wide = bench_median(seconds[again][1], ROUNDS);
        printf("  %-12s 4,000 km: %6.2f ms   4 km: %6.2f ms   ratio %.2f\n", again ? "opening" : "first start",
               wide * 1e3, narrow * 1e3, wide / narrow);
    }
    return STATUS_OK;
}
