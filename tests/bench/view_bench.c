/* Joining, standing, editing and flying in the demo world, on the reference link and its simulated clock. */
#include "bench.h"

#include "base/memory.h"
#include "simulator/view_trials.h"

#include <malloc.h>
#include <stdio.h>

enum { SEEDS = 20, ROUND_TRIP_MS = 80, MANY_OBJECTS = 100000, STILL_S = 60, MEDIUM_QUALITY_REACH = 368 };
#define MEGABYTES(size) ((double)(size) / (double)MIB)

static status start(const char *path, server_desc settings, uint64_t seed, simulation **out, fault *why) {
    world_file opened = {0};
    status result = world_file_open(&(world_file_desc){.world_path = path}, &opened, why);
    if (result == STATUS_OK)
        *out = simulation_create(opened, settings, seed);
    else
        world_file_close(&opened);
    return result;
}

/* Ends the simulation if it fails. */
static status join(simulation *sim, join_trial_desc desc, join_trial *out, fault *why) {
    desc.link = REFERENCE_LINK;
    if (join_trial_run(sim, &desc, out)) return STATUS_OK;
    simulation_stop(sim);
    return FAIL(why, STATUS_NETWORK, "a view never completed");
}

/* Each join meets other losses. Where work counts, each also meets a server that has composed nothing yet. */
static status time_joins(const char *label, join_trial_desc desc, int props, fault *why) {
    double horizon_ms[SEEDS], heights_ms[SEEDS], view_ms[SEEDS], sizes[SEEDS];
    simulation *sim;
    TRY(start("demo.world", (server_desc){0}, 1, &sim, why));
    join_trial_add_props(sim, props);
    for (int seed = 0; seed < SEEDS; seed++) {
        join_trial found;
        TRY(join(sim, desc, &found, why));
        simulation_remove_client(sim, found.client);
        if (desc.charges_work) simulation_stop_server(sim), simulation_start_server(sim);
        horizon_ms[seed] = found.horizon_ms, heights_ms[seed] = found.heights_ms, view_ms[seed] = found.view_ms;
        sizes[seed] = (double)found.wire_bytes;
    }
    simulation_stop(sim);
    printf("  %-48s horizon %4.1f round trips   heights %4.0f ms   all %4.0f ms   %.2f MB\n", label,
           bench_median(horizon_ms, SEEDS) / ROUND_TRIP_MS, bench_median(heights_ms, SEEDS),
           bench_median(view_ms, SEEDS), MEGABYTES(bench_median(sizes, SEEDS)));
    return STATUS_OK;
}

static status compare_second_join(fault *why) {
    simulation *sim;
    join_trial found[2];
    uplink_desc keeper = {.key = identity_generate(), .disk.path = "cache.sqlite"};
    TRY(start("demo.world", (server_desc){0}, 1, &sim, why));
    for (int i = 0; i < 2; i++) {
        TRY(join(sim, (join_trial_desc){.client = &keeper}, &found[i], why));
        simulation_remove_client(sim, found[i].client);
    }
    simulation_stop(sim);
    printf("  second join, warm cache: %.1f KB in %.0f ms   cold: %.1f KB in %.0f ms   ratio %.2f %%\n",
           (double)found[1].wire_bytes / KIB, found[1].view_ms, (double)found[0].wire_bytes / KIB, found[0].view_ms,
           100.0 * (double)found[1].wire_bytes / (double)found[0].wire_bytes);
    return STATUS_OK;
}

BENCHMARK(join) {
    (void)context;
    TRY(time_joins("cold join, median of 20", (join_trial_desc){0}, 0, why));
    TRY(time_joins("  cold server; both sides' CPU time, on one core", (join_trial_desc){.charges_work = true}, 0,
                   why));
    TRY(time_joins("  with 100,000 more objects", (join_trial_desc){0}, MANY_OBJECTS, why));
    TRY(time_joins("  baseline: the same, waiting for the objects", (join_trial_desc){.waits_for_objects = true},
                   MANY_OBJECTS, why));
    return compare_second_join(why);
}

static uint64_t count_payload(const terrane_client *client) {
    return terrane_get_info(client)->bytes_received + terrane_get_info(client)->bytes_sent;
}

static size_t weigh_changed_pages(const terrane_client *client, uint64_t after_revision) {
    size_t cursor = 0, size = 0;
    for (const page_entry *entry; (entry = map_next(&client->pages.entries, &cursor));) {
        if (entry->shown.revision > after_revision) size += entry->shown.packed_bytes;
    }
    return size;
}

