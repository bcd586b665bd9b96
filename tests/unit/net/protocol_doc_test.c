/* docs/protocol.md against the table of messages, and the encodings against bytes that are worked out from the docs. */
#include "base/file.h"
#include "base/text.h"
#include "mission/mission_change.h"
#include "net/message.h"
#include "support/check.h"
#include "terrain/asset_format.h"
#include "terrain/texture_codec.h"

#define BYTES(...) ((bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* Frees `written`. */
static void expect_bytes(buffer *written, bytes expected) {
    assert_int_equal(written->size, expected.size);
    assert_memory_equal(written->data, expected.data, expected.size);
    buffer_free(written);
}

static const char *sender_of(const message_row *row) {
    if (row->sender != FROM_CLIENT) return row->sender == FROM_SERVER ? "server" : "either";
    return row->needs <= ROLE_VIEWER ? "client" : role_name(row->needs);
}

static char *next_cell(char **line) {
    char *cell = strsep(line, "|");
    assert_non_null(*line);
    cell[strlen(cell) - 1] = 0;
    return cell + 1;
}

static void check_row(char *line, const message_row *row, const char *bulk_names) {
    const char *name = next_cell(&line), *sender = next_cell(&line), *parts = next_cell(&line);
    CHECK(strcmp(sender, sender_of(row)) == 0, "%s is not from the %s", name, sender);
    CHECK(!strncmp(parts, "request", 7) == (row->sort != SORT_NOTICE), "the request of %s", name);
    CHECK(!strncmp(parts, "request, stroke", 15) == (row->sort == SORT_STROKE_EDIT), "the stroke of %s", name);
    CHECK(!strstr(bulk_names, text_of("`%s`", name)) == (row->lane == LANE_CONTROL), "the lane of %s", name);
}

TEST(the_page_has_every_message_with_its_sender_role_and_lane) {
    buffer page = {0};
    assert_ok(file_read(SOURCE_DIR "/docs/protocol.md", SIZE_MAX, &page, &why));
    char *rest = strstr(buffer_text(&page), "## Messages");
    assert_non_null(rest);
    const char *introduction = text_of("%.*s", (int)strcspn(rest, "|"), rest);
    for (int type = 0; type < MESSAGE_TYPE_COUNT; type++) {
        rest = strstr(rest, text_of("\n| %d |", type));
        CHECK(rest, "message %d is missing", type);
        char *line = (char *)text_of("%.*s", (int)strcspn(rest + 2, "\n"), rest + 2);
        next_cell(&line);
        check_row(line, &message_rows[type], introduction);
    }
    assert_null(strstr(rest, text_of("\n| %d |", MESSAGE_TYPE_COUNT)));
    buffer_free(&page);
}

TEST(a_key_has_the_bytes_of_the_page_and_one_that_is_not_built_is_refused) {
    const struct {
        page_key key;
        bytes drop;
        bool is_built;
    } keys[] = {
        {{PAGE_HEIGHT, 0, 0, -1}, BYTES(7, 0, 0, 1), true},
        {{PAGE_COLOR, 14, 4, -5}, BYTES(7, 2 * 32 + 14, 8, 9), true},
        {{PAGE_SPLAT, 0, 16387, -16388}, BYTES(7, 32, 0x86, 0x80, 2, 0x87, 0x80, 2), true},
        {{PAGE_SPLAT, 0, 16388, 0}, BYTES(7, 32, 0x88, 0x80, 2, 0), false}, /* a fifth page past the edge */
        {{PAGE_HEIGHT, 15, 0, 0}, BYTES(7, 15, 0, 0), false},
        {{PAGE_HEIGHT, -2, 0, 0}, BYTES(7, 30, 0, 0), true},
        {{PAGE_HEIGHT, -3, 0, 0}, BYTES(7, 29, 0, 0), false},
        {{PAGE_COLOR, -3, 131072, -131073}, BYTES(7, 2 * 32 + 29, 0x80, 0x80, 0x10, 0x81, 0x80, 0x10), false},
        {{PAGE_KIND_COUNT, 0, 0, 0},
         BYTES(7, 0x80 | PAGE_KIND_COUNT * 32 % 128, PAGE_KIND_COUNT * 32 / 128, 0, 0),
         false},
        {{(page_kind)2047, 1, 0, 0}, BYTES(7, 0xe1, 0xff, 3, 0, 0), false},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        buffer written = {0};
        message_encode(&(message){MESSAGE_DROP, .key = keys[i].key}, &written);
        expect_bytes(&written, keys[i].drop);
        message read;
        assert_int_equal(message_decode(keys[i].drop, &read), keys[i].is_built);
        if (keys[i].is_built) assert_memory_equal(&read.key, &keys[i].key, sizeof read.key);
    }
}

TEST(heights_can_be_sampled_at_level_14_and_at_the_finest) {
    message read;
    assert_true(message_decode(BYTES(51, 1, 14, 0), &read));
    assert_int_equal(read.sample.level, 14);
    assert_true(message_decode(BYTES(51, 1, 15, 0), &read));
    assert_false(message_decode(BYTES(51, 1, 16, 0), &read));
    assert_false(message_decode(BYTES(MESSAGE_TYPE_COUNT, 1), &read));
}

