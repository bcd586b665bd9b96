/* A world of the first release must keep working. tests/golden/make_world.sh says what was done to it. */
#include "authority/invitations.h"
#include "authority/protection.h"
#include "base/text.h"
#include "compose/bake.h"
#include "history/baseline.h"
#include "serve/last_server.h"
#include "store/history.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

enum { ANN = 0xa1, BOB = 0xb2, EVE = 0xe3, SERVER = 0x55, ROW = 1064, LAST_EDIT = 20 };

static const char *golden_text(void) {
    return (const char *)file_content(SOURCE_DIR "/tests/golden/format_1.sql").data;
}

static public_key key_of(uint8_t filling) {
    uint8_t secret[KEY_BYTES];
    memset(secret, filling, sizeof secret);
    return identity_from_secret(secret).public_half;
}

static workshop *open_golden(void) {
    world_sql("golden.world", golden_text());
    workshop *opened = workshop_open(world_reopen("golden"));
    memcpy(opened->author, key_of(ANN).bytes, KEY_BYTES);
    return opened;
}

static void close_golden(workshop *opened) {
    workshop_close(opened);
    assert_string_equal(world_findings("golden.world"), "");
}

static const char *field_of(const world *shown, const char *name, const char *key) {
    const object *found = mission_find(shown->now.objects, name);
    CHECK(found, "there is no %s", name);
    return object_text(found, key);
}

TEST(its_stamps_give_the_ground_that_their_files_had) {
    workshop *opened = open_golden();
    world *shown = opened->content;
    for (int i = 0; i < 131 * 5; i++) {
        int column = i % 131, row = i / 131;
        assert_near(world_height(shown, 0, 2000 - 65 + column, 2 - row), 10 + column + 200 * row, 0);
    }
    const double heights[][3] = {{0, -50, 7},          {0, 50, 8},    {1010, 5, 15},  {3002, -3, 6 / 4.0 - 7 - 0.125},
                                 {3004, 3, 2 - 1.125}, {4000, 20, 6}, {4000, -35, 0}, {6000, 0, 0},
                                 {7000, -1, 43},       {8001, 0, 55}};
    for (size_t i = 0; i < COUNT_OF(heights); i++)
        assert_near(world_height(shown, 0, (int32_t)heights[i][0], (int32_t)heights[i][1]), heights[i][2], 0);
    assert_near(world_height(shown, 3, 0, 64), 8, 0.008);
    assert_true(world_has_hole(shown, 0, 1003, 3) && !world_has_hole(shown, 0, 1003, 4));

    assert_near(world_material_share(shown, 0, 0, 0, "Sand"), 204 / 255.0, 0.005);
    assert_near(world_material_share(shown, 0, 1005, 8, "Grass"), 1, 0);
    assert_near(world_material_share(shown, 0, 1012, 8, "Sand"), 1, 0);
    assert_near(world_material_share(shown, 0, 3970, 20, "Sand"), 1, 0);
    assert_near(world_material_share(shown, 0, 4030, 20, "Brick"), 1, 0);
    assert_near(world_material_share(shown, 0, 5000, 0, "#17"), 1, 0);
    assert_memory_equal(world_color(shown, 0, 4000, 20), ((uint8_t[]){200, 40, 20, 255}), 4);
    close_golden(opened);
}

