#include "store/asset_store.h"
#include "store/damage.h"
#include "support/rasters.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <fcntl.h>
#include <unistd.h>

#define FLIP "data = cast(substr(data, 1, length(data) / 2) || x'5aa5' || substr(data, length(data) / 2 + 3) AS BLOB)"
#define PAGE_1_0 "sheet < 1 << 32 AND place = 1" /* of the heights at level 0: x from 128 to 255, y from 0 to 127 */

static double plateau(int column, int row) {
    return 100 + (column * 7 + row * 13) % 2;
}

static uint32_t stripes(int column, int row) {
    return (uint32_t)(column + row) % 4 ? 0x204060ff : 0xc0a080ff;
}

/* Peak's 257 samples a side lie around 1000, 2000. Sample (200, 60) is 5 m high, by two edits. */
static void make_world(void) {
    test_raster peak = raster_make(257, 257, plateau);
    raster_save(&peak, "peak.tif", "GTiff", "Float32");
    picture_save("moss.png", 16, 16, 3, stripes);
    workshop *made = workshop_open(world_from_objects(
        "a", "new TerrainMaterial(Moss) { diffuseMap = \"moss.png\"; };"
             "new TerrainStamp(Peak) { file = \"peak.tif\"; position = \"1000 2000 0\"; falloff = 0; };"));
    assert_ok(workshop_raise(made, 200, 60, 2));
    assert_ok(workshop_raise(made, 200, 60, 3));
    assert_ok(workshop_raise(made, -5000, 0, 4));
    workshop_close(made);
    assert_string_equal(world_findings("a.world"), "");
}

static const char *findings_after(const char *harm) {
    static int count;
    const char *copy = text_of("harmed-%d.world", count++);
    assert_ok(store_back_up("a.world", copy, &why));
    world_sql(copy, harm);
    return world_findings(copy);
}

