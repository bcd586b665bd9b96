#include "mission/mission_codec.h"
#include "support/worlds.h"
#include "world/intent.h"
#include "world/journal.h"

#define SCENE                                                                                                          \
    "new Terrain(Ground) {};"                                                                                          \
    "new StampGroup(Range) { position = \"1000 0 0\";"                                                                 \
    "  new TerrainStamp(Peak) { generator = hills; size = \"200 200\"; }; };"                                          \
    "new TerrainStamp(Far) { generator = hills; size = \"200 200\"; position = \"-9000 0 0\"; };"

typedef struct gate {
    world_file made;
    journal *edits;
    bool is_open;
    area seen; /* around all the ground of the last edit */
} gate;

static status judge(void *context, uint64_t asker, const log_entry *entry, const world_news *news, fault *refusal) {
    (void)entry;
    gate *self = context;
    assert_int_equal(asker, 7);
    self->seen = (area){INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < news->ground.count; i++) self->seen = area_union(self->seen, news->ground.items[i]);
    return self->is_open ? STATUS_OK : FAIL(refusal, STATUS_DENIED, "not here");
}

static void ignore(void *context, uint64_t asker, const log_entry *entry, const world_news *news,
                   const fault *refusal) {
    (void)context, (void)asker, (void)entry, (void)news;
    assert_null(refusal);
}

static gate *open_gate(void) {
    gate *self = test_memory(sizeof *self);
    self->made = world_from_objects("a", SCENE);
    self->edits = journal_create(
        &(journal_desc){.target = self->made.content, .settled = ignore, .permits = judge, .context = self});
    return self;
}

static void close_gate(gate *self) {
    journal_destroy(self->edits);
    world_file_close(&self->made);
}

/* Requires a refusal that changes nothing, then lets the edit through. */
static void expect_ground(gate *self, bytes effects, area expected) {
    world *target = self->made.content;
    world before = *target;
    size_t unsaved = brushwork_unsaved_count(target->strokes);
    buffer packed[2] = {0};
    mission_pack(target->objects, &packed[0]);
    log_entry entry = {.origin.sequence = target->last_edit, .effects = effects};
    self->is_open = false;
    assert_int_equal(journal_submit(self->edits, 7, &entry, &why), STATUS_DENIED);
    assert_string_equal(why.text, "not here");
    mission_pack(target->objects, &packed[1]);
    assert_true(bytes_equal(buffer_bytes(&packed[0]), buffer_bytes(&packed[1])));
    assert_true(target->stack == before.stack && target->last_edit == before.last_edit);
    assert_int_equal(brushwork_unsaved_count(target->strokes), unsaved);
    buffer_free(&packed[0]);
    buffer_free(&packed[1]);

    const double seen[] = {self->seen.x0, self->seen.y0, self->seen.x1, self->seen.y1};
    const double edges[] = {expected.x0, expected.y0, expected.x1, expected.y1};
    for (int i = 0; i < 4; i++) CHECK(seen[i] == edges[i] || fabs(seen[i] - edges[i]) <= 1, "edge %d: %g", i, seen[i]);
    self->is_open = true;
    assert_ok(journal_submit(self->edits, 7, &entry, &why));
}

static void expect_set(gate *self, const char *name, const char *field, const char *value, area expected) {
    expect_ground(self, world_effects_of_set(self->made.content, name, field, value), expected);
}

TEST(a_refused_edit_changes_nothing_and_has_named_its_ground) {
    gate *self = open_gate();
    world *target = self->made.content;
    expect_set(self, "Brushwork", "internalName", "x", (area){INFINITY, INFINITY, -INFINITY, -INFINITY});
    expect_ground(self, world_effects_of_dab(target, 300, 60, 20, 5), (area){280, 40, 320, 80});
    assert_near(world_height(target, 0, 300, 60), 5, 0);
    expect_set(self, "Brushwork", "opacity", "0.5", (area){256, 0, 383, 127});
    expect_set(self, "Peak", "position", "0 500 0", (area){900, -100, 1100, 600});
    expect_set(self, "Range", "enabled", "0", (area){900, 400, 1100, 600});
    expect_set(self, "Ground", "baseHeight", "3", EVERYWHERE);

    edit_draft draft = {0};
    assert_ok(intent_delete(target, mission_find(target->objects, "Far")->id, &draft, &why));
    expect_ground(self, buffer_bytes(&draft.effects), (area){-9100, -100, -8900, 100});
    edit_draft_free(&draft);
    close_gate(self);
}

RUN_CASES(CASE(a_refused_edit_changes_nothing_and_has_named_its_ground))
