/* With TERRANE_UPDATE_DOCS=1 in the environment, this rewrites the page instead of checking it. */
#include "base/file.h"
#include "mission/field_value.h"
#include "support/check.h"

#define PAGE SOURCE_DIR "/docs/classes.md"

static void write_class(const class_spec *described, buffer *page) {
    buffer_print(page, "\n## %s\n\n%s", described->name, described->help);
    if (described->alias) buffer_print(page, " The name `%s` always reaches the first one.", described->alias);
    buffer_print(page,
                 described->field_count ? "\n\n| field | takes | default | meaning |\n|---|---|---|---|\n" : "\n");
    for (const field_spec *field = described->fields; field && field < described->fields + described->field_count;
         field++) {
        buffer_print(page, "| `%s` | ", field->name);
        field_value_describe(field, page);
        buffer_print(page, " | %s | %s |\n", field->fallback, field->help);
    }
}

TEST(the_reference_page_says_what_the_table_says) {
    buffer page = {0}, saved = {0};
    buffer_print(
        &page,
        "# Classes and fields\n\nGenerated from `common/mission/schema.c`. "
        "[Missions](missions.md) gives the syntax. Names ignore letter case.\n\n"
        "A colour is red, green and blue; a fourth number is ignored. `1 0.8 0.6` and `255 204 153` are the same.\n"
        "Except in water, numbers a little over 1 are brighter than white.\n");
    for (class_id id = CLASS_FOREIGN + 1; id < CLASS_COUNT; id++) write_class(schema_class(id), &page);
    if (getenv("TERRANE_UPDATE_DOCS")) write_text_file(PAGE, buffer_text(&page));
    assert_ok(file_read(PAGE, SIZE_MAX, &saved, &why));
    CHECK(bytes_equal(buffer_bytes(&page), buffer_bytes(&saved)), "stale; run this test with TERRANE_UPDATE_DOCS=1");
    buffer_free(&page);
    buffer_free(&saved);
}

TEST(every_default_is_a_valid_value) {
    for (class_id id = 0; id < CLASS_COUNT; id++) {
        for (size_t i = 0; i < schema_class(id)->field_count; i++) {
            const field_spec *field = &schema_class(id)->fields[i];
            assert_ok(field_value_parse(field, field->fallback, &(field_value){0}, &why));
        }
    }
}

RUN_CASES(CASE(the_reference_page_says_what_the_table_says), CASE(every_default_is_a_valid_value))
