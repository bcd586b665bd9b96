#include "base/bounds.h"
#include "base/file.h"
#include "base/numbers.h"
#include "history/intent.h"
#include "history/journal.h"
#include "support/worlds.h"
#include "terrain/any_page.h"

#define HILLS "new TerrainStamp(A) { generator = hills; size = 9000 9000; };"

/* Of the four pages around the origin, at every level. */
static uint64_t fingerprint(world *source) {
    uint64_t sum = 0;
    for (int i = 0; i < 4 * PAGE_LEVELS; i++)
        sum = 31 * sum + any_page_hash(PAGE_HEIGHT, world_page(source, i / 4, -(i & 1), -(i >> 1 & 1)));
    return sum;
}

static bytes random_edit(world *source, uint64_t *seed) {
    if (random_below(seed, 8) == 0)
        return world_effects_of_set(source, "A", "angle", text_of("%u", random_below(seed, 360)));
    double x = random_between(seed, -150, 150), y = random_between(seed, -150, 150),
           radius = random_between(seed, 1, 30);
    return world_effects_of_dab(source, x, y, radius, random_between(seed, -40, 40));
}

TEST(a_dab_fades_by_smoothstep_and_touches_nothing_beyond_its_radius) {
    world_file made = world_from_objects("a", "");
    world_do(made.content, world_effects_of_dab(made.content, 512, -512, 40, 16), FORWARDS); /* on a tile's corner */
    for (int i = 0; i < 4 * PAGE_SAMPLES; i++) {
        static const height_page *page;
        int page_x = 3 + i / PAGE_SAMPLES % 2, page_y = -5 + i / PAGE_SAMPLES / 2, index = i % PAGE_SAMPLES;
        if (index == 0) page = world_page(made.content, 0, page_x, page_y);
        int x = page_x * PAGE_SIDE + index % PAGE_SIDE, y = page_y * PAGE_SIDE + index / PAGE_SIDE;
        double t = fmax(1 - hypot(x - 512, y + 512) / 40, 0);
        assert_near(page->mm[index], 16000 * t * t * (3 - 2 * t), t > 0 ? 5.5 : 0);
    }
    world_file_close(&made);
}

TEST(coarse_levels_keep_a_dabs_volume) {
    world_file made = world_from_objects("a", "new Terrain() { heightPrecision = 0.001; };");
    world_do(made.content, world_effects_of_dab(made.content, 63.5, 64.25, 50, 300), FORWARDS);
    for (int level = 0; level <= 6; level++) {
        const height_page *page = world_page(made.content, level, 0, 0);
        double volume = 0;
        for (int i = 0; i < PAGE_SAMPLES; i++) volume += page->mm[i] / 1000.0 * (1 << 2 * level);
        assert_near(volume / (0.3 * PI * 50 * 50 * 300), 1, 0.002); /* the integral of the smoothstep cone */
    }
    world_file_close(&made);
}

TEST(taking_dabs_back_in_any_order_restores_every_level) {
    world_file made = world_from_objects("a", HILLS);
    uint64_t first = fingerprint(made.content), seed = 2;
    bytes dabs[31];
    for (size_t i = 0; i < COUNT_OF(dabs); i++) {
        double x = random_between(&seed, -99, 99), radius = random_between(&seed, 1, 200);
        dabs[i] = world_effects_of_dab(made.content, x, (double)i, radius, random_between(&seed, -500, 500));
        world_do(made.content, dabs[i], FORWARDS);
    }
    assert_true(fingerprint(made.content) != first);
    for (size_t i = 0; i < COUNT_OF(dabs); i++) world_do(made.content, dabs[i * 7 % COUNT_OF(dabs)], BACKWARDS);
    assert_true(fingerprint(made.content) == first);
    world_file_close(&made);
}

