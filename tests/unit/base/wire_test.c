#include "base/wire.h"
#include "support/check.h"

#define INPUT(...) wire_open((bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

TEST(numbers_have_the_published_leb128_bytes) {
    buffer out = {0};
    wire_write_unsigned(&out, 624485);
    wire_write_signed(&out, -2);
    wire_write_double(&out, 1);
    const uint8_t expected[] = {0xe5, 0x8e, 0x26, 3, 0, 0, 0, 0, 0, 0, 0xf0, 0x3f};
    assert_true(bytes_equal(buffer_bytes(&out), (bytes){expected, sizeof expected}));
    buffer_free(&out);
}

TEST(extreme_values_come_back) {
    buffer out = {0};
    wire_write_unsigned(&out, UINT64_MAX);
    wire_write_signed(&out, INT64_MIN);
    wire_write_signed(&out, INT64_MAX);
    wire_write_text(&out, "Höhe");
    wire_reader in = wire_open(buffer_bytes(&out));
    assert_true(wire_read_unsigned(&in, UINT64_MAX) == UINT64_MAX);
    assert_true(wire_read_range(&in, INT64_MIN, 0) == INT64_MIN);
    assert_true(wire_read_range(&in, 0, INT64_MAX) == INT64_MAX);
    assert_string_equal(wire_read_text(&in, 5), "Höhe");
    assert_true(wire_finish(&in));
    buffer_free(&out);
}

TEST(a_failed_reader_stays_failed_and_within_range) {
    wire_reader in = INPUT(100, 2, 2);
    assert_int_equal(wire_read_range(&in, 5, 9), 5);
    assert_int_equal(wire_read_range(&in, 0, 9), 0);
    assert_false(wire_finish(&in));
}

TEST(hostile_input_fails) {
    wire_reader too_wide = INPUT(0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 2);
    wire_reader long_blob = INPUT(5, 1, 2), open_text = INPUT('a', 'b'), overlong_utf8 = INPUT(0xc0, 0x80, 0);
    wire_reader not_a_number = INPUT(0, 0, 0, 0, 0, 0, 0xf8, 0x7f), left_over = INPUT(1, 1);
    wire_read_unsigned(&too_wide, UINT64_MAX);
    wire_read_blob(&long_blob, 100);
    wire_read_text(&open_text, 100);
    wire_read_text(&overlong_utf8, 100);
    wire_read_double(&not_a_number);
    wire_read_unsigned(&left_over, 1);
    assert_true(too_wide.failed && long_blob.failed && open_text.failed && overlong_utf8.failed && not_a_number.failed);
    assert_false(wire_finish(&left_over));
}

RUN_CASES(CASE(numbers_have_the_published_leb128_bytes), CASE(extreme_values_come_back),
          CASE(a_failed_reader_stays_failed_and_within_range), CASE(hostile_input_fails))
