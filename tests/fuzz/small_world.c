#include "small_world.h"

#include "base/path.h"
#include "mission_samples.h"
#include "store/access_store.h"
#include "terrain/any_page.h"

#include <string.h>
#include <strings.h>

static const char MISSION[] = "new SimGroup(MissionGroup) {\n"
                              "   new LevelInfo(Level) { visibleDistance = 100; };\n"
                              "   new TerrainMaterial(Rock) { generator = rock; };\n"
                              "   new StampGroup(Range) {\n"
                              "      new TerrainStamp(Hill) { generator = hills; size = \"60 60\"; };\n"
                              "   };\n"
                              "   new TerrainStamp(Map) { file = \"map.r16\"; size = \"40 40\"; };\n"
                              "   new BrushLayer(Paths);\n"
                              "};\n";

static fault why;

identity small_world_key(role rights) {
    static identity keys[ROLE_COUNT];
    static bool is_made[ROLE_COUNT];
    if (!is_made[rights]) keys[rights] = identity_from_secret((uint8_t[KEY_BYTES]){7, (uint8_t)rights});
    is_made[rights] = true;
    return keys[rights];
}

static world_file open_world(const char *path) {
    world_file opened;
    char *world_path = path_join(fuzz_scratch_folder(), "first.world");
    bool is_mission = strstr(path, ".mis");
    REQUIRE(world_file_open(&(world_file_desc){{&path, 1}, .world_path = is_mission ? world_path : NULL}, &opened,
                            &why) == STATUS_OK);
    free(world_path);
    return opened;
}

static void make_first(buffer *out) {
    static const uint16_t heights[] = {0, 900, 1800, 700, 1600, 2500, 1400, 2300, 3200};
    fuzz_write_file("map.r16", (bytes){(const uint8_t *)heights, sizeof heights});
    world_file first = open_world(fuzz_write_file("first.mis", bytes_of_text(MISSION)));
    for (role rights = ROLE_VIEWER; rights < ROLE_COUNT; rights++) {
        identity key = small_world_key(rights);
        REQUIRE(access_store_grant(first.file, (bytes){key.public_half.bytes, KEY_BYTES}, (uint8_t)rights, &why) ==
                STATUS_OK);
    }
    REQUIRE(store_consolidate(first.file, &why) == STATUS_OK && file_read(first.path, MIB, out, &why) == STATUS_OK);
    world_file_close(&first);
}

simulation *small_world_start(void) {
    static buffer first;
    if (!first.size) make_first(&first);
    simulation *self =
        simulation_create(open_world(fuzz_write_file("small.world", buffer_bytes(&first))), (server_desc){0}, 1);
    self->step_ms = 10;
    return self;
}

static uint64_t hash_ground(world *source) {
    static any_page page;
    static composer *tool;
    if (!tool) tool = composer_create(kernels_fastest());
    uint64_t hash = 0;
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        page_plan plan = snapshot_plan(&source->now, (page_key){kind, 0, 0, 0});
        memset(&page, 0, sizeof page);
        composer_run(tool, &plan, (rect){0, 0, 32, 32}, &page);
        page_plan_free(&plan);
        hash = hash * 31 + any_page_hash(kind, &page);
    }
    return hash;
}

void small_world_stop(simulation *self) {
    simulation_stop_server(self);
    if (self->file.content->now.last_edit) {
        mission *objects = mission_copy(self->file.content->now.objects);
        uint64_t ground = hash_ground(self->file.content);
        char *path = memory_copy_text(self->file.path);
        world_file_close(&self->file);
        self->file = open_world(path);
        mission_samples_require_same(objects, self->file.content->now.objects);
        REQUIRE(hash_ground(self->file.content) == ground);
        mission_destroy(objects);
        free(path);
    }
    simulation_stop(self);
}

bool small_world_is_quick(bytes text) {
    for (size_t at = 0; at + strlen("eroded") <= text.size; at++) {
        if (strncasecmp((const char *)text.data + at, "eroded", strlen("eroded")) == 0) return false;
    }
    return true;
}
