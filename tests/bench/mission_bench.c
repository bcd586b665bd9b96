/* Reading a mission, and reading it again, must take time in proportion to its size. */
#include "bench.h"

#include "base/clock.h"
#include "mission/mis_reader.h"

#include <stdio.h>

enum { ROUNDS = 3 };

/* Mostly a game's own unnamed objects, in groups of a thousand; every tenth is a stamp. */
static status write_objects(int count, int shifted, fault *why) {
    buffer text = {0};
    for (int i = 0; i < count; i++) {
        if (i % 1000 == 0) buffer_print(&text, "%snew SimGroup(G%d) {\n", i ? "};\n" : "", i);
        if (i % 10 == 0)
            buffer_print(&text, "new TerrainStamp(S%d) { generator = crater; size = \"40 40\";", i);
        else
            buffer_print(&text, "new TSStatic() { shapeName = \"art/shapes/tree%d.dae\"; scale = \"1 1 1\";", i % 40);
        buffer_print(&text, " position = \"%d %d %d\"; };\n", i % 317 * 50, i / 317 * 50, i % 101 == 0 ? shifted : 0);
    }
    buffer_print(&text, "};");
    status result = bench_write_mission("many", buffer_text(&text), why);
    buffer_free(&text);
    return result;
}

static status time_start(double *seconds, fault *why) {
    world_file opened;
    double started = clock_cpu_seconds();
    status result = world_file_open(&(world_file_desc){.source = {&(const char *){"many.mis"}, 1}}, &opened, why);
    *seconds = clock_cpu_seconds() - started;
    world_file_close(&opened);
    return result;
}

static status time_parse(double *seconds, fault *why) {
    buffer text = {0};
    mission *objects = NULL;
    double started = clock_cpu_seconds();
    status result = file_read("many.mis", SIZE_MAX, &text, why);
    if (result == STATUS_OK) result = mis_read(&(mis_source){"many.mis", .saved = buffer_bytes(&text)}, &objects, why);
    *seconds = clock_cpu_seconds() - started;
    mission_destroy(objects);
    buffer_free(&text);
    return result;
}

BENCHMARK(mission) {
    (void)context;
    static const char *const stages[] = {"parsing", "first start", "start, 1 % changed"};
    double first[3] = {0};
    for (int count = 1000; count <= 100000; count *= 10) {
        double seconds[3][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            file_remove("many.world");
            TRY(write_objects(count, 0, why));
            TRY(time_parse(&seconds[0][round], why));
            TRY(time_start(&seconds[1][round], why));
            TRY(write_objects(count, 10, why));
            TRY(time_start(&seconds[2][round], why));
        }
        for (int stage = 0; stage < 3; stage++) {
            double whole = bench_median(seconds[stage], ROUNDS), each = whole / count;
            if (first[stage] == 0) first[stage] = each;
            printf("  %6d objects, %-19s %7.1f ms   %5.2f us each   ratio to 1,000: %.2f\n", count, stages[stage],
                   whole * 1e3, each * 1e6, each / first[stage]);
        }
    }
    return STATUS_OK;
}