BENCHMARK(still) {
    (void)context;
    simulation *sim;
    join_trial near, far, editor;
    TRY(start("still.world", (server_desc){0}, 1, &sim, why));
    TRY(join(sim, (join_trial_desc){0}, &near, why));
    TRY(join(sim, (join_trial_desc){0}, &far, why));
    TRY(join(sim, (join_trial_desc){0}, &editor, why));
    terrane_pose eye = terrane_get_info(near.client)->spawn;
    terrane_height(near.client, 2, eye.x, eye.y, &eye.z);
    terrane_set_viewpoint(near.client, &eye);
    terrane_set_viewpoint(far.client, &(terrane_pose){.x = 400000});
    simulation_run(sim, 3000);

    const simulated_link *way = simulation_link_of(sim, near.client);
    uint64_t payload = count_payload(near.client), wire = way->to_clients.bytes + way->to_server.bytes;
    simulation_run(sim, STILL_S * 1000ull);
    printf("  standing still: %.1f B/s of payload   with signs of life and all headers: %.1f B/s\n",
           (double)(count_payload(near.client) - payload) / STILL_S,
           (double)(way->to_clients.bytes + way->to_server.bytes - wire) / STILL_S);

    uint64_t revision = near.client->pages.revision;
    uint64_t before[] = {near.client->info.bytes_received, far.client->info.bytes_received};
    terrane_brush(editor.client, &(terrane_dab){sizeof(terrane_dab), eye.x + 20, eye.y, 20, .metres = 1}, NULL);
    simulation_run(sim, 3000);
    printf("  a 20 m dab: %d B beside it, %d B at 400 km   baseline, the changed pages whole: %zu B\n",
           (int)(near.client->info.bytes_received - before[0]), (int)(far.client->info.bytes_received - before[1]),
           weigh_changed_pages(near.client, revision));
    simulation_stop(sim);
    return STATUS_OK;
}

static status fly(flight_trial_desc desc, int reach, fault *why) {
    simulation *sim;
    join_trial joined;
    TRY(start("demo.world", (server_desc){0}, 1, &sim, why));
    TRY(join(sim, (join_trial_desc){0}, &joined, why));
    sim->step_ms = 2;
    terrane_set_view_reach(joined.client, reach);
    flight_trial_run(sim, joined.client, &(flight_trial_desc){.seconds = 2}); /* down to the ground */
    flight_trial found = flight_trial_run(sim, joined.client, &desc);
    simulation_stop(sim);
    printf(
        "  %4.0f m/s, heading %2.0f, reach %d, %-21s %5.2f Mbit/s   full detail below %5.1f %%   whole view %5.1f %%\n",
        desc.metres_per_s, desc.heading, reach, desc.hides_its_course ? "baseline, no prefetch" : "", found.mbit_per_s,
        100 * found.detailed_share, 100 * found.complete_share);
    return STATUS_OK;
}

BENCHMARK(flight) {
    (void)context;
    static const flight_trial_desc flights[] = {{0, 100, 120, false}, {45, 100, 120, false}, {45, 1000, 15, false}};
    for (size_t i = 0; i < 2 * COUNT_OF(flights); i++) {
        flight_trial_desc desc = flights[i / 2];
        desc.hides_its_course = i % 2;
        TRY(fly(desc, TERRANE_VIEW_REACH, why));
    }
    TRY(fly(flights[0], MEDIUM_QUALITY_REACH, why));
    return fly(flights[1], MEDIUM_QUALITY_REACH, why);
}

static double measure_heap(void) {
    struct mallinfo2 facts = mallinfo2();
    return MEGABYTES(facts.uordblks + facts.hblkhd);
}

/* Across the island and out to sea. The heap is the whole process's, so the server's page cache is kept small, and
 * the client's part of it shows when the client leaves. */
BENCHMARK(memory) {
    (void)context;
    simulation *sim;
    join_trial joined;
    uplink_desc keeper = {.key = identity_generate(), .disk = {"cache.sqlite", .limit_bytes = 64 * MIB}};
    TRY(start("demo.world", (server_desc){.cache_bytes = 4 * MIB}, 1, &sim, why));
    TRY(join(sim, (join_trial_desc){.client = &keeper}, &joined, why));
    sim->step_ms = 10;
    terrane_set_viewpoint(joined.client, &(terrane_pose){.x = -25000});
    for (int leg = 1; leg <= 10; leg++) {
        flight_trial_desc course = {80, 1000, 50, false};
        flight_trial found = flight_trial_run(sim, joined.client, &course);
        printf("  %3d km: at most %5.1f MB of the budget's %.0f   heap with the server %5.1f MB   received %5.1f MB\n",
               50 * leg, MEGABYTES(found.peak_memory_bytes), MEGABYTES(CLIENT_MEMORY_BYTES), measure_heap(),
               MEGABYTES(joined.client->info.bytes_received));
    }
    double with_client = measure_heap();
    simulation_remove_client(sim, joined.client);
    printf("  the client's part of the heap at the end: %.1f MB\n", with_client - measure_heap());
    simulation_stop(sim);
    return STATUS_OK;
}
