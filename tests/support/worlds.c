#include "support/worlds.h"

#include "base/file.h"

#include "base/numbers.h"
#include "base/text.h"
#include "history/intent.h"
#include "mission/mission_codec.h"
#include "terrain/any_page.h"

static status open_as(const char *path, const char *world_path, world_file *out) {
    return world_file_open(&(world_file_desc){.source = {&path, 1}, .world_path = world_path}, out, &why);
}

static world_file open_source(const char *path) {
    world_file opened;
    assert_ok(open_as(path, NULL, &opened));
    return opened;
}

world_file world_from_source(const char *path) {
    static int count;
    world_file opened;
    assert_ok(open_as(path, text_of("made-%d.world", count++), &opened));
    return opened;
}

const char *world_refusal(const char *path) {
    world_file opened;
    CHECK(open_as(path, "refused.world", &opened) != STATUS_OK, "%s was accepted", path);
    world_file_close(&opened);
    assert_false(file_exists("refused.world") || file_exists("refused.world.creating"));
    return why.text;
}

world_file world_from_objects(const char *name, const char *objects) {
    write_text_file(text_of("%s.mis", name), text_of("new SimGroup(MissionGroup) {\n%s\n};\n", objects));
    return open_source(text_of("%s.mis", name));
}

world_file world_reopen(const char *name) {
    return open_source(text_of("%s.world", name));
}

void world_compose(world *source, page_key key, rect part, void *page) {
    composer *tool = composer_create(kernels_fastest());
    page_plan plan = snapshot_plan(&source->now, key);
    composer_run(tool, &plan, part, page);
    page_plan_free(&plan);
    composer_destroy(tool);
}

height_page *world_page(world *source, int32_t level, int32_t x, int32_t y) {
    height_page *page = test_memory(sizeof *page);
    world_compose(source, (page_key){PAGE_HEIGHT, level, x, y}, WHOLE_PAGE, page);
    return page;
}

static any_page scratch;

/* Returns the sample's index in `scratch`. */
static int32_t compose_sample(world *source, page_kind kind, int32_t level, int32_t x_m, int32_t y_m) {
    rect sample = page_samples_spanning(level, (area){x_m, y_m, x_m, y_m}), pages = page_range_holding(sample);
    assert_int_equal(rect_count(sample), 1);
    page_key key = {kind, level, pages.x0, pages.y0};
    rect part = page_key_part(key, sample);
    world_compose(source, key, part, &scratch);
    return part.y0 * PAGE_SIDE + part.x0;
}

double world_height(world *source, int32_t level, int32_t x_m, int32_t y_m) {
    int32_t index = compose_sample(source, PAGE_HEIGHT, level, x_m, y_m);
    return scratch.heights.mm[index] / 1000.0;
}

bool world_has_hole(world *source, int32_t level, int32_t x_m, int32_t y_m) {
    return height_page_is_hole(&scratch.heights, compose_sample(source, PAGE_HEIGHT, level, x_m, y_m));
}

const uint8_t *world_color(world *source, int32_t level, int32_t x_m, int32_t y_m) {
    return scratch.colors.rgba[compose_sample(source, PAGE_COLOR, level, x_m, y_m)];
}

double world_material_share(world *source, int32_t level, int32_t x_m, int32_t y_m, const char *name) {
    int32_t index = compose_sample(source, PAGE_SPLAT, level, x_m, y_m);
    splat_sample sample = scratch.splat.samples[index];
    material_table materials;
    material_table_read(source->now.objects, &materials);
    double share = 0;
    for (int slot = 0; slot < SPLAT_SLOTS; slot++) {
        material_entry entry = materials.by_id[sample.ids[slot]];
        const char *own = !entry.source                   ? ""
                          : entry.cell == NO_LIBRARY_CELL ? entry.source->name
                                                          : text_of("#%d", entry.cell);
        if (text_same(own, name)) share += sample.weights[slot] / 255.0;
    }
    return share;
}

static bytes keep(edit_draft *draft) {
    buffer *effects = &draft->effects;
    bytes kept = {memcpy(test_memory(effects->size), buffer_text(effects), effects->size), effects->size};
    edit_draft_free(draft);
    return kept;
}

bytes world_effects_of_dab(world *source, double x_m, double y_m, double radius_m, double amount_m) {
    brush_dab dab = {BRUSH_RAISE, llround(x_m * 1000), llround(y_m * 1000), round_to_int32(radius_m * 1000),
                     .amount_mm = round_to_int32(amount_m * 1000)};
    edit_draft draft = {0};
    assert_ok(intent_brush(source, 0, &dab, &draft, &why));
    return keep(&draft);
}

bytes world_effects_of_set(world *source, const char *name, const char *field, const char *value) {
    buffer pairs = {0};
    edit_draft draft = {0};
    wire_write_text(&pairs, field);
    field_state_write(&pairs, &(field_state){.text = value});
    assert_ok(intent_set(source, mission_find(source->now.objects, name)->id, buffer_bytes(&pairs), &draft, &why));
    buffer_free(&pairs);
    return keep(&draft);
}

void world_do(world *source, bytes effects, direction way) {
    world_news news = {0};
    assert_ok(world_apply(source, effects, way, &news, &why));
    world_news_free(&news);
}

static bytes keep_bytes(bytes content) {
    uint8_t *copy = test_memory(content.size + 1);
    if (content.size) memcpy(copy, content.data, content.size);
    return (bytes){copy, content.size};
}

status world_submit(world *target, journal *edits, log_entry entry) {
    world *next = world_fork(&target->now);
    world_news news = {0};
    entry.effects = keep_bytes(entry.effects);
    status result = world_apply(next, entry.effects, FORWARDS, &news, &why);
    world_news kept = news;
    kept.assets.data = (uint8_t *)keep_bytes(buffer_bytes(&news.assets)).data;
    if (result == STATUS_OK) result = journal_append(edits, &entry, &next->now, &kept, &why);
    world_news_free(&news);
    world_close(next);
    return result;
}

static void copy_file(const char *from, const char *to) {
    buffer content = {0};
    assert_ok(file_read(from, SIZE_MAX, &content, &why));
    assert_ok(file_write(to, buffer_bytes(&content), FILE_REPLACE, &why));
    buffer_free(&content);
}

void world_copy_as_crashed(const char *name) {
    copy_file(text_of("%s.world", name), "crashed.world");
    copy_file(text_of("%s.world-wal", name), "crashed.world-wal");
}