TEST(a_stored_page_keeps_the_place_of_format_1_and_a_finer_one_has_its_own) {
    const struct {
        page_key key;
        uint64_t place;
    } pages[] = {
        {{PAGE_HEIGHT, 0, -1, 2}, 0x0002ffff},
        {{PAGE_HEIGHT, 14, 3, -4}, 0xefffc0003},
        {{PAGE_HEIGHT, 0, -16388, 16387}, 0x4003bffc},
        {{PAGE_HEIGHT, -1, 1, 0}, 0x1f00000001},
        {{PAGE_HEIGHT, -2, 65537, 0}, (UINT64_C(1) << 37) + 0x1e00000001},
        {{PAGE_HEIGHT, -2, 32768, 0}, (UINT64_C(1) << 37) + 0x1e00008000},
        {{PAGE_HEIGHT, -2, 0, -65540}, (UINT64_C(63) << 43) + 0x1efffc0000},
        {{(page_kind)2047, 0, 0, 0}, UINT64_C(2047) << 49},
    };
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        assert_int_equal(page_key_id(pages[i].key), pages[i].place);
        page_key back = page_key_from_id(pages[i].place);
        assert_memory_equal(&back, &pages[i].key, sizeof back);
    }
    assert_true(page_spacing_m(-3) == 0.125);
}

static bool reads_change(bytes encoded, mission_change *out) {
    wire_reader in = wire_open(encoded);
    *out = mission_change_read(&in);
    return wire_finish(&in);
}

TEST(a_change_with_a_further_flag_or_of_a_further_kind_is_refused) {
    mission_change read;
    assert_true(reads_change(BYTES(0, 9, 'p', 0, 0, 1, '1', ' ', '2', ';', '3', ' ', '4', 0), &read));
    assert_int_equal(read.object_id, 9);
    assert_null(read.before.text);
    assert_string_equal(read.after.text, "1 2;3 4");
    assert_false(reads_change(BYTES(0, 9, 'p', 0, 0, 8), &read));
    assert_false(reads_change(BYTES(0, 9, 'p', 0, 0, 8 + 1, '1', 0), &read));
    assert_true(reads_change(BYTES(3, 9, 0, 0, 0, 0, 0), &read));
    assert_false(reads_change(BYTES(5, 9, 0, 0, 0, 0, 0), &read));
    assert_true(reads_change(BYTES(4, 9, 12, 'p', 0, 1, '1', 0, 1, '2', 0), &read));
    assert_true(read.is_part && read.part_at == 12 && *read.before.text == '1' && *read.after.text == '2');
    assert_false(reads_change(BYTES(4, 9, 12, 'p', 0, 0, 1, '2', 0), &read));
}

TEST(descriptions_of_assets_have_the_bytes_of_the_page_and_a_further_kind_is_refused) {
    const bytes texture = BYTES(1, 0x80, 2, 10, 20, 30), strokes = BYTES(2, 3, 0x82, 2, 0, 0, 0, 1);
    asset_description read;
    buffer written = {0};
    assert_true(asset_description_read(texture, &read));
    assert_true(read.kind == ASSET_TEXTURE && read.part_count == 256 && read.mean_rgb[2] == 30);
    asset_description_write(&written, &read);
    expect_bytes(&written, texture);

    assert_true(asset_description_read(strokes, &read));
    assert_true(read.kind == ASSET_STROKES && read.part_count == 3);
    for (int32_t plane = 1; plane < PLANE_COUNT; plane++)
        assert_int_equal(plane_set_has(&read.planes, plane),
                         plane_is_heights(plane) || plane == 1 || plane == 8 || plane == 256);
    asset_description_write(&written, &read);
    expect_bytes(&written, strokes);

    assert_false(asset_description_read(BYTES(1, 0x81, 2, 10, 20, 30), &read));
    assert_false(asset_description_read(BYTES(1, 0, 10, 20, 30), &read));
    assert_false(asset_description_read(BYTES(3, 1, 10, 20, 30), &read));
}

/* Lossless WebP of RFC 9649: one pixel, no transforms, and five prefix codes of one symbol each. */
static bytes make_pixel(const uint8_t green_red_blue_alpha[4]) {
    static const uint8_t start[] = {'R', 'I', 'F', 'F', 24, 0, 0, 0,    'W', 'E', 'B', 'P', 'V',
                                    'P', '8', 'L', 12,  0,  0, 0, 0x2f, 0,   0,   0,   0x10};
    uint64_t codes = UINT64_C(1) << (3 + 4 * 11); /* the last is for distances */
    for (int i = 0; i < 4; i++) codes |= (uint64_t)(5 | green_red_blue_alpha[i] << 3) << (3 + i * 11);
    uint8_t *file = memcpy(test_memory(32), start, sizeof start);
    for (size_t i = 0; i < 7; i++) file[sizeof start + i] = (uint8_t)(codes >> 8 * i);
    return (bytes){file, 32};
}

TEST(a_texture_with_alpha_is_carried_whole_and_the_ground_takes_it_as_opaque) {
    bytes webp = make_pixel((uint8_t[]){20, 10, 30, 128});
    asset_description described;
    assert_ok(asset_describe_texture(webp, &described, &why));
    buffer written = {0};
    asset_description_write(&written, &described);
    expect_bytes(&written, BYTES(1, 1, 10, 20, 30));
    assert_true(bytes_equal(asset_file_part(webp, 0), webp));
    texture_image image;
    assert_ok(texture_decode(webp, &image, &why));
    assert_memory_equal(image.rgba, ((uint8_t[]){10, 20, 30, 255}), 4);
    free(image.rgba);
}

RUN_CASES(CASE(the_page_has_every_message_with_its_sender_role_and_lane),
          CASE(a_key_has_the_bytes_of_the_page_and_one_that_is_not_built_is_refused),
          CASE(heights_can_be_sampled_at_level_14_and_at_the_finest),
          CASE(a_stored_page_keeps_the_place_of_format_1_and_a_finer_one_has_its_own),
          CASE(a_change_with_a_further_flag_or_of_a_further_kind_is_refused),
          CASE(descriptions_of_assets_have_the_bytes_of_the_page_and_a_further_kind_is_refused),
          CASE(a_texture_with_alpha_is_carried_whole_and_the_ground_takes_it_as_opaque))
