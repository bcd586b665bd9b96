/* What is uploaded, fetched and stored beside pages and objects: descriptions of assets, their parts, grids, textures,
 * the effects of edits and the record of a source's files. What is read is written again and compared. */
#include "page_samples.h"

#include "history/effect.h"
#include "startup/file_record.h"
#include "terrain/asset_format.h"
#include "terrain/texture_codec.h"

#include <math.h>
#include <string.h>

enum { FORM_DESCRIPTION, FORM_BLOCK, FORM_STROKES, FORM_GRID, FORM_TEXTURE, FORM_EFFECTS, FORM_RECORD, FORM_COUNT };

static int32_t values[PAGE_SAMPLES], values_again[PAGE_SAMPLES];
static float samples[BLOCK_SIDE * BLOCK_SIDE], samples_again[BLOCK_SIDE * BLOCK_SIDE];

static bool read_description(bytes input, buffer *written) {
    asset_description first, second;
    raster_description raster;
    if (!asset_description_read(input, &first)) return false;
    if (first.kind == ASSET_RASTER) {
        int32_t channel;
        REQUIRE(raster_description_read(input, &raster) && raster_level_count(&raster.info) <= RASTER_MAX_LEVELS);
        rect last = asset_raster_part(&raster.info, first.part_count - 1, &channel);
        REQUIRE(last.x1 == raster.info.width && last.y1 == raster.info.height && !rect_is_empty(last));
        raster_description_write(written, &raster);
        for (raster_name name; raster_next_name(&raster.names, &name);) REQUIRE(!strchr(name.text, '\n'));
    } else {
        asset_description_write(written, &first);
    }
    REQUIRE(asset_description_read(buffer_bytes(written), &second));
    REQUIRE(first.kind == second.kind && first.part_count == second.part_count);
    REQUIRE(memcmp(&first.planes, &second.planes, sizeof first.planes) == 0);
    return true;
}

static bool read_block(bytes input, buffer *written) {
    size_t width = fuzz_choose(&input, BLOCK_SIDE) + 1, height = fuzz_choose(&input, BLOCK_SIDE) + 1;
    if (!raster_block_decode(page_samples_codec(), input, width, height, samples)) return false;
    raster_block_encode(page_samples_codec(), samples, width, height, BLOCK_SIDE, written);
    if (written->size)
        REQUIRE(raster_block_decode(page_samples_codec(), buffer_bytes(written), width, height, samples_again));
    FOR_EACH_SAMPLE (i, ((rect){0, 0, (int32_t)width, (int32_t)height})) {
        REQUIRE(written->size ? samples[i] == samples_again[i] || (isnan(samples[i]) && isnan(samples_again[i]))
                              : isnan(samples[i]));
    }
    return true;
}

static bool read_strokes(bytes input, buffer *written) {
    stroke_place first, second;
    if (!asset_stroke_read(page_samples_codec(), input, &first, values)) return false;
    asset_stroke_write(page_samples_codec(), first, values, written);
    REQUIRE(asset_stroke_read(page_samples_codec(), buffer_bytes(written), &second, values_again));
    REQUIRE(asset_stroke_order(first) == asset_stroke_order(second) && !memcmp(values, values_again, sizeof values));
    return true;
}

static bool read_grid(bytes input, buffer *written) {
    size_t width = fuzz_choose(&input, PAGE_SIDE) + 1, height = fuzz_choose(&input, PAGE_SIDE) + 1;
    wire_reader in = wire_open(input);
    grid_decode(page_samples_codec(), &in, (grid){values, width, height, width});
    if (!wire_finish(&in)) return false;
    grid_encode(page_samples_codec(), (grid){values, width, height, width}, written);
    in = wire_open(buffer_bytes(written));
    grid_decode(page_samples_codec(), &in, (grid){values_again, width, height, width});
    REQUIRE(wire_finish(&in) && memcmp(values, values_again, width * height * sizeof *values) == 0);
    return true;
}

static bool read_texture(bytes input, buffer *written) {
    asset_description texture;
    if (asset_describe_texture(input, &texture, &(fault){{0}}) != STATUS_OK) return false;
    for (uint64_t i = 0; i < texture.part_count; i++)
        buffer_append(written, asset_file_part(input, i).data, asset_file_part(input, i).size);
    REQUIRE(bytes_equal(buffer_bytes(written), input));
    return true;
}

static bool read_effects(bytes input, buffer *written) {
    effect_list effects = {0};
    bool is_whole = effect_read_all(input, &effects, &(fault){{0}}) == STATUS_OK && effects.count;
    for (size_t i = 0; is_whole && i < effects.count; i++) {
        const effect *each = &effects.items[i];
        if (each->kind == EFFECT_OBJECTS) {
            written->size = 0;
            effect_write_change(written, &each->change);
            wire_reader in = wire_open(buffer_bytes(written));
            effect again = effect_read(&in);
            REQUIRE(wire_finish(&in) && again.change.kind == each->change.kind);
            REQUIRE(bytes_equal(again.change.content, each->change.content));
        } else if (each->kind == EFFECT_STROKE || each->kind == EFFECT_WITNESS) {
            int32_t *differences = effect_unpack(each, each->packed_differences, page_samples_codec());
            is_whole = differences;
            free(differences);
            if (rect_count(each->samples) > PAGE_SAMPLES) break; /* a long row of the largest would only be slow */
        }
    }
    free(effects.items);
    return is_whole;
}

