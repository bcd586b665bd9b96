#include "mission/mission_change.h"
#include "support/check.h"

/* One object, with a hundred fields of a few bytes each. */
static bytes pack_sample(size_t *weight) {
    mission *tree = mission_create();
    object *only = mission_add(tree, &tree->top, 0, "Thing", "");
    for (int i = 0; i < 100; i++) object_append_field(only, "a", "1");
    buffer packed = {0};
    mission_pack(tree, &packed);
    bytes kept = {memcpy(test_memory(packed.size), packed.data, packed.size), packed.size};
    *weight = tree->weight;
    buffer_free(&packed);
    mission_destroy(tree);
    return kept;
}

TEST(a_lower_limit_on_weight_holds_for_the_tree_and_for_later_changes) {
    size_t weight;
    bytes packed = pack_sample(&weight);
    assert_null(mission_unpack_within(packed, weight - 1));
    mission *tree = mission_unpack_within(packed, weight);
    assert_non_null(tree);
    assert_int_equal(mission_change_apply(&(mission_change){CHANGE_FIELD, 1, "a", .after.text = "2"}, tree), STATUS_OK);
    assert_int_equal(mission_change_apply(&(mission_change){CHANGE_FIELD, 1, "a", .after.text = "22"}, tree),
                     STATUS_LIMIT);
    mission_destroy(tree);
}

TEST(an_insertion_with_bytes_left_over_is_refused_and_adds_nothing) {
    static const uint8_t content[] = {5, 'A', 0, 0, 0, 0, 99}; /* id, class, name, fields, children, and one more */
    mission *tree = mission_create();
    mission_change insertion = {CHANGE_INSERT, 5, .content = {content, sizeof content}};
    assert_int_equal(mission_change_apply(&insertion, tree), STATUS_MALFORMED);
    assert_null(mission_get(tree, 5));
    insertion.content.size--;
    assert_int_equal(mission_change_apply(&insertion, tree), STATUS_OK);
    assert_string_equal(mission_get(tree, 5)->class_name, "A");
    mission_destroy(tree);
}

static bytes write_road(const char *points) {
    mission *tree = mission_create();
    object_set_field(mission_add(tree, &tree->top, 0, "TerrainRoad", ""), "points", points);
    SCOPED(buffer) written = {0};
    object_write(&written, mission_get(tree, 1));
    mission_remove(mission_get(tree, 1));
    wire_reader in = wire_open(buffer_bytes(&written));
    assert_string_equal(object_text(object_read(&in, &tree->top), "points"), points);
    assert_true(wire_finish(&in));
    mission_destroy(tree);
    size_t start = sizeof "\1TerrainRoad\0\0\1points", size = written.size - start - 1;
    return (bytes){memcpy(test_memory(size), written.data + start, size), size};
}

TEST(points_are_packed_as_the_protocol_page_says_and_any_text_comes_back_as_it_was) {
    static const uint8_t packed[] = {8, 2, 100, 6, 1, 1, 2, 2, 0, 120, 0, 4, 1, 1};
    assert_true(bytes_equal(write_road("0.2 0 - - bridge; 0.1 0 - 0.12"), (bytes){packed, sizeof packed}));
    const char *const texts[] = {"-2097152 2097152 -500000; 2097152 -2097152 0.001",
                                 "0 0;10 10",
                                 "0.0001 0; 1 1",
                                 "-0 0; 1 1",
                                 "1.50 0; 2 2",
                                 "no; points"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) write_road(texts[i]);
}

RUN_CASES(CASE(points_are_packed_as_the_protocol_page_says_and_any_text_comes_back_as_it_was),
          CASE(a_lower_limit_on_weight_holds_for_the_tree_and_for_later_changes),
          CASE(an_insertion_with_bytes_left_over_is_refused_and_adds_nothing))
