#include "support/rasters.h"
#include "support/worlds.h"

#include "base/numbers.h"
#include "base/shared.h"
#include "history/intent.h"
#include "mission/mission_change.h"

#include <stdio.h>

#define PLATE "generator = flat; position = 100 0 8; size = 40 20;"

static void set(world_file *made, const char *name, const char *field, const char *value) {
    world_do(made->content, world_effects_of_set(made->content, name, field, value), FORWARDS);
}

TEST(groups_hand_down_their_place_turn_and_scale) {
    world_file made = world_from_objects("a", "new StampGroup(Outer) { position = 1000 0 1; angle = 90; scale = 2;"
                                              "  new SimGroup() { new StampGroup(Inner) { position = 0 50; scale = 3 1;"
                                              "    new TerrainStamp() {" PLATE "}; }; }; };");
    /* Inner: x 240..360, y 40..60. Outer doubles that, and turns east to north. */
    assert_near(world_height(made.content, 0, 1000 - 120, 480), 17, 0);
    assert_near(world_height(made.content, 0, 1000 - 80, 720), 17, 0);
    assert_near(world_height(made.content, 0, 1000 - 79, 600), 0, 0);
    assert_near(world_height(made.content, 0, 1000 - 100, 721), 0, 0);
    set(&made, "Inner", "enabled", "0");
    assert_near(world_height(made.content, 0, 900, 600), 0, 0);
    set(&made, "Inner", "enabled", "1");
    set(&made, "Outer", "angle", "0");
    assert_near(world_height(made.content, 0, 1600, 100), 17, 0);
    world_file_close(&made);
}

TEST(a_group_composes_on_zero_and_blends_as_one_where_it_covers) {
    const struct {
        const char *blend;
        double expected; /* 10 m below; 8 times 0.5 in the group; half opaque */
    } cases[] = {{"add", 12}, {"subtract", 8}, {"multiply", 25}, {"replace", 7}, {"min", 7}, {"max", 10}};
    world_file made = world_from_objects(
        "a", "new Terrain() { baseHeight = 10; }; new StampGroup(G) { opacity = 0.5;"
             "  new TerrainStamp() {" PLATE "};"
             "  new TerrainStamp() { generator = flat; position = 100 0 0.5; size = 40 20; blend = multiply; };"
             "};");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(&made, "G", "blend", cases[i].blend);
        assert_near(world_height(made.content, 0, 100, 0), cases[i].expected, 0);
        assert_near(world_height(made.content, 0, 100, 11), 10, 0);
    }
    world_file_close(&made);
}

TEST(grouping_a_stamp_under_its_own_blend_keeps_its_falloff_and_opacity) {
    static const char *const blends[] = {"add", "replace"};
    for (size_t i = 0; i < COUNT_OF(blends); i++) {
        const char *stamp_text = text_of(
            "new TerrainStamp() { generator = hills; size = 200 200; falloff = 70; opacity = 0.6; blend = %s; };",
            blends[i]);
        world_file alone =
            world_from_objects(text_of("alone%zu", i), text_of("new Terrain() { baseHeight = 90; }; %s", stamp_text));
        world_file grouped = world_from_objects(
            text_of("grouped%zu", i),
            text_of("new Terrain() { baseHeight = 90; }; new StampGroup() { blend = %s; %s };", blends[i], stamp_text));
        const height_page *a = world_page(alone.content, 0, 0, 0), *b = world_page(grouped.content, 0, 0, 0);
        for (int n = 0; n < PAGE_SAMPLES; n++) assert_near(a->mm[n], b->mm[n], 10);
        world_file_close(&alone);
        world_file_close(&grouped);
    }
}

static double black_to_white(int column, int row) {
    return row ? 0 : 51 * column;
}

TEST(a_mask_of_any_resolution_spans_the_stamp_north_up) {
    test_raster mask = raster_make(6, 2, black_to_white);
    mask.has_no_data = true; /* black is also transparent */
    raster_save(&mask, "mask.png", "PNG", "Byte");
    world_file made = world_from_objects(
        "a", "new TerrainStamp() { generator = flat; position = 0 0 50; size = 500 80; mask = \"mask.png\"; };");
    for (int column = 0; column < 6; column++) {
        assert_near(world_height(made.content, 0, -250 + 100 * column, 40), 10 * column, 0);
        assert_near(world_height(made.content, 0, -250 + 100 * column, -40), 0, 0);
    }
    world_file_close(&made);
}