TEST(its_objects_and_brushwork_are_the_checkpoint_plus_the_later_log) {
    workshop *opened = open_golden();
    world *shown = opened->content;
    assert_true(shown->checkpoint.edit == 17 && shown->now.last_edit == LAST_EDIT);
    assert_near(world_height(shown, 0, 64, ROW), 3 + 2 + 20, 0);
    assert_near(world_height(shown, 0, 84, ROW), 1 + 10, 0);
    assert_near(world_height(shown, 0, 86, ROW), (1 + 10) / 2.0, 0);
    assert_near(world_height(shown, 1, 104, ROW), 9, 0);
    assert_near(world_height(shown, 0, -64, -ROW), -8, 0);
    assert_near(world_material_share(shown, 0, 64, ROW, "Sand"), 1, 0);
    assert_near(world_material_share(shown, 0, 44, ROW, "Brick"), 1, 0);
    assert_memory_equal(world_color(shown, 0, 44, ROW), ((uint8_t[]){255, 0, 255, 255}), 4);
    assert_true(world_has_hole(shown, 0, 26, ROW) && !world_has_hole(shown, 0, 24, ROW));

    assert_string_equal(field_of(shown, "Level", "fogDensity"), "0.002");
    assert_string_equal(field_of(shown, "Game", "item"), "shield");
    assert_string_equal(field_of(shown, "Game", "motto"), "café");
    assert_contains(field_of(shown, "Ground", "crs"), "UTM zone 32N");
    assert_string_equal(field_of(shown, "Ground", "geoOrigin"), "497004.5 5000004.5");
    assert_string_equal(mission_next(mission_find(shown->now.objects, "Late"))->name, "Whole");
    assert_ok(workshop_set(opened, "Brick", "diffuseSize", "9", NULL)); /* reads the texture's description anew */
    double red = object_value(mission_find(shown->now.objects, "Brick"), "meanColor").numbers[0];
    assert_near(red * 255, 200, 5); /* the texture is lossy WebP */
    close_golden(opened);
}

TEST(all_of_its_history_can_be_undone_and_new_edits_follow) {
    workshop *opened = open_golden();
    world *shown = opened->content;
    for (int i = 0; i < 4; i++) assert_ok(workshop_undo(opened));
    assert_near(world_height(shown, 0, 6000, 0), 2 * 4, 0);
    assert_near(world_height(shown, 0, 7001, 0), 33, 0);
    assert_true(world_height(shown, 0, -64, -ROW) == 0 && !mission_find(shown->now.objects, "Last"));
    for (int i = 0; i < 2; i++) assert_ok(workshop_undo(opened));
    assert_string_equal(field_of(shown, "Level", "fogDensity"), "0.001");
    assert_near(world_height(shown, 0, 84, ROW), 1 + 10 + 100, 0);

    int steps = 0;
    while (workshop_undo(opened) == STATUS_OK) steps++;
    assert_contains(why.text, "nothing to undo");
    assert_int_equal(steps, 9); /* edits 6 to 12, the redo, and edit 1 */
    assert_near(world_height(shown, 0, 84, ROW), 100, 0);
    assert_near(world_height(shown, 0, 64, ROW), 3 + 20, 0);
    assert_true(!world_has_hole(shown, 0, 26, ROW) && world_color(shown, 0, 44, ROW)[3] == 0);
    assert_ok(workshop_raise(opened, 64, ROW, 0.5));
    close_golden(opened);

    world_file again = world_reopen("golden");
    assert_near(world_height(again.content, 0, 64, ROW), 3 + 20 + 0.5, 0);
    world_file_close(&again);
}

static status note_edit(void *entries, const log_entry *entry, bool is_undone, fault *failure) {
    (void)failure;
    log_entry *kept = (log_entry *)entries + entry->number;
    *kept = *entry;
    kept->number = is_undone ? 0 : entry->number;
    return STATUS_OK;
}

static log_entry *read_history(store *file) {
    log_entry *by_number = test_memory((LAST_EDIT + 1) * sizeof *by_number);
    assert_ok(history_walk(file, LAST_EDIT + 1, note_edit, by_number, &why));
    return by_number;
}

TEST(it_knows_who_did_what_and_what_its_mission_was) {
    workshop *opened = open_golden();
    const log_entry *edits = read_history(opened->opened.file);
    assert_true(edits[4].story.kind == STORY_UNDO && edits[5].story.kind == STORY_REDO &&
                edits[14].story.kind == STORY_ROLLBACK && edits[12].story.builds_on_ground);
    assert_true(edits[1].number && !edits[2].number && !edits[13].number && edits[2].story.step == edits[3].story.step);
    assert_string_equal(edits[18].story.name, "Bob");
    assert_string_equal(edits[17].story.what, "delete Range");
    assert_memory_equal(edits[18].origin.author, key_of(BOB).bytes, KEY_BYTES);
    assert_near(edits[18].story.place[0], 64 - 4, 1);

    baseline last = {0};
    assert_ok(baseline_load(opened->opened.file, LAST_READING, &last, &why));
    assert_true(mission_find(last.objects, "Range") && !mission_find(last.objects, "Late"));
    baseline_free(&last);
    close_golden(opened);
    assert_int_equal(world_sql("golden.world", "SELECT count(*) FROM baselines WHERE length(name) = 16"), 1);
}