TEST(the_check_names_each_kind_of_damage_and_its_place) {
    make_world();
    const char *cases[][2] = {
        {"UPDATE blocks SET " FLIP " WHERE place = 1",
         "Peak.file (peak.tif), level 0, columns 128 to 255, rows 0 to 127, x 1000 to 1127, y 2001 to 2128: a stored "
         "record fails its checksum"},
        {"UPDATE blocks SET " FLIP " WHERE asset = 1", "Moss.diffuseMap (moss.png), part 1: "},
        {"DELETE FROM blocks WHERE place = 1", "Peak.file (peak.tif): 1 of its blocks are missing"},
        {"UPDATE assets SET " FLIP " WHERE id = 1", "Moss.diffuseMap (moss.png): a stored record fails"},
        {"DELETE FROM assets WHERE id = 1", "Moss: a file that it needs is missing"},
        {"DELETE FROM assets WHERE id = 1", "the last reading of the mission: its file "},
        {"UPDATE brush_pages SET " FLIP " WHERE " PAGE_1_0,
         "brush layer Brushwork, heights, level 0, x 128 to 255, y 0 to 127: a stored record fails"},
        {"DELETE FROM brush_pages WHERE " PAGE_1_0, "x 128 to 255, y 0 to 127: it is not the sum of the strokes"},
        {"UPDATE brush_pages SET place = 77 WHERE " PAGE_1_0, "x 9856 to 9983, y 0 to 127: it is not the sum"},
        {"UPDATE edits SET " FLIP " WHERE number = 2", "edit 2: a stored record fails"},
        {"DELETE FROM edits WHERE number = 2", "edit 2: it is missing"},
        {"DELETE FROM edits WHERE number = 3", "edit 3: it is missing, though the checkpoint includes it"},
        {"UPDATE checkpoint SET edit = 0; DELETE FROM edits WHERE number = 1", "cannot replay edit 1: it is missing"},
        {"UPDATE settings SET " FLIP " WHERE name = 'objects'", "the setting objects: a stored record fails"},
        {"UPDATE access SET checksum = 1", "the role record "},
        {"UPDATE baselines SET " FLIP, "the last reading of the mission: a stored record fails"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(findings_after(cases[i][0]), cases[i][1]);
}

/* Whichever sector is lost, the check must neither crash nor pass. */
TEST(the_check_notices_any_page_of_the_file_that_is_zeroed) {
    make_world();
    assert_int_equal(world_sql("a.world", "PRAGMA incremental_vacuum; PRAGMA freelist_count"), 0);
    bytes whole = file_content("a.world");
    uint8_t *harmed = test_memory(whole.size);
    for (size_t at = 4096; at < whole.size; at += 4096) {
        memcpy(harmed, whole.data, whole.size);
        memset(harmed + at, 0, 4096);
        int file = open("b.world", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        assert_int_equal(write(file, harmed, whole.size), whole.size);
        close(file);
        store *visited = NULL;
        bool opens = store_visit("b.world", STORE_READ, &visited, &why) == STATUS_OK;
        store_close(visited);
        CHECK(!opens || *world_findings("b.world"), "page %zu is not missed", at / 4096 + 1);
    }
}

TEST(a_damaged_block_is_logged_once_and_the_rest_is_served) {
    make_world();
    world_sql("a.world", "UPDATE blocks SET " FLIP " WHERE place = 1 OR asset = 1");
    workshop *harmed = workshop_open(world_reopen("a"));
    log_capture_begin();
    double lost = 0, beside = 0;
    status texture = STATUS_OK;
    for (int visit = 0; visit < 3; visit++) {
        buffer part = {0};
        texture = asset_store_get_block(harmed->opened.file, 1, 0, &part, &why);
        lost = world_height(harmed->content, 0, 1060, 2060);
        beside = world_height(harmed->content, 0, 940, 2060);
        journal_tick(harmed->edits);
    }
    const char *log = log_capture_end();
    assert_true(lost == 0 && beside == plateau(68, 68) && texture == STATUS_DAMAGED);
    assert_int_equal(count_in(log, "\n"), 2);
    assert_contains(log, "damage in Peak.file (peak.tif), level 0, columns 128 to 255, rows 0 to 127, x 1000 to 1127");
    assert_contains(log, "damage in Moss.diffuseMap (moss.png), part 1");
    assert_int_equal(store_damage_count(harmed->opened.file), 2);
    workshop_close(harmed);
}

TEST(a_damaged_brush_page_takes_no_strokes_and_is_never_saved_over) {
    make_world();
    world_sql("a.world", "UPDATE brush_pages SET checksum = ~checksum WHERE " PAGE_1_0);
    workshop *harmed = workshop_open(world_reopen("a"));
    assert_near(world_height(harmed->content, 0, 200, 60), 0, 0);
    assert_int_equal(workshop_raise(harmed, 200, 60, 1), STATUS_DAMAGED);
    assert_contains(why.text, "cannot read the brushwork at 128, 0");
    assert_ok(workshop_raise(harmed, -5000, 0, 1));
    assert_int_equal(store_damage_count(harmed->opened.file), 1);
    workshop_close(harmed);

    world_sql("a.world", "UPDATE brush_pages SET checksum = ~checksum WHERE " PAGE_1_0);
    assert_string_equal(world_findings("a.world"), "");
}

TEST(after_a_crash_a_damaged_brush_page_does_not_keep_the_world_shut) {
    make_world();
    workshop *live = workshop_open(world_reopen("a"));
    double coarse = world_height(live->content, 2, 200, 60);
    assert_ok(workshop_raise(live, 122, 60, 7)); /* across the page's western edge */
    assert_ok(workshop_raise(live, 200, 60, 7));
    world_copy_as_crashed("a");
    workshop_close(live);
    const char *stored = "SELECT checksum FROM brush_pages WHERE " PAGE_1_0;
    world_sql("crashed.world", "UPDATE brush_pages SET " FLIP " WHERE " PAGE_1_0);
    int64_t checksum = world_sql("crashed.world", stored);

    workshop *again = workshop_open(world_reopen("crashed"));
    assert_near(world_height(again->content, 0, 122, 60), 7, 0);
    assert_near(world_height(again->content, 2, 200, 60), coarse, 0);
    workshop_close(again);
    assert_true(world_sql("crashed.world", stored) == checksum);
    assert_int_equal(count_in(world_findings("crashed.world"), "\n"), 1);
}

TEST(damaged_coarse_brush_pages_are_made_anew) {
    make_world();
    const char *sum = "SELECT sum(checksum % 1000000007) FROM brush_pages";
    int64_t before = world_sql("a.world", sum);
    world_sql("a.world", "UPDATE brush_pages SET data = x'00', checksum = 0 WHERE place IN (1 << 32, 2 << 32)");
    assert_contains(world_findings("a.world"), "level 2, x 0 to 508, y 0 to 508");
    workshop *harmed = workshop_open(world_reopen("a"));
    assert_near(world_height(harmed->content, 2, 200, 60), 5, 0.25);
    workshop_close(harmed);
    assert_true(world_sql("a.world", sum) == before);
}

TEST(uploading_a_file_again_mends_it) {
    workshop *made = workshop_open(world_from_objects("a", "new TerrainStamp(A) { generator = flat; };"));
    asset_hash hash;
    assert_ok(workshop_upload(made, 300, 1, &hash));
    assert_ok(workshop_set(made, "A", "file", "noise.tif", &hash));
    workshop_close(made);
    world_sql("a.world", "UPDATE blocks SET " FLIP " WHERE place = 0; DELETE FROM blocks WHERE place = 1");
    assert_int_equal(count_in(world_findings("a.world"), "\n"), 2);
    made = workshop_open(world_reopen("a"));
    assert_ok(workshop_upload(made, 300, 1, &hash));
    workshop_close(made);
    assert_string_equal(world_findings("a.world"), "");
}

RUN_CASES(CASE(uploading_a_file_again_mends_it), CASE(the_check_names_each_kind_of_damage_and_its_place),
          CASE(the_check_notices_any_page_of_the_file_that_is_zeroed),
          CASE(a_damaged_block_is_logged_once_and_the_rest_is_served),
          CASE(a_damaged_brush_page_takes_no_strokes_and_is_never_saved_over),
          CASE(after_a_crash_a_damaged_brush_page_does_not_keep_the_world_shut),
          CASE(damaged_coarse_brush_pages_are_made_anew))
