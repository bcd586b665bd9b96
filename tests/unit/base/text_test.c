#include "base/text.h"
#include "support/check.h"

static const char *through(void (*append)(buffer *, const char *), const char *text) {
    buffer out = {0};
    append(&out, text);
    const char *kept = text_of("%s", buffer_text(&out));
    buffer_free(&out);
    return kept;
}

TEST(letters_of_any_script_fold_alike_however_their_accents_are_composed) {
    const char *const pairs[][2] = {{"ŁÓDŹ", "łódź"}, {"ЁЖИК", "ёжик"},      {"ΛΌΦΟΣ", "λόφος"},
                                    {"ԼԵՌ", "լեռ"},   {"STRASSE", "Straße"}, {"E\xcc\x81te\xcc\x81", "été"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_string_equal(through(text_append_folded, pairs[i][0]), through(text_append_folded, pairs[i][1]));
        assert_string_equal(through(text_append_bare, text_of(" %s\u200b", pairs[i][0])),
                            through(text_append_bare, pairs[i][1]));
    }
    assert_string_equal(through(text_append_folded, "Île A"), "île a");
    assert_string_equal(through(text_append_folded, "\xce"
                                                    "le"),
                        "\xce"
                        "le");
}

static const char *converted(bytes text, const char *encoding) {
    buffer out = {0};
    assert_true(text_append_converted(&out, text, encoding));
    const char *kept = text_of("%s", buffer_text(&out));
    buffer_free(&out);
    return kept;
}

TEST(what_an_encoding_cannot_say_is_replaced_and_the_rest_is_kept) {
    assert_string_equal(converted(bytes_of_text("\x80\x81\x9fz"), "WINDOWS-1252"), "€\ufffdŸz");
    const uint8_t pair_then_half[] = {0x3c, 0xd8, 0x0d, 0xdf, 0x3c, 0xd8, 'z', 0, 0x3c, 0xd8, 'q'};
    assert_string_equal(converted((bytes){pair_then_half, sizeof pair_then_half}, "UTF-16LE"),
                        "\U0001f30d\ufffdz\ufffd");
    const char *many = converted((bytes){memset(test_memory(9000), 0x80, 9000), 9000}, "WINDOWS-1252");
    assert_int_equal(strlen(many), 3 * 9000);
    assert_null(strstr(many, "\ufffd"));
}

TEST(overlong_forms_surrogates_and_cut_sequences_are_no_utf8) {
    const char *const broken[] = {"\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a\xe2\x82", "\x80"};
    for (size_t i = 0; i < COUNT_OF(broken); i++) assert_false(text_is_utf8(bytes_of_text(broken[i])));
    assert_true(text_is_utf8(bytes_of_text("a\xef\xbf\xbf\xf4\x8f\xbf\xbf")));
}

RUN_CASES(CASE(letters_of_any_script_fold_alike_however_their_accents_are_composed),
          CASE(what_an_encoding_cannot_say_is_replaced_and_the_rest_is_kept),
          CASE(overlong_forms_surrogates_and_cut_sequences_are_no_utf8))