static bool read_record(bytes input, buffer *written) {
    file_record first = {0}, second = {0};
    file_record_read(input, &first);
    file_record_write(&first, written);
    file_record_read(buffer_bytes(written), &second);
    REQUIRE(first.files.count == second.files.count && first.watched.count == second.watched.count);
    bool has_files = first.files.count;
    file_record_free(&first);
    file_record_free(&second);
    return has_files;
}

static bool run(bytes input) {
    static bool (*const readers[FORM_COUNT])(bytes input, buffer * written) = {
        read_description, read_block, read_strokes, read_grid, read_texture, read_effects, read_record};
    buffer written = {0};
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    bool is_accepted = readers[form](input, &written);
    buffer_free(&written);
    return is_accepted;
}

static void add_descriptions(fuzz_seeds *out) {
    buffer seed = {0};
    wire_write_unsigned(&seed, FORM_DESCRIPTION);
    raster_description_write(
        &seed,
        &(raster_description){
            {257, 130, 0.5, .bits = 16, .layout = LAYOUT_TORQUE}, 2, 2, .crs = "EPSG:32610", .names = "grass\nrock\n"});
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    for (asset_kind kind = ASSET_TEXTURE; kind < ASSET_KIND_COUNT; kind++) {
        wire_write_unsigned(&seed, FORM_DESCRIPTION);
        asset_description_write(&seed, &(asset_description){kind, 3, {9, 8, 7}, .planes = {{6, 1}}});
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
    wire_write_unsigned(&seed, FORM_DESCRIPTION);
    asset_description_write(&seed, &(asset_description){ASSET_STROKES, 3, .planes = {{6, [12] = 1}}});
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_grids(fuzz_seeds *out) {
    buffer seed = {0};
    memset(values, 0, sizeof values);
    for (uint32_t i = 0; i < 12; i++) values[i] = (int32_t)(scramble(i) >> 12);
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        for (int i = 0; i < 12; i++) samples[i] = i == 5 ? NAN : (float)values[i] / (is_whole ? 1.0f : -7.0f);
        buffer_append(&seed, (uint8_t[]){FORM_BLOCK, 3, 2}, 3);
        raster_block_encode(page_samples_codec(), samples, 4, 3, 4, &seed);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
    buffer_append(&seed, (uint8_t[]){FORM_GRID, 3, 2}, 3);
    grid_encode(page_samples_codec(), (grid){values, 4, 3, 4}, &seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    wire_write_unsigned(&seed, FORM_STROKES);
    asset_stroke_write(page_samples_codec(), (stroke_place){PLANE_HOLES, {PAGE_HEIGHT, 0, -3, 2}}, values, &seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    wire_write_unsigned(&seed, FORM_EFFECTS);
    effect_write_stroke(&seed, page_samples_codec(), plane_sheet(7, PLANE_TINT), (rect){-2, 0, 2, 3}, values, values);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    wire_write_unsigned(&seed, FORM_STROKES);
    stroke_place fine = {plane_mask(GROUP_PAINT, -2), {PAGE_HEIGHT, -2, -65536, 65536}};
    asset_stroke_write(page_samples_codec(), fine, values, &seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    wire_write_unsigned(&seed, FORM_EFFECTS);
    effect_write_heights(&seed, page_samples_codec(), 9, plane_sheet(7, plane_on_level(PLANE_HEIGHTS, -1)),
                         (rect){4000000, 0, 4000004, 3}, values);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
}

static void make_seeds(fuzz_seeds *out) {
    add_descriptions(out);
    add_grids(out);
    buffer seed = {0};
    for (int is_noisy = 0; is_noisy < 2; is_noisy++) { /* which takes WebP's lossless way */
        uint8_t rgb[8 * 8 * 3];
        for (uint32_t i = 0; i < sizeof rgb; i++) rgb[i] = (uint8_t)(is_noisy ? scramble(i) : i / 3);
        wire_write_unsigned(&seed, FORM_TEXTURE);
        texture_encode(rgb, 8, &seed);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
    wire_write_unsigned(&seed, FORM_EFFECTS);
    effect_write_change(&seed, &(mission_change){CHANGE_FIELD, 4, "blend", .before.text = "add", .after.text = "max"});
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);

    file_record record = {0};
    ARRAY_PUSH(&record.watched, memory_copy_text("a.tif"));
    file_record_add(&record, bytes_of_text("request"), bytes_of_text("state"), "EPSG:32610", &(asset_hash){{1}});
    wire_write_unsigned(&seed, FORM_RECORD);
    file_record_write(&record, &seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    file_record_free(&record);
}

/* The largest texture, which a few bytes can describe, takes 64 MiB, and as much again inside libwebp. */
const fuzz_target assets_fuzz = {run, make_seeds, .max_allocation_bytes = 80 * MIB, .max_cpu_seconds = 5};
