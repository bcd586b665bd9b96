#include "history/intent.h"
#include "mission/mission_codec.h"
#include "support/worlds.h"

#define SCENE                                                                                                          \
    "new Terrain(Ground) {};"                                                                                          \
    "new StampGroup(Range) { position = \"1000 0 0\";"                                                                 \
    "  new TerrainStamp(Peak) { generator = hills; size = \"200 200\"; }; };"                                          \
    "new TerrainStamp(Far) { generator = hills; size = \"200 200\"; position = \"-9000 0 0\"; };"

static bytes packed_objects(const mission *objects) {
    buffer packed = {0};
    mission_pack(objects, &packed);
    bytes kept = {memcpy(test_memory(packed.size), packed.data, packed.size), packed.size};
    buffer_free(&packed);
    return kept;
}

static void expect_ground(world *target, bytes effects, area expected) {
    snapshot before = snapshot_retain(&target->now);
    bytes objects = packed_objects(before.objects);
    world_news news = {0};
    assert_ok(world_apply(target, effects, FORWARDS, &news, &why));
    assert_true(bytes_equal(objects, packed_objects(before.objects)) && before.last_edit + 1 == target->now.last_edit);
    snapshot_release(&before);

    area all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < news.ground.count; i++) all = area_union(all, news.ground.items[i]);
    world_news_free(&news);
    const double seen[] = {all.x0, all.y0, all.x1, all.y1},
                 edges[] = {expected.x0, expected.y0, expected.x1, expected.y1};
    for (int i = 0; i < 4; i++) CHECK(seen[i] == edges[i] || fabs(seen[i] - edges[i]) <= 1, "edge %d: %g", i, seen[i]);
}

static void expect_set(world *target, const char *name, const char *field, const char *value, area expected) {
    expect_ground(target, world_effects_of_set(target, name, field, value), expected);
}

TEST(an_edit_names_its_ground_and_leaves_the_snapshot_before_it_alone) {
    world_file made = world_from_objects("a", SCENE);
    world *target = made.content;
    expect_set(target, "Brushwork", "internalName", "x", (area){INFINITY, INFINITY, -INFINITY, -INFINITY});
    expect_ground(target, world_effects_of_dab(target, 300, 60, 20, 5), (area){280, 40, 320, 80});
    assert_near(world_height(target, 0, 300, 60), 5, 0);
    expect_set(target, "Brushwork", "opacity", "0.5", (area){256, 0, 383, 127});
    expect_set(target, "Peak", "position", "0 500 0", (area){900, -100, 1100, 600});
    expect_set(target, "Range", "enabled", "0", (area){900, 400, 1100, 600});
    expect_set(target, "Ground", "baseHeight", "3", EVERYWHERE);

    edit_draft draft = {0};
    assert_ok(intent_delete(target, mission_find(target->now.objects, "Far")->id, &draft, &why));
    expect_ground(target, buffer_bytes(&draft.effects), (area){-9100, -100, -8900, 100});
    edit_draft_free(&draft);
    world_file_close(&made);
}

/* Old versions of the objects are used again, whichever of them have been let go. */
TEST(every_snapshot_keeps_its_own_objects_however_the_world_branches) {
    enum { KEPT = 5 };
    world_file made = world_from_objects("a", SCENE);
    world *ways[KEPT];
    unsigned seeds[KEPT][2] = {{0}};
    static const char *const names[] = {"Peak", "Far"};
    for (int i = 0; i < KEPT; i++) ways[i] = world_fork(&made.content->now);
    uint64_t random = 1;
    for (unsigned step = 1; step <= 600; step++) {
        uint32_t to = random_below(&random, KEPT), from = random_below(&random, 4) ? to : random_below(&random, KEPT);
        snapshot_assign(&ways[to]->now, &ways[from]->now);
        memmove(seeds[to], seeds[from], sizeof *seeds);
        uint32_t which = random_below(&random, 2);
        seeds[to][which] = step;
        world_do(ways[to], world_effects_of_set(ways[to], names[which], "seed", text_of("%u", step)), FORWARDS);
        for (int way = 0; way < KEPT; way++) {
            for (int i = 0; i < 2; i++)
                assert_near(object_number(mission_find(ways[way]->now.objects, names[i]), "seed"), seeds[way][i], 0);
        }
    }
    for (int i = 0; i < KEPT; i++) world_close(ways[i]);
    world_file_close(&made);
}

RUN_CASES(CASE(every_snapshot_keeps_its_own_objects_however_the_world_branches),
          CASE(an_edit_names_its_ground_and_leaves_the_snapshot_before_it_alone))
