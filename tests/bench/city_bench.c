/* The demo with 50,000 placed things: what they add to a cold join, and what finding, building and editing cost. */
#include "bench.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "mission/point_list.h"
#include "simulator/view_trials.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { THINGS = 50000, FEW_THINGS = 500, ROW = 224, PLOT_M = 24, FILES = 16, SEEDS = 9, EDITS = 200 };

typedef struct city {
    const char *label;
    int count, building_percent;
} city;

static double processor_ms(void) {
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

static double draw(uint32_t *bits, double low, double high, double steps_per_unit) {
    *bits = scramble(*bits + 1);
    return round((low + (high - low) * *bits / UINT32_MAX) * steps_per_unit) / steps_per_unit;
}

/* A turned rectangle, or for one in four an L, to a decimetre as a map has it. */
static void describe_building(object *made, double x, double y, uint32_t bits) {
    static const double shapes[2][6][2] = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}},
                                           {{0, 0}, {1, 0}, {1, 0.6}, {0.5, 0.6}, {0.5, 1}, {0, 1}}};
    double turn = draw(&bits, 0, 2 * PI, 1000), length = draw(&bits, 8, 16, 10), width = draw(&bits, 6, 11, 10);
    bool is_l = bits % 4 == 0;
    SCOPED(point_list) points = {0};
    for (int i = 0; i < (is_l ? 6 : 4); i++) {
        double along = shapes[is_l][i][0] * length, across = shapes[is_l][i][1] * width;
        ARRAY_PUSH(&points, (control_point){round((x + along * cos(turn) - across * sin(turn)) * 10) / 10 + 0.0,
                                            round((y + along * sin(turn) + across * cos(turn)) * 10) / 10 + 0.0, NAN,
                                            .width = NAN});
    }
    SCOPED(buffer) text = {0};
    point_list_write(&points, &text);
    object_set_field(made, "outline", buffer_text(&text));
    object_set_numbers(made, "height", &(double){draw(&bits, 6, 15, 2)}, 1);
}

/* The files themselves are not part of a join. */
static void describe_model(object *made, double x, double y, uint32_t bits) {
    char path[32];
    snprintf(path, sizeof path, "models/prop%u.glb", bits % FILES);
    asset_hash *hash = &object_set_field(made, "file", path)->asset;
    for (uint32_t i = 0; i < sizeof hash->bytes; i++) hash->bytes[i] = (uint8_t)scramble(bits % FILES * 64 + i + 1);
    object_set_numbers(made, "position", (double[]){x, y, 0}, 3);
    object_set_numbers(made, "angle", &(double){draw(&bits, 0, 360, 1)}, 1);
}

/* Not by an edit, so only before the first client joins. */
static void add_city(world *content, const city *wanted) {
    mission *objects = content->now.objects;
    object *group = mission_add(objects, list_first(&objects->top.children), 0, "SimGroup", "City");
    for (int i = 0; i < wanted->count; i++) {
        uint32_t bits = scramble((uint32_t)i + 1);
        int column = i % ROW - ROW / 2, row = i / ROW - ROW / 2;
        double x = draw(&bits, column * PLOT_M, column * PLOT_M + 8, 100),
               y = draw(&bits, row * PLOT_M, row * PLOT_M + 8, 100);
        bool is_building = i % 100 < wanted->building_percent;
        char name[32];
        snprintf(name, sizeof name, "%s_%d", is_building ? "House" : "Prop", i);
        (is_building ? describe_building : describe_model)(
            mission_add(objects, group, 0, is_building ? "TerrainBuilding" : "TerrainModel", name), x, y, bits);
    }
}

static status start(const city *wanted, simulation **out, fault *why) {
    world_file opened = {0};
    SCOPED(buffer) path = {0};
    buffer_print(&path, "city-%d-%d.world", wanted->count, wanted->building_percent);
    status result = world_file_open(&(world_file_desc){.world_path = buffer_text(&path)}, &opened, why);
    if (result != STATUS_OK) {
        world_file_close(&opened);
        return result;
    }
    add_city(opened.content, wanted);
    *out = simulation_create(opened, (server_desc){0}, 1);
    return STATUS_OK;
}

typedef struct join_cost {
    double pages_ms, all_ms, megabytes;
} join_cost;

static status time_joins(simulation *sim, bool charges_work, join_cost *out, fault *why) {
    double pages_ms[SEEDS], all_ms[SEEDS], sizes[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
        join_trial found;
        if (charges_work) simulation_stop_server(sim), simulation_start_server(sim);
        if (!join_trial_run(sim, &(join_trial_desc){REFERENCE_LINK, .charges_work = charges_work}, &found))
            return FAIL(why, STATUS_NETWORK, "a view never completed");
        simulation_remove_client(sim, found.client);
        pages_ms[seed] = found.pages_ms, all_ms[seed] = found.view_ms;
        sizes[seed] = (double)found.wire_bytes / (double)MIB;
    }
    *out = (join_cost){bench_median(pages_ms, SEEDS), bench_median(all_ms, SEEDS), bench_median(sizes, SEEDS)};
    return STATUS_OK;
}

