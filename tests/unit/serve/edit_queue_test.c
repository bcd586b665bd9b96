/* Edits that a worker is busy with while others go by. Without threads, a slow edit that is submitted first is worked
 * out before the others of that tick, and committed after them. */
#include "authority/authority.h"
#include "support/worlds.h"

typedef struct bench {
    world_file made;
    protection areas;
    authority *edits;
    uint64_t now_ms, last_request, order[8]; /* the edit that each person last got */
    status results[8];
    fault texts[8];
    size_t open_count;
} bench;

static bench *open_bench(void) {
    bench *self = test_memory(sizeof *self);
    self->made =
        world_from_objects("a", "new TerrainStamp(Far) { generator = flat; position = 9000 0 3; size = 9 9; };");
    assert_ok(protection_load(&self->areas, self->made.file, &why));
    self->edits = authority_create(&(authority_desc){self->made.content, .areas = &self->areas});
    return self;
}

static void close_bench(bench *self) {
    outcome_list last = authority_destroy(self->edits);
    outcome_list_free(&last);
    protection_free(&self->areas);
    world_file_close(&self->made);
}

static client_key client_of(uint8_t who) {
    return (client_key){{{who}}, who};
}

static void ask(bench *self, uint8_t who, message asked) {
    if (!asked.request) asked.request = ++self->last_request;
    self->open_count++;
    authority_submit(self->edits, &(intent){who, client_of(who), {(char)('a' + who)}, ROLE_ADMIN, .asked = asked});
}

static void brush(bench *self, uint8_t who, brush_dab dab) {
    dab.hardness = BRUSH_FULL;
    ask(self, who, (message){MESSAGE_BRUSH, .brush.dab = dab});
}

static void settle(bench *self) {
    for (int ticks = 0; self->open_count; ticks++) {
        CHECK(ticks < 100, "%zu edits are never answered", self->open_count);
        outcome_list outcomes = authority_tick(self->edits, ++self->now_ms, 0);
        for (outcome *each = outcomes.first; each; each = each->next, self->open_count--) {
            self->results[each->asker] = each->result;
            self->order[each->asker] = each->edit;
            fault_write(&self->texts[each->asker], "%s", buffer_text(&each->text));
        }
        outcome_list_free(&outcomes);
    }
}

static uint32_t id_of(const bench *self, const char *name) {
    return mission_find(self->made.content->now.objects, name)->id;
}

TEST(a_slow_dab_holds_nobody_up_and_loses_none_of_their_work) {
    bench *self = open_bench();
    brush(self, 1, (brush_dab){BRUSH_RAISE, .radius_mm = 300000, .amount_mm = 1000});
    brush(self, 2, (brush_dab){BRUSH_RAISE, .radius_mm = 9000, .amount_mm = 20000});
    ask(self, 3, (message){MESSAGE_DELETE, .delete_object = {id_of(self, "Far")}});
    settle(self);
    assert_true(self->order[1] == 3 && self->order[2] == 1 && self->order[3] == 2);
    assert_near(world_height(self->made.content, 0, 0, 0), 21, 0);
    assert_near(world_height(self->made.content, 1, 0, 0), 21, 0);
    assert_near(world_height(self->made.content, 0, 9000, 0), 0, 0);
    close_bench(self);
}

TEST(a_slow_dab_covers_or_erases_what_was_brushed_under_it_meanwhile) {
    bench *self = open_bench();
    world *shown = self->made.content;
    brush_dab slow = {BRUSH_TINT, .radius_mm = 200000, .rgb = {10, 200, 30}};
    brush(self, 1, slow);
    brush(self, 2, (brush_dab){BRUSH_TINT, .radius_mm = 9000, .rgb = {255, 100, 0}});
    settle(self);
    assert_memory_equal(world_color(shown, 0, 0, 0), slow.rgb, 3);

    slow.tool = BRUSH_ERASE;
    brush(self, 1, slow);
    brush(self, 2, (brush_dab){BRUSH_HOLE, .radius_mm = 9000}); /* a plane that is new */
    brush(self, 3, (brush_dab){BRUSH_RAISE, .radius_mm = 9000, .amount_mm = 5000});
    settle(self);
    assert_false(world_has_hole(shown, 0, 0, 0));
    assert_near(world_height(shown, 0, 0, 0), 0, 0);
    close_bench(self);
}

TEST(two_people_who_flatten_the_same_ground_at_once_reach_one_height) {
    bench *self = open_bench();
    for (uint8_t who = 1; who <= 3; who++)
        brush(self, who, (brush_dab){BRUSH_FLATTEN, .radius_mm = who < 3 ? 100000 : 9000, .amount_mm = 7000});
    settle(self);
    assert_near(world_height(self->made.content, 0, 0, 0), 7, 0);
    assert_near(world_height(self->made.content, 0, 50, 0), 7, 0);
    close_bench(self);
}

TEST(a_slow_dab_whose_layer_has_gone_meanwhile_is_refused) {
    bench *self = open_bench();
    uint32_t layer_id = id_of(self, "Brushwork");
    ask(self, 1, (message){MESSAGE_BRUSH, .brush = {layer_id, {BRUSH_RAISE, .radius_mm = 300000, .amount_mm = 1000}}});
    ask(self, 2, (message){MESSAGE_DELETE, .delete_object = {layer_id}});
    settle(self);
    assert_int_equal(self->results[1], STATUS_NOT_FOUND);
    assert_int_equal(self->made.content->now.last_edit, 1);
    close_bench(self);
}

TEST(a_rollback_gets_through_and_takes_all_of_someone_who_goes_on_editing) {
    bench *self = open_bench();
    brush(self, 2, (brush_dab){BRUSH_RAISE, .radius_mm = 9000, .amount_mm = 1000});
    settle(self);
    ask(self, 1, (message){MESSAGE_ROLLBACK, .rollback = {0, "c"}});
    for (int i = 0; i < 200; i++) brush(self, 2, (brush_dab){BRUSH_RAISE, .radius_mm = 2000, .amount_mm = 1000});
    settle(self);
    assert_true(self->results[1] == STATUS_OK && self->order[1] < self->order[2]);
    assert_near(world_height(self->made.content, 0, 0, 0), (double)(self->order[2] - self->order[1]), 0);
    close_bench(self);
}

TEST(the_waiting_edits_of_someone_who_is_barred_are_refused) {
    bench *self = open_bench();
    brush(self, 1, (brush_dab){BRUSH_RAISE, .radius_mm = 9000, .amount_mm = 1000});
    client_key barred = client_of(1);
    authority_note_departure(self->edits, &barred, DEPARTURE_BARRED);
    settle(self);
    assert_true(self->results[1] == STATUS_DENIED && self->made.content->now.last_edit == 0);
    close_bench(self);
}

RUN_CASES(CASE(a_slow_dab_holds_nobody_up_and_loses_none_of_their_work),
          CASE(a_slow_dab_covers_or_erases_what_was_brushed_under_it_meanwhile),
          CASE(two_people_who_flatten_the_same_ground_at_once_reach_one_height),
          CASE(a_slow_dab_whose_layer_has_gone_meanwhile_is_refused),
          CASE(a_rollback_gets_through_and_takes_all_of_someone_who_goes_on_editing),
          CASE(the_waiting_edits_of_someone_who_is_barred_are_refused))