TEST(it_knows_who_may_do_what) {
    workshop *opened = open_golden();
    store *file = opened->opened.file;
    const public_key ann = key_of(ANN), bob = key_of(BOB), eve = key_of(EVE), own = key_of(SERVER);
    roster *people = NULL;
    person *found = NULL;
    assert_ok(roster_load(file, NULL, 0, &people, &why));
    assert_true(roster_grant_of(people, &ann).rights == ROLE_ADMIN &&
                roster_grant_of(people, &bob).rights == ROLE_EDITOR);
    assert_true(roster_grant_of(people, &eve).is_banned && !roster_grant_of(people, &bob).is_banned);
    assert_string_equal(roster_name_of(people, &eve).text, "Evelyn");
    assert_ok(roster_find(people, "Eve", &found, &why));

    invitation open, recalled;
    const char *token = strstr(golden_text(), "invitation is ") + strlen("invitation is ");
    assert_ok(invitation_read_token(text_of("%.*s", (int)strcspn(token, "\n"), token), &open, &why));
    int64_t then_ms = read_history(file)[1].time_ms, day_ms = 86400000;
    bytes secret = {open.secret, sizeof open.secret};
    grant held = {0};
    assert_true(invitations_review(file, secret, then_ms + 8 * day_ms, &held, &why) != STATUS_OK);
    assert_ok(invitations_review(file, secret, then_ms + 6 * day_ms, &held, &why));
    assert_int_equal(held.rights, ROLE_ADMIN);
    assert_ok(last_server_recall(file, &recalled, &why));
    assert_true(public_key_equals(&recalled.server_key, &own) && public_key_equals(&open.server_key, &own));
    roster_destroy(people);

    protection areas = {0};
    const snapshot *now = &opened->content->now;
    area inside = {9099, 9199, 9150, 9250}, beside = {9102, 9000, 9150, 9250};
    assert_ok(protection_load(&areas, file, &why));
    assert_ok(protection_check_edit(&areas, &bob, now, now, &(world_news){.ground = {&inside, 1, 1}}, &why));
    assert_ok(protection_check_edit(&areas, &eve, now, now, &(world_news){.ground = {&beside, 1, 1}}, &why));
    assert_int_equal(protection_check_edit(&areas, &eve, now, now, &(world_news){.ground = {&inside, 1, 1}}, &why),
                     STATUS_DENIED);
    assert_contains(why.text, "Garden");
    protection_free(&areas);
    close_golden(opened);
}

/* An erosion run is too large for the golden world. It is a raster like any other, found by this keyed BLAKE2b. */
TEST(a_stored_erosion_run_keeps_its_name) {
    asset_hash expected, actual = bake_hash(7);
    assert_true(text_read_hex("52aad5799b0cd18d8476ef8133b4fdd5fe616f47904507285d4ea82a7d955375", expected.bytes,
                              ASSET_HASH_BYTES));
    assert_memory_equal(actual.bytes, expected.bytes, ASSET_HASH_BYTES);
}

RUN_CASES(CASE(its_stamps_give_the_ground_that_their_files_had),
          CASE(its_objects_and_brushwork_are_the_checkpoint_plus_the_later_log),
          CASE(all_of_its_history_can_be_undone_and_new_edits_follow),
          CASE(it_knows_who_did_what_and_what_its_mission_was), CASE(it_knows_who_may_do_what),
          CASE(a_stored_erosion_run_keeps_its_name))
