/* The examples of docs/payloads.md, read from that page. */
#include "base/file.h"
#include "base/text.h"
#include "support/check.h"
#include "terrain/any_page.h"

static void print_sample(page_kind kind, const any_page *page, int32_t i, buffer *out) {
    const splat_sample *mix = &page->splat.samples[i];
    if (kind == PAGE_HEIGHT)
        buffer_print(out, "%d%s", page->heights.mm[i], height_page_is_hole(&page->heights, i) ? "*" : "");
    for (int slot = 0; kind == PAGE_SPLAT && slot < SPLAT_SLOTS && mix->weights[slot]; slot++)
        buffer_print(out, "%s%d:%d", slot ? "," : "", mix->ids[slot], mix->weights[slot]);
    if (kind == PAGE_COLOR) text_append_hex(out, (bytes){page->colors.rgba[i], 4});
}

/* The smallest part outside which every sample reads as `usual`. */
static rect find_others(page_kind kind, const any_page *page, const char *usual) {
    rect others = {0};
    buffer text = {0};
    FOR_EACH_SAMPLE (i, WHOLE_PAGE) {
        text.size = 0;
        print_sample(kind, page, i, &text);
        int32_t x = i % PAGE_SIDE, y = i / PAGE_SIDE;
        if (strcmp(buffer_text(&text), usual) != 0) others = rect_union(others, (rect){x, y, x + 1, y + 1});
    }
    buffer_free(&text);
    return others;
}

static void print_page(page_kind kind, const any_page *page, buffer *out) {
    static const char *const defaults[PAGE_KIND_COUNT] = {"0", "0:255", "00000000"};
    buffer first = {0};
    print_sample(kind, page, 0, &first);
    if (rect_is_empty(find_others(kind, page, buffer_text(&first)))) {
        buffer_print(out, "all %s\n", buffer_text(&first));
    } else {
        rect part = find_others(kind, page, defaults[kind]);
        buffer_print(out, "from %d, %d\n", part.x0, part.y0);
        FOR_EACH_SAMPLE (i, part) {
            print_sample(kind, page, i, out);
            buffer_print(out, i % PAGE_SIDE + 1 < part.x1 ? " " : "\n");
        }
    }
    buffer_free(&first);
}

static void check_example(const char *title, bytes packed, const char *expected) {
    page_kind kind = strstr(title, "height") ? PAGE_HEIGHT : strstr(title, "splat") ? PAGE_SPLAT : PAGE_COLOR;
    any_page *page = test_memory(sizeof *page);
    page->heights.step_mm = 10;
    grid_codec *codec = grid_codec_create();
    status result = (strstr(title, "delta") ? any_delta_apply : any_page_decode)(kind, codec, packed, page);
    grid_codec_destroy(codec);
    CHECK(result == STATUS_OK, "\"%s\" is refused", title);
    buffer text = {0};
    print_page(kind, page, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

/* Reads the example whose title is at `line`, and returns what follows it. */
static char *read_example(char *line) {
    const char *title = strsep(&line, "\n");
    buffer packed = {0}, expected = {0};
    while (strncmp(line, "    ", 4) == 0) {
        char *rest = strsep(&line, "\n") + 4;
        if (*rest == '=') buffer_print(&expected, "%s\n", rest + 2);
        while (rest && *rest != '=') assert_true(text_read_hex(strsep(&rest, " "), buffer_extend(&packed, 1), 1));
    }
    check_example(title, buffer_bytes(&packed), buffer_text(&expected));
    buffer_free(&packed);
    buffer_free(&expected);
    return line;
}

TEST(every_example_decodes_to_the_samples_that_the_page_shows) {
    buffer page = {0};
    assert_ok(file_read(SOURCE_DIR "/docs/payloads.md", SIZE_MAX, &page, &why));
    size_t count = 0;
    for (char *rest = strstr(buffer_text(&page), "## Examples"); rest && (rest = strstr(rest, "\n    ")); count++)
        rest = read_example(rest + 1);
    assert_int_equal(count, 9);
    buffer_free(&page);
}

RUN_CASES(CASE(every_example_decodes_to_the_samples_that_the_page_shows))