TEST(an_altitude_band_limits_a_stamp_softly_by_the_ground_below) {
    world_file made =
        world_from_objects("a", "new TerrainStamp() {" PLATE "altitudeRange = 100 200; altitudeFalloff = 40; };");
    const double cases[][2] = {{59, 0}, {80, 4}, {100, 8}, {200, 8}, {210, 6.75}, {240, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(&made, "Ground", "baseHeight", text_of("%g", cases[i][0]));
        assert_near(world_height(made.content, 0, 100, 0), cases[i][0] + cases[i][1], 1e-9);
    }
    world_file_close(&made);
}

TEST(among_many_stamps_every_one_shows_at_every_level_that_resolves_it) {
    enum { COUNT = 400 };
    int plates[COUNT][3];
    uint64_t seed = 1;
    buffer objects = {0};
    for (int i = 0; i < COUNT; i++) {
        int *plate = plates[i];
        plate[0] = (int)random_below(&seed, 8000) - 4000, plate[1] = (int)random_below(&seed, 8000) - 4000;
        plate[2] = 32 << random_below(&seed, 8);
        buffer_print(&objects, "new TerrainStamp() { generator = flat; position = %d %d 0.32; size = %d %d; };",
                     plate[0], plate[1], 2 * plate[2], 2 * plate[2]);
    }
    world_file made = world_from_objects("a", buffer_text(&objects));
    buffer_free(&objects);
    for (int probe = 0; probe < 600; probe++) {
        int x = 32 * ((int)random_below(&seed, 300) - 150), y = 32 * ((int)random_below(&seed, 300) - 150),
            covering = 0;
        for (int i = 0; i < COUNT; i++)
            covering += abs(x - plates[i][0]) <= plates[i][2] && abs(y - plates[i][1]) <= plates[i][2];
        assert_near(world_height(made.content, probe % 6, x, y), 0.32 * covering, 1e-9);
    }
    world_file_close(&made);
}

static double gentle_hill(int column, int row) {
    return 128 + 9 * sin(column / 90.0) + 6 * cos(row / 70.0);
}

static double stepped_hill(int column, int row) {
    return round(gentle_hill(column, row));
}

TEST(an_8_bit_file_loses_its_terraces_and_no_height_moves_more_than_half_a_step) {
    test_raster source = raster_make(601, 601, stepped_hill);
    raster_save(&source, "a.png", "PNG", "Byte");
    world_file made = world_from_objects("a", "new TerrainStamp(A) { file = \"a.png\"; heightRange = 0 2550; };");
    double errors[2] = {0};
    for (int plain = 0; plain < 2; plain++) {
        for (int number = 0; number < 16; number++) {
            int page_x = number % 4 - 2, page_y = number / 4 - 2;
            const height_page *page = world_page(made.content, 0, page_x, page_y);
            for (int i = 0; i < PAGE_SAMPLES; i++) {
                int column = 300 + page_x * PAGE_SIDE + i % PAGE_SIDE, row = 300 - page_y * PAGE_SIDE - i / PAGE_SIDE;
                assert_near(page->mm[i] / 1e4, stepped_hill(column, row), plain ? 0 : 0.5);
                if (i % PAGE_SIDE == 0) continue;
                double slope = (page->mm[i] - page->mm[i - 1]) / 1e4;
                errors[plain] += pow(slope - (gentle_hill(column, row) - gentle_hill(column - 1, row)), 2);
            }
        }
        set(&made, "A", "deterrace", "0");
    }
    CHECK(sqrt(errors[0] / errors[1]) < 0.1, "%g of the steps' slope error is left", sqrt(errors[0] / errors[1]));
    world_file_close(&made);
}

static double checkered(int column, int row) {
    return (column + row) % 2 ? 90 : 10;
}

TEST(a_shrunk_stamp_does_not_shimmer) {
    test_raster source = raster_make(1001, 1001, checkered);
    raster_save(&source, "a.tif", "GTiff", "Float32");
    world_file made = world_from_objects("a", "new TerrainStamp(A) { file = \"a.tif\"; angle = 7; };");
    for (int size = 760; size > 100; size = size * 2 / 3) {
        set(&made, "A", "size", text_of("%d %d", size, size));
        for (int x = -30; x < 30; x++) assert_near(world_height(made.content, 0, x, 3), 50, 0.01);
    }
    world_file_close(&made);
}

/* At the origin, which every stamp and group covers unless it lies far to the east. */
static double fold_layers(const object *parent, double height) {
    LIST_FOR_EACH (node, &parent->children) {
        const object *each = node->item;
        if (each->kind == CLASS_SIM_GROUP) height = fold_layers(each, height);
        if (!object_is_layer(each) || each->kind == CLASS_BRUSH_LAYER || object_number(each, "position") != 0) continue;
        double lift = object_value(each, "position").numbers[2];
        if (each->kind == CLASS_STAMP_GROUP)
            height += fold_layers(each, 0);
        else
            height = object_value(each, "blend").choice == BLEND_REPLACE ? lift : height + lift;
    }
    return height;
}

static status draft_random_edit(world *edited, uint32_t seed, edit_draft *out) {
    uint32_t first = 1 + scramble(seed + 1) % edited->now.objects->last_id,
             second = 1 + scramble(seed + 2) % edited->now.objects->last_id, choice = scramble(seed) % 10;
    const object *chosen = mission_get(edited->now.objects, first);
    bool is_stamp = choice < 2 || (choice > 3 && chosen && object_is_stamp(chosen));
    if (choice > 3 && (!chosen || !(is_stamp || object_is_group(chosen)) || object_depth(chosen) == 1))
        return STATUS_NOT_FOUND;
    if (choice == 4) return intent_delete(edited, first, out, &why);
    if (choice > 5) return intent_move(edited, first, (relation)(scramble(seed + 3) % 3), second, out, &why);
    char position[32];
    snprintf(position, sizeof position, "%d 0 %u", scramble(seed + 4) % 5 ? 0 : 9000, is_stamp ? seed % 7 : 0);
    const char *pairs[][2] = {{"position", position},
                              {"generator", "flat"},
                              {"size", "400 400"},
                              {"blend", scramble(seed + 5) % 6 ? "add" : "replace"}};
    buffer fields = {0};
    for (size_t i = 0; i < (is_stamp ? COUNT_OF(pairs) : 1); i++) {
        wire_write_text(&fields, pairs[i][0]);
        field_state_write(&fields, &(field_state){.text = pairs[i][1]});
    }
    const char *class_name = is_stamp ? "TerrainStamp" : choice == 2 ? "StampGroup" : "SimGroup";
    status result = choice == 5 ? intent_set(edited, first, buffer_bytes(&fields), out, &why)
                                : intent_new(edited, class_name, "", buffer_bytes(&fields), out, &why);
    buffer_free(&fields);
    return result;
}

TEST(the_ground_follows_the_objects_through_any_series_of_edits) {
    world_file made = world_from_objects("a", "");
    size_t edits = 0;
    for (uint32_t seed = 0; seed < 6000; seed += 8) {
        edit_draft draft = {0};
        if (draft_random_edit(made.content, seed, &draft) == STATUS_OK) {
            world_do(made.content, buffer_bytes(&draft.effects), FORWARDS);
            assert_near(world_height(made.content, 0, 0, 0), fold_layers(&made.content->now.objects->top, 0), 0);
            edits++;
        }
        edit_draft_free(&draft);
    }
    assert_true(edits > 400);
    world_file_close(&made);
}

/* Makes the edit on `ahead`, and appends its effects. Some hide, turn or fade a group or a stamp. */
static void add_random_edit(world *ahead, uint32_t seed, buffer *effects) {
    static const char *const fields[][2] = {{"enabled", "0"}, {"enabled", "1"}, {"angle", "40"}, {"opacity", "0.5"}};
    const object *chosen = mission_get(ahead->now.objects, 1 + scramble(seed + 6) % ahead->now.objects->last_id);
    const char *const *field = fields[scramble(seed + 7) % COUNT_OF(fields)];
    edit_draft draft = {0};
    bytes made = {0};
    if (seed % 3 == 0 && chosen && object_is_layer(chosen) && chosen->kind != CLASS_BRUSH_LAYER)
        made = world_effects_of_set(ahead, text_of("#%u", chosen->id), field[0], field[1]);
    else if (draft_random_edit(ahead, seed, &draft) == STATUS_OK)
        made = buffer_bytes(&draft.effects);
    world_do(ahead, made, FORWARDS);
    buffer_append(effects, made.data, made.size);
    edit_draft_free(&draft);
}

static void expect_plan_of_full_build(const snapshot *shown) {
    layer_stack *full = NULL;
    assert_ok(layer_stack_build(shown->objects, shown->blocks, NULL, &full, &why));
    page_key key = {PAGE_HEIGHT, .level = 7};
    page_plan got = snapshot_plan(shown, key), expected = layer_stack_plan(full, shown->strokes, key);
    assert_int_equal(got.steps.count, expected.steps.count);
    for (size_t i = 0; i < got.steps.count; i++) {
        const layer *one = got.steps.items[i].applied, *other = expected.steps.items[i].applied;
        assert_memory_equal(&one->stamp.bounds, &other->stamp.bounds, sizeof(area));
        for (; one && other; one = one->group, other = other->group) {
            assert_int_equal(one->id, other->id);
            assert_true(one->kind != LAYER_GROUP || one->members.opacity == other->members.opacity);
        }
        assert_true(!one && !other);
    }
    page_plan_free(&got), page_plan_free(&expected);
    shared_release(full);
}

/* As a reload or a rollback makes them. */
TEST(several_changes_in_one_edit_and_their_undoing_give_the_stack_of_a_full_build) {
    world_file made = world_from_objects("a", "");
    for (uint32_t seed = 0; seed < 16000;) {
        world *ahead = world_fork(&made.content->now);
        buffer effects = {0};
        for (int i = 0; i < 8; i++, seed += 8) add_random_edit(ahead, seed, &effects);
        for (int round = 0; round < 3; round++) {
            world_do(made.content, buffer_bytes(&effects), round == 1 ? BACKWARDS : FORWARDS);
            expect_plan_of_full_build(&made.content->now);
        }
        buffer_free(&effects);
        world_close(ahead);
    }
    assert_true(made.content->now.objects->by_id.count > 100);
    world_file_close(&made);
}

TEST(a_stamp_can_be_put_into_the_same_gap_again_and_again) {
    world_file made = world_from_objects("a", "new TerrainStamp(First) {" PLATE "};");
    uint32_t first = mission_find(made.content->now.objects, "First")->id;
    for (int i = 0; i < 80; i++) {
        edit_draft copied = {0}, moved = {0};
        char name[16];
        snprintf(name, sizeof name, "Copy%d", i);
        assert_ok(intent_duplicate(made.content, first, name, &copied, &why));
        world_do(made.content, buffer_bytes(&copied.effects), FORWARDS);
        uint32_t copy = mission_find(made.content->now.objects, name)->id;
        assert_ok(intent_move(made.content, copy, RELATION_AFTER, first, &moved, &why));
        world_do(made.content, buffer_bytes(&moved.effects), FORWARDS);
        set(&made, name, "blend", "replace");
        assert_near(world_height(made.content, 0, 100, 0), 8 * (i + 1), 0); /* it hides only the first */
        set(&made, name, "blend", "add");
        edit_draft_free(&copied), edit_draft_free(&moved);
    }
    world_file_close(&made);
}

TEST(a_stamp_that_replaces_a_whole_page_keeps_the_holes_under_it) {
    world_file made = world_from_objects(
        "a", "new TerrainStamp() {" PLATE "}; new TerrainStamp() { hole = 1;" PLATE "};"
             "new TerrainStamp() { generator = flat; position = 0 0 3; size = 2000 2000; blend = replace; };");
    assert_true(world_has_hole(made.content, 0, 100, 2));
    assert_near(world_height(made.content, 0, 100, 2), 3, 0);
    world_file_close(&made);
}

RUN_CASES(CASE(groups_hand_down_their_place_turn_and_scale),
          CASE(a_group_composes_on_zero_and_blends_as_one_where_it_covers),
          CASE(grouping_a_stamp_under_its_own_blend_keeps_its_falloff_and_opacity),
          CASE(a_mask_of_any_resolution_spans_the_stamp_north_up),
          CASE(an_altitude_band_limits_a_stamp_softly_by_the_ground_below),
          CASE(among_many_stamps_every_one_shows_at_every_level_that_resolves_it),
          CASE(an_8_bit_file_loses_its_terraces_and_no_height_moves_more_than_half_a_step),
          CASE(a_shrunk_stamp_does_not_shimmer), CASE(the_ground_follows_the_objects_through_any_series_of_edits),
          CASE(several_changes_in_one_edit_and_their_undoing_give_the_stack_of_a_full_build),
          CASE(a_stamp_can_be_put_into_the_same_gap_again_and_again),
          CASE(a_stamp_that_replaces_a_whole_page_keeps_the_holes_under_it))