static status compare_joins(fault *why) {
    static const city cities[] = {{"none", 0, 0}, {"50,000 models", THINGS, 0}, {"50,000 buildings", THINGS, 100}};
    join_cost costs[COUNT_OF(cities)][2] = {0};
    for (size_t i = 0; i < COUNT_OF(cities); i++) {
        simulation *sim;
        TRY(start(&cities[i], &sim, why));
        status result = STATUS_OK;
        for (int is_cold = 0; is_cold < 2 && result == STATUS_OK; is_cold++) {
            const join_cost *own = &costs[i][is_cold], *bare = &costs[0][is_cold];
            result = time_joins(sim, is_cold, &costs[i][is_cold], why);
            printf("  %-16s %-27s view %4.0f ms, ratio %.2f; with every object %4.0f ms, ratio %.2f; %.2f MB\n",
                   cities[i].label, is_cold ? "cold server, with CPU time:" : "the link alone:", own->pages_ms,
                   own->pages_ms / bare->pages_ms, own->all_ms, own->all_ms / bare->all_ms, own->megabytes);
        }
        simulation_stop(sim);
        TRY(result);
    }
    return STATUS_OK;
}

static void count_thing(void *count, const terrane_thing *found) {
    (void)found;
    ++*(size_t *)count;
}

/* Both sides' time, with all that a renderer asks afterwards. */
static double time_edit(simulation *sim, terrane_client *client, int number) {
    terrane_id id = terrane_find_object(client, "House_7");
    char name[32];
    snprintf(name, sizeof name, "New_%d", number);
    const terrane_field fields[] = {{"height", .value = number % 2 ? "20" : "21"},
                                    {"outline", .value = "0 0; 9 0; 9 9"}};
    double started_ms = processor_ms();
    terrane_request asked = number % 4 < 2 ? terrane_set_fields(client, id, fields, 1, NULL)
                                           : terrane_new_object(client, "TerrainBuilding", name, fields, 2, NULL);
    while (asked && !terrane_take_result(client, asked)) simulation_step(sim);
    terrane_things_revision(client, 0, 0, 100, 100);
    terrane_ribbon_revision(client);
    return processor_ms() - started_ms;
}

static void time_town(terrane_client *client) {
    const double far = TERRANE_WORLD_EXTENT;
    size_t count = 0;
    double started_ms = processor_ms();
    terrane_things_revision(client, -far, -far, far, far);
    double revised_ms = processor_ms();
    terrane_find_things(client, 0, 0, 1024, 1024, count_thing, &count);
    printf("  the revision of all: %.2f ms; finding one: %.1f us\n", revised_ms - started_ms,
           (processor_ms() - revised_ms) * 1000 / (double)count);
    for (int error_m = 0; error_m < 4; error_m += 1 + error_m) {
        started_ms = processor_ms();
        terrane_model *town = terrane_make_buildings(client, 0, 0, 1024, 1024, error_m);
        printf("  building one, within %d m: %.0f us, %.0f triangles\n", error_m,
               (processor_ms() - started_ms) * 1000 / (double)count, town->index_count / 3.0 / (double)count);
        terrane_free_model(town);
    }
}

static status time_edits(int count, fault *why) {
    simulation *sim;
    join_trial joined;
    TRY(start(&(city){"", count, 99}, &sim, why));
    bool has_joined = join_trial_run(sim, &(join_trial_desc){.link.delay_ms = 1}, &joined);
    if (has_joined) {
        double started_ms = processor_ms(), edits_ms[2][EDITS / 2];
        terrane_free_model(terrane_make_building(joined.client, terrane_find_object(joined.client, "House_7")));
        double index_ms = processor_ms() - started_ms;
        if (count == THINGS) time_town(joined.client);
        for (int i = 0; i < EDITS; i++) edits_ms[i % 4 / 2][i / 4 * 2 + i % 2] = time_edit(sim, joined.client, i);
        printf("  among %5d: the first call %.0f ms; `set` %.2f ms, `new` %.2f ms\n", count, index_ms,
               bench_median(edits_ms[0], EDITS / 2), bench_median(edits_ms[1], EDITS / 2));
    }
    simulation_stop(sim);
    return has_joined ? STATUS_OK : FAIL(why, STATUS_NETWORK, "a view never completed");
}

BENCHMARK(city) {
    (void)context;
    TRY(time_edits(FEW_THINGS, why));
    TRY(time_edits(THINGS, why));
    return compare_joins(why);
}
