#include "base/file.h"
#include "base/map.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "support/check.h"

TEST(a_map_agrees_with_a_plain_array) {
    enum { KEYS = 500 };
    static char values[KEYS];
    void *expected[KEYS] = {0};
    map tested = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 100000; step++) {
        uint32_t key = random_below(&seed, KEYS);
        void *value = random_below(&seed, 2) ? &values[random_below(&seed, KEYS)] : NULL;
        assert_ptr_equal(value ? map_put(&tested, key, value) : map_remove(&tested, key), expected[key]);
        expected[key] = value;
    }
    for (uint32_t key = 0; key < KEYS; key++) assert_ptr_equal(map_get(&tested, key), expected[key]);
    map_free(&tested, NULL);
}

TEST(sine_and_cosine_match_the_c_library_and_are_exact_at_right_angles) {
    double sine, cosine;
    for (int tenths = -7200; tenths <= 7200; tenths += 7) {
        sin_cos_degrees(tenths / 10.0, &sine, &cosine);
        assert_near(sine, sin(tenths * M_PI / 1800), 1e-14);
        assert_near(cosine, cos(tenths * M_PI / 1800), 1e-14);
    }
    sin_cos_degrees(-270, &sine, &cosine);
    assert_true(sine == 1 && cosine == 0);
}

TEST(control_characters_never_stay_in_printable_text) {
    char text[] = "a\x1b[2J\n\xc2\x9b\xff ü";
    text_make_printable(text);
    assert_string_equal(text, "a?[2J???? ü");
}

TEST(slips_resemble_a_name_and_other_words_do_not) {
    assert_true(text_resembles("fogDensty", "fogDensity") && text_resembles("BLNED", "blend"));
    assert_false(text_resembles("scale", "shape"));
}

TEST(a_relative_path_leads_from_folder_to_file) {
    const char *cases[][3] = {{"/a/b", "/a/b/c", "c"}, {"/a/bc", "/a/b/c", "../b/c"}, {"/", "/c", "c"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *way = path_relative(cases[i][0], cases[i][1]);
        assert_string_equal(way, cases[i][2]);
        free(way);
    }
}

TEST(a_file_that_must_be_new_never_replaces_one) {
    assert_ok(file_write("key", bytes_of_text("first"), FILE_SECRET, &why));
    assert_int_equal(file_write("key", bytes_of_text("second"), FILE_SECRET, &why), STATUS_DENIED);
    buffer content = {0};
    assert_ok(file_read("key", 5, &content, &why));
    assert_string_equal(buffer_text(&content), "first");
    assert_int_equal(file_read("key", 4, &content, &why), STATUS_LIMIT);
    buffer_free(&content);
}

RUN_CASES(CASE(a_map_agrees_with_a_plain_array),
          CASE(sine_and_cosine_match_the_c_library_and_are_exact_at_right_angles),
          CASE(control_characters_never_stay_in_printable_text), CASE(slips_resemble_a_name_and_other_words_do_not),
          CASE(a_relative_path_leads_from_folder_to_file), CASE(a_file_that_must_be_new_never_replaces_one))
