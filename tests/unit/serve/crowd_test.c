#include "pages/stale_parts.h"
#include "support/simulation.h"

static size_t total_samples(const stale_parts *parts) {
    size_t total = 0;
    for (size_t i = 0; i < parts->count; i++) total += rect_count(parts->items[i]);
    return total;
}

TEST(edits_in_far_corners_leave_the_middle_of_a_page_alone) {
    stale_parts parts = {0};
    for (int32_t step = 0; step < 10; step++) {
        stale_parts_add(&parts, (rect){step, 0, step + 4, 4});
        stale_parts_add(&parts, (rect){120, 110 + step, 124, 114 + step});
    }
    assert_int_equal(parts.count, 2);
    assert_int_equal(total_samples(&parts), 2 * 13 * 4);
}

TEST(stale_parts_cover_all_that_was_added_and_never_more_than_a_page) {
    for (uint64_t run = 1, seed = 1; run <= 40; run++) {
        stale_parts parts = {0};
        rect added[50];
        for (rect *each = added; each < added + COUNT_OF(added); each++) {
            int32_t x = (int32_t)random_below(&seed, PAGE_SIDE), y = (int32_t)random_below(&seed, PAGE_SIDE);
            *each = rect_intersection((rect){x, y, x + (int32_t)run, y + (int32_t)run}, WHOLE_PAGE);
            stale_parts_add(&parts, *each);
            assert_true(total_samples(&parts) <= PAGE_SAMPLES);
        }
        for (const rect *each = added; each < added + COUNT_OF(added); each++) {
            size_t i = 0;
            while (i < parts.count && rect_count(rect_intersection(parts.items[i], *each)) < rect_count(*each)) i++;
            assert_true(i < parts.count);
        }
    }
}

static size_t count_raised(const simulation *sim, int level) {
    size_t count = 0;
    for (size_t i = 0; i < sim->client_count; i++) {
        double height = 0;
        terrane_height(sim->clients[i], level, 64, 64, &height);
        count += height > 1;
    }
    return count;
}

TEST(a_crowd_hears_of_level_0_at_once_and_of_coarser_levels_a_little_later) {
    enum { CROWD = 18, LEVELS = 3 };
    simulation *sim = simulation_start("", 0);
    terrane_hold *holds[CROWD][LEVELS];
    for (int i = 0; i < CROWD; i++) {
        terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 5}, NULL, 0);
        for (int level = 0; level < LEVELS; level++)
            holds[i][level] = terrane_hold_area(client, level, 64, 64, 64, 64, NULL);
    }
    simulation_run(sim, 200);
    terrane_client *editor = sim->clients[0];
    simulation_await(sim, editor,
                     terrane_brush(editor, &(terrane_dab){sizeof(terrane_dab), 64, 64, 20, .metres = 2}, NULL));
    simulation_run(sim, 5);
    assert_true(count_raised(sim, 0) == CROWD && count_raised(sim, 1) == 0);
    simulation_run(sim, 460);
    assert_true(count_raised(sim, 1) == CROWD && count_raised(sim, 2) == 0);
    simulation_run(sim, 750);
    assert_int_equal(count_raised(sim, 2), CROWD);
    for (int i = 0; i < CROWD * LEVELS; i++) terrane_release(sim->clients[i / LEVELS], holds[i / LEVELS][i % LEVELS]);
    simulation_stop(sim);
}

TEST(a_newcomer_hurries_no_delta_to_a_crowd_unless_it_has_synced) {
    enum { CROWD = 18, LEVEL = 2 };
    simulation *sim = simulation_start("", 0);
    terrane_hold *holds[CROWD + 2];
    for (int i = 0; i < CROWD + 2; i++) simulation_join(sim, QUICK_LINK, NULL, 0);
    for (int i = 0; i < CROWD; i++) holds[i] = terrane_hold_area(sim->clients[i], LEVEL, 64, 64, 64, 64, NULL);
    simulation_run(sim, 200);
    simulation_await(sim, sim->clients[0], dab(sim->clients[0], 64, 64, 20, 0.5));
    simulation_run(sim, 1500); /* now the page is no longer packed */
    simulation_await(sim, sim->clients[0], dab(sim->clients[0], 64, 64, 20, 2));
    for (int i = CROWD; i < CROWD + 2; i++) {
        terrane_client *newcomer = sim->clients[i];
        if (i > CROWD) simulation_await(sim, newcomer, terrane_sync(newcomer, NULL));
        holds[i] = terrane_hold_area(newcomer, LEVEL, 64, 64, 64, 64, NULL);
        simulation_run(sim, 300);
        assert_non_null(terrane_find_page(newcomer, LEVEL, 0, 0));
        assert_int_equal(count_raised(sim, LEVEL), i > CROWD ? CROWD + 2 : 0);
    }
    for (int i = 0; i < CROWD + 2; i++) terrane_release(sim->clients[i], holds[i]);
    simulation_stop(sim);
}

RUN_CASES(CASE(a_newcomer_hurries_no_delta_to_a_crowd_unless_it_has_synced),
          CASE(edits_in_far_corners_leave_the_middle_of_a_page_alone),
          CASE(stale_parts_cover_all_that_was_added_and_never_more_than_a_page),
          CASE(a_crowd_hears_of_level_0_at_once_and_of_coarser_levels_a_little_later))