TEST(a_plan_keeps_the_world_as_it_was) {
    world_file made = world_from_objects("a", "");
    world_do(made.content, world_effects_of_dab(made.content, 0, 0, 9, 1), FORWARDS);
    page_plan plan = snapshot_plan(&made.content->now, (page_key){PAGE_HEIGHT, 0, 0, 0});
    world_do(made.content, world_effects_of_dab(made.content, 0, 0, 9, 2), FORWARDS);
    composer *tool = composer_create(kernels_fastest());
    height_page *page = test_memory(sizeof *page);
    composer_run(tool, &plan, WHOLE_PAGE, page);
    assert_int_equal(page->mm[0], 1000);
    assert_near(world_height(made.content, 0, 0, 0), 3, 0);
    composer_destroy(tool);
    page_plan_free(&plan);
    world_file_close(&made);
}

TEST(a_faded_layer_scales_its_strokes_and_takes_no_more) {
    world_file made = world_from_objects("a", "");
    world_do(made.content, world_effects_of_dab(made.content, 0, 0, 9, 8), FORWARDS);
    world_do(made.content, world_effects_of_set(made.content, "Brushwork", "opacity", "0.25"), FORWARDS);
    assert_near(world_height(made.content, 0, 0, 0), 2, 0);
    assert_int_equal(intent_brush(made.content, 0, &(brush_dab){.radius_mm = 5000}, &(edit_draft){0}, &why),
                     STATUS_DENIED);
    assert_contains(why.text, "Brushwork is hidden or faded");
    world_file_close(&made);
}

static void count_settled(void *context, const fault *refusal) {
    assert_null(refusal);
    ++*(uint64_t *)context;
}

TEST(a_checkpoint_plus_the_later_log_gives_the_same_pages) {
    world_file made = world_from_objects("a", HILLS);
    uint64_t settled = 0, seed = 6;
    journal *edits =
        journal_create(&(journal_desc){.target = made.content, .settled = count_settled, .context = &settled});
    for (uint64_t i = 1; i <= CHECKPOINT_EDITS + 150; i++) {
        log_entry entry = {.origin.sequence = i, .effects = random_edit(made.content, &seed)};
        assert_ok(world_submit(made.content, edits, entry));
        if (i % 25 == 0) journal_tick(edits);
    }
    journal_tick(edits);
    assert_int_equal(settled, CHECKPOINT_EDITS + 150);
    uint64_t expected = fingerprint(made.content);

    world_copy_as_crashed("a");
    journal_destroy(edits);
    world_file_close(&made);
    for (int crashed = 0; crashed < 2; crashed++) {
        world_file again = world_reopen(crashed ? "crashed" : "a");
        assert_int_equal(again.content->checkpoint.edit, crashed ? CHECKPOINT_EDITS : settled);
        assert_true(again.content->now.last_edit == settled && fingerprint(again.content) == expected);
        world_file_close(&again);
    }
}

TEST(brushwork_outlives_its_eviction_from_memory) {
    world_file made = world_from_objects("a", "");
    uint64_t settled = 0;
    journal *edits =
        journal_create(&(journal_desc){.target = made.content, .settled = count_settled, .context = &settled});
    enum { PLACES = BRUSH_CACHE_PAGES / 4 }; /* each dab touches more than four pages */
    for (int i = 0; i <= PLACES; i++) {
        log_entry entry = {.effects = world_effects_of_dab(made.content, 4096.0 * (i % PLACES), 0, 4, 3)};
        assert_ok(world_submit(made.content, edits, entry));
        journal_tick(edits);
    }
    for (int i = 0; i < PLACES; i++) assert_near(world_height(made.content, 0, 4096 * i, 0), i ? 3 : 6, 0);
    journal_destroy(edits);
    world_file_close(&made);
}

RUN_CASES(CASE(a_dab_fades_by_smoothstep_and_touches_nothing_beyond_its_radius), CASE(coarse_levels_keep_a_dabs_volume),
          CASE(taking_dabs_back_in_any_order_restores_every_level), CASE(a_plan_keeps_the_world_as_it_was),
          CASE(a_faded_layer_scales_its_strokes_and_takes_no_more),
          CASE(a_checkpoint_plus_the_later_log_gives_the_same_pages), CASE(brushwork_outlives_its_eviction_from_memory))
