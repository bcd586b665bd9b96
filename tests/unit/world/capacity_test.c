#include "store/asset_store.h"
#include "store/capacity.h"
#include "store/history.h"
#include "support/stored_worlds.h"

#include <sys/stat.h>

#define STAMPS "new TerrainStamp(A) { generator = flat; }; new TerrainStamp(B) { generator = flat; };"

static bool holds(workshop *self, const asset_hash *hash) {
    int64_t asset;
    buffer description = {0};
    assert_ok(asset_store_release(self->opened.file, &why));
    status found = asset_store_find(self->opened.file, (bytes){hash->bytes, sizeof *hash}, &asset, &description, &why);
    buffer_free(&description);
    return found == STATUS_OK;
}

static asset_hash give_file(workshop *self, const char *name, int32_t side, uint32_t seed) {
    asset_hash hash;
    assert_ok(workshop_upload(self, side, seed, &hash));
    assert_ok(workshop_set(self, name, "file", "noise.tif", &hash));
    return hash;
}

static void forget_history(workshop *self) {
    assert_ok(workshop_set(self, "Ground", "historyMegabytes", "0", NULL));
    assert_ok(workshop_set(self, "Ground", "historyMegabytes", "256", NULL));
}

static size_t file_bytes(void) {
    struct stat facts;
    assert_int_equal(stat("a.world", &facts), 0);
    return (size_t)facts.st_size;
}

TEST(a_file_lives_while_an_object_or_the_history_names_it_and_then_gives_its_room_back) {
    workshop *made = workshop_open(world_from_objects("a", STAMPS));
    asset_hash large = give_file(made, "A", 1024, 1), small = give_file(made, "B", 64, 2), waiting;
    assert_ok(workshop_upload(made, 64, 3, &waiting));
    forget_history(made);
    assert_true(holds(made, &large) && holds(made, &small) && holds(made, &waiting));
    double height = world_height(made->content, 0, 100, 100);

    assert_ok(workshop_delete(made, "A"));
    workshop_close(made);
    made = workshop_open(world_reopen("a"));
    assert_true(holds(made, &large) && !holds(made, &waiting) && file_bytes() > 1500000);
    assert_ok(workshop_undo(made));
    assert_true(height > 0 && world_height(made->content, 0, 100, 100) == height);

    assert_ok(workshop_set(made, "A", "generator", "hills", NULL));
    forget_history(made);
    assert_true(!holds(made, &large) && holds(made, &small) && file_bytes() < 200000);
    workshop_close(made);
    assert_string_equal(world_findings("a.world"), "");
}

/* The edit that brought it in is trimmed, and the one that took it out is not. */
TEST(a_file_that_came_and_went_between_two_checkpoints_can_be_brought_back) {
    workshop *made = workshop_open(world_from_objects("a", STAMPS));
    assert_ok(workshop_set(made, "Ground", "historyMegabytes", "0", NULL));
    asset_hash first = give_file(made, "A", 64, 1), second = give_file(made, "A", 64, 2);
    assert_ok(workshop_delete(made, "A"));
    workshop_close(made);
    assert_int_equal(world_sql("a.world", "SELECT count(*) FROM edits"), 1);
    made = workshop_open(world_reopen("a"));
    assert_true(!holds(made, &first) && holds(made, &second));
    assert_ok(workshop_undo(made));
    workshop_close(made);
    assert_string_equal(world_findings("a.world"), "");
}

TEST(a_world_at_its_limit_takes_only_what_frees_room) {
    workshop *made = workshop_open(world_from_objects("a", STAMPS));
    asset_hash hash;
    give_file(made, "A", 768, 1);
    store_limit_size(made->opened.file, 2 * MIB);
    assert_int_equal(workshop_upload(made, 640, 2, &hash), STATUS_LIMIT);
    assert_contains(why.text, "the world has reached its size limit of 2 MB");
    assert_ok(workshop_raise(made, 0, 0, 1)); /* what came of that upload has gone again */

    store_limit_size(made->opened.file, MIB);
    assert_int_equal(workshop_raise(made, 0, 0, 1), STATUS_LIMIT);
    assert_int_equal(workshop_set(made, "B", "angle", "5", NULL), STATUS_LIMIT);
    assert_int_equal(workshop_set(made, "B", "historyMegabytes", "5", NULL), STATUS_LIMIT);
    assert_int_equal(workshop_upload(made, 16, 3, &hash), STATUS_LIMIT);
    assert_ok(workshop_delete(made, "A"));
    assert_ok(workshop_delete(made, "Brushwork"));
    forget_history(made);
    assert_ok(asset_store_release(made->opened.file, &why));
    assert_ok(workshop_raise(made, 0, 0, 1));
    workshop_close(made);
}

TEST(uploads_that_nobody_claims_are_bounded) {
    workshop *made = workshop_open(world_from_objects("a", STAMPS));
    store_limit_size(made->opened.file, 4 * MIB);
    asset_hash hash, last = {{0}};
    uint32_t seed = 0;
    while (workshop_upload(made, 256, ++seed, &hash) == STATUS_OK) last = hash;
    assert_contains(why.text, "uploads that no edit uses yet may take 2 MB in all");
    assert_true(seed > 2 && store_used_bytes(made->opened.file) < 2 * MIB);
    assert_ok(workshop_set(made, "A", "file", "noise.tif", &last));
    assert_ok(workshop_upload(made, 256, seed, &hash));
    workshop_close(made);
}

static uint64_t oldest_edit(workshop *self) {
    uint64_t oldest = 0, newest = 0;
    assert_ok(history_find_range(self->opened.file, &oldest, &newest, &why));
    return oldest;
}

TEST(edits_of_the_last_day_stay_in_the_history_whatever_its_size) {
    const int64_t hour_ms = 3600000;
    workshop *made = workshop_open(world_from_objects("a", ""));
    for (int hour = 0; hour < 3; hour++, made->time_ms += hour_ms) assert_ok(workshop_raise(made, 0, 0, 1));
    made->time_ms = 24 * hour_ms - 1;
    assert_ok(workshop_set(made, "Ground", "historyMegabytes", "0.0001", NULL));
    assert_int_equal(oldest_edit(made), 1);
    made->time_ms = 25 * hour_ms + 1;
    assert_ok(workshop_set(made, "Ground", "historyMegabytes", "0.0002", NULL));
    assert_int_equal(oldest_edit(made), 3);
    assert_ok(workshop_set(made, "Ground", "historyMegabytes", "0", NULL));
    assert_int_equal(oldest_edit(made), 6);
    workshop_close(made);
}

RUN_CASES(CASE(edits_of_the_last_day_stay_in_the_history_whatever_its_size),
          CASE(a_file_lives_while_an_object_or_the_history_names_it_and_then_gives_its_room_back),
          CASE(a_file_that_came_and_went_between_two_checkpoints_can_be_brought_back),
          CASE(a_world_at_its_limit_takes_only_what_frees_room), CASE(uploads_that_nobody_claims_are_bounded))
