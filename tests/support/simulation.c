#include "support/simulation.h"

#include "mission/mission_codec.h"
#include "terrain/any_page.h"

enum { PATIENCE_MS = 600000 };

simulation *simulation_start(const char *objects, size_t cache_bytes) {
    return simulation_create(world_from_objects("simulated", objects), (server_desc){.cache_bytes = cache_bytes}, 1);
}

static void step_towards_goal(simulation *self, const terrane_client *client, uint64_t started_ms) {
    CHECK(self->now_ms - started_ms < PATIENCE_MS, "the goal is never reached");
    CHECK(client->state != TERRANE_CLOSED, "%s", terrane_close_reason(client));
    simulation_step(self);
}

void simulation_await_ready(simulation *self, terrane_client *client) {
    for (uint64_t started_ms = self->now_ms; client->state != TERRANE_READY;) {
        step_towards_goal(self, client, started_ms);
    }
}

void simulation_restart(simulation *self, const char *name) {
    simulation_stop_server(self);
    world_file_close(&self->file);
    self->file = world_reopen(name);
    self->settings.served = self->file.content;
    simulation_start_server(self);
}

terrane_client *simulation_join(simulation *self, link_conditions link, const uplink_desc *desc, size_t cache_bytes) {
    simulated_link *way = link_simulator_add_link(self->network, link);
    terrane_client *client = simulation_add_client(self, way, desc, cache_bytes);
    simulation_await_ready(self, client);
    return client;
}

const terrane_result *simulation_await(simulation *self, terrane_client *client, terrane_request request) {
    CHECK(request, "the request was not sent");
    const terrane_result *result;
    for (uint64_t started_ms = self->now_ms; !(result = terrane_take_result(client, request));) {
        step_towards_goal(self, client, started_ms);
    }
    CHECK(result->ok, "%s", result->error.text);
    return result;
}

void simulation_complete_view(simulation *self, terrane_client *client) {
    for (uint64_t started_ms = self->now_ms;
         terrane_get_info(client)->pages_pending || terrane_get_view(client)->pages_pending;) {
        step_towards_goal(self, client, started_ms);
    }
}

/* Past its samples, a photo page holds what each side has noted for itself. */
static size_t page_content_size(page_kind kind) {
    return kind == PAGE_PHOTO ? offsetof(photo_page, recipe) : any_page_size(kind);
}

static void expect_composed(world *source, composer *tool, const page_entry *entry) {
    static any_page expected;
    page_key key = entry->key;
    page_plan plan = snapshot_plan(&source->now, key);
    composer_run(tool, &plan, WHOLE_PAGE, &expected);
    page_plan_free(&plan);
    CHECK(memcmp(entry->samples, &expected, page_content_size(key.kind)) == 0,
          "page %d, %d of level %d and kind %d differs", key.x, key.y, key.level, key.kind);
}

static void expect_same_objects(const mission *a, const mission *b) {
    buffer encoded[2] = {{0}};
    for (int i = 0; i < 2; i++) {
        LIST_FOR_EACH (node, &(i ? a : b)->top.children) {
            object_write(&encoded[i], node->item);
        }
    }
    CHECK(bytes_equal(buffer_bytes(&encoded[0]), buffer_bytes(&encoded[1])), "the objects differ");
    for (int i = 0; i < 2; i++) buffer_free(&encoded[i]);
}

size_t simulation_expect_agreement(simulation *self, terrane_client *client) {
    simulation_complete_view(self, client);
    simulation_await(self, client, terrane_sync(client, NULL));
    simulation_complete_view(self, client);
    size_t cursor = 0;
    composer *tool = composer_create(kernels_fastest());
    for (const page_entry *entry; (entry = map_next(&client->pages.entries, &cursor));)
        expect_composed(self->file.content, tool, entry);
    composer_destroy(tool);
    expect_same_objects(client->mirror.objects, self->file.content->now.objects);
    return client->pages.entries.count;
}

uint64_t simulation_server_counter(simulation *self, terrane_client *client, const char *name) {
    return result_counter(simulation_await(self, client, terrane_server_status(client, NULL)), name);
}

void look_from(terrane_client *client, double x, double y) {
    terrane_set_viewpoint(client, &(terrane_pose){.x = x, .y = y, .z = 20});
}

terrane_request dab(terrane_client *client, double x, double y, double radius, double metres) {
    return terrane_brush(client, &(terrane_dab){sizeof(terrane_dab), x, y, radius, .metres = metres}, NULL);
}

uint64_t result_counter(const terrane_result *result, const char *name) {
    for (size_t i = 0; i < result->counter_count; i++) {
        if (strcmp(result->counters[i].name, name) == 0) return result->counters[i].value;
    }
    check_failed(__FILE__, __LINE__, "there is no counter named %s", name);
}
