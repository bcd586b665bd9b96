#include "support/simulation.h"
#include "terrain/any_page.h"

enum { ALL_PAGES = TERRANE_FEED_HEIGHTS | TERRANE_FEED_SPLATS | TERRANE_FEED_COLORS };

/* A game's own copy of the pages, which it touches only where its feed says. */
typedef struct follower {
    const terrane_client *client;
    terrane_feed *feed;
    map pages;
} follower;

static void copy_part(const terrane_client *client, page_key key, rect part, any_page *out) {
    if (key.kind == PAGE_HEIGHT) {
        const terrane_page *page = terrane_find_page(client, key.level, key.x, key.y);
        FOR_EACH_SAMPLE (i, part) {
            uint8_t bit = (uint8_t)(1 << i % 8), *holes = &out->heights.holes[i / 8];
            out->heights.mm[i] = page->heights_mm[i];
            *holes = (uint8_t)((*holes & ~bit) | (page->holes[i / 8] & bit));
        }
        return;
    }
    static any_page plain;
    any_page_decode(key.kind, NULL, (bytes){0}, &plain);
    const uint8_t *samples =
        (key.kind == PAGE_SPLAT ? terrane_find_splat : terrane_find_colors)(client, key.level, key.x, key.y)->samples;
    size_t size = any_page_size(key.kind) / PAGE_SAMPLES;
    FOR_EACH_SAMPLE (i, part)
        memcpy((uint8_t *)out + (size_t)i * size, (samples ? samples : (uint8_t *)&plain) + (size_t)i * size, size);
}

static void catch_up(follower *self) {
    for (const terrane_change *told; (told = terrane_feed_next(self->feed));) {
        page_key key = {(page_kind)(told->subject / 2), told->level, told->page_x, told->page_y};
        any_page *own = map_get(&self->pages, page_key_id(key));
        assert_true((own == NULL) == (told->kind == TERRANE_PAGE_CAME));
        if (!own) map_put(&self->pages, page_key_id(key), own = memory_alloc(1, sizeof *own));
        rect part = {told->first_column, told->first_row, told->first_column + told->columns,
                     told->first_row + told->rows};
        if (told->kind == TERRANE_PAGE_WENT)
            free(map_remove(&self->pages, page_key_id(key)));
        else
            copy_part(self->client, key, part, own);
    }
}

static void expect_same_pages(follower *self) {
    catch_up(self);
    assert_int_equal(self->pages.count, terrane_get_info(self->client)->pages);
    size_t cursor = 0;
    for (const page_entry *entry; (entry = map_next(&self->client->pages.entries, &cursor));) {
        if (!entry->samples) continue;
        static any_page shown;
        memset(&shown, 0, sizeof shown);
        copy_part(self->client, entry->key, WHOLE_PAGE, &shown);
        assert_true(memcmp(map_get(&self->pages, page_key_id(entry->key)), &shown, any_page_size(entry->key.kind)) ==
                    0);
    }
}

static void dab_at_random(terrane_client *client, uint64_t *seed) {
    static const terrane_tool tools[] = {TERRANE_RAISE, TERRANE_SMOOTH, TERRANE_PAINT, TERRANE_TINT, TERRANE_CUT_HOLE};
    terrane_dab stroke = {sizeof stroke, .metres = 2, .material = 1, .color = {1}};
    stroke.x = random_between(seed, -40, 40), stroke.y = random_between(seed, -40, 40);
    stroke.radius = random_between(seed, 2, 20);
    stroke.tool = tools[random_below(seed, COUNT_OF(tools))];
    stroke.layer = random_below(seed, 5) ? 0 : 9999; /* refused, so that its prediction fades */
    terrane_forget(client, terrane_brush(client, &stroke, NULL));
}

TEST(a_copy_that_follows_only_the_feed_stays_right_however_seldom_it_looks) {
    simulation *sim = simulation_start(SIMULATED_MEADOW "new LevelInfo() { visibleDistance = 150; };", 0);
    terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 40}, NULL, 0);
    terrane_client *other = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE);
    follower eager = {client, .feed = terrane_feed_create(client, ALL_PAGES, NULL)},
             lazy = {client, .feed = terrane_feed_create(client, ALL_PAGES, NULL)};
    uint64_t seed = 5;
    for (int round = 1; round <= 60; round++) {
        look_from(client, round % 20 == 10 ? 700 : 0, 0);
        dab_at_random(round % 2 ? client : other, &seed);
        expect_same_pages(&eager);
        simulation_run(sim, 30);
        expect_same_pages(&eager);
        if (round % 7 == 0) expect_same_pages(&lazy);
    }
    simulation_run(sim, 2000);
    follower late = {client, .feed = terrane_feed_create(client, ALL_PAGES, NULL)};
    follower *all[] = {&eager, &lazy, &late};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        expect_same_pages(all[i]);
        assert_true(all[i]->pages.count > 30);
        map_free(&all[i]->pages, free);
    }
    simulation_stop(sim);
}

TEST(a_dab_is_told_with_its_rectangle_and_what_came_and_went_unread_is_not_told) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_feed *feed = terrane_feed_create(client, TERRANE_FEED_HEIGHTS, NULL);
    look_from(client, 90000, 0);
    simulation_complete_view(sim, client);
    terrane_set_viewpoint(client, NULL);
    terrane_hold_area(client, 1, -100, 10, -100, 10, NULL);
    simulation_complete_view(sim, client);
    const terrane_change *told = terrane_feed_next(feed);
    assert_true(told->kind == TERRANE_PAGE_CAME && told->level == 1 && told->page_x == -1 && told->page_y == 0);
    assert_true(told->x0 == -256 && told->x1 == -2 && told->columns == 128 && !terrane_feed_next(feed));

    simulation_await(sim, client, dab(client, -100, 60, 11, 50));
    simulation_await(sim, client, dab(client, -50, 60, 5, 50));
    simulation_expect_agreement(sim, client);
    told = terrane_feed_next(feed);
    assert_true(told->kind == TERRANE_PAGE_CHANGED && told->subject == TERRANE_FEED_HEIGHTS);
    assert_true(told->x0 == -110 && told->x1 == -46 && told->y0 == 50 && told->y1 == 70);
    assert_true(told->first_column == 73 && told->columns == 33 && told->first_row == 25 && told->rows == 11);
    assert_null(terrane_feed_next(feed));
    simulation_stop(sim);
}

/* As "made 3, moved 5". */
static const char *read_objects(terrane_feed *feed) {
    static const char *const words[] = {[TERRANE_OBJECT_MADE] = "made", "changed", "moved", "deleted"};
    const char *text = "";
    for (const terrane_change *told; (told = terrane_feed_next(feed));)
        text = text_of("%s%s%s %u", text, *text ? ", " : "", words[told->kind], told->object);
    return text;
}

#define THINGS "new SimGroup(Box) { new Tree(Oak) {}; }; new Tree(Ash) {}; new Tree(Elm) {};"

static terrane_request set_age(terrane_client *client, terrane_id id) {
    return terrane_set_fields(client, id, &(terrane_field){"age", .value = "9"}, 1, NULL);
}

TEST(objects_are_told_as_made_changed_moved_and_deleted) {
    simulation *sim = simulation_start(THINGS, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_feed *feed = terrane_feed_create(client, TERRANE_FEED_OBJECTS, NULL);
    assert_contains(read_objects(feed),
                    "made 1, made 2, made 3, made 4, made 5"); /* the mission's group is the first */
    simulation_await(sim, client, terrane_move_object(client, 5, TERRANE_BEFORE, 4, NULL));
    simulation_await(sim, client, set_age(client, 5));
    simulation_await(sim, client, terrane_delete_object(client, 2, NULL));
    assert_string_equal(read_objects(feed), "changed 5, moved 5, deleted 2, deleted 3");
    simulation_await(sim, client, terrane_undo(client, NULL));
    simulation_await(sim, client, set_age(client, 3));
    simulation_await(sim, client, terrane_new_object(client, "Tree", "Yew", NULL, 0, NULL));
    simulation_await(sim, client, terrane_undo(client, NULL));
    assert_string_equal(read_objects(feed), "made 2, made 3");
    simulation_stop(sim);
}

TEST(after_a_break_only_the_objects_that_differ_are_told) {
    simulation *sim = simulation_start(THINGS, 0);
    terrane_client *client =
        simulation_join(sim, QUICK_LINK, &(uplink_desc){.key = identity_generate(), .reconnect_s = 60}, 0);
    terrane_client *other = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_feed *feed = terrane_feed_create(client, TERRANE_FEED_OBJECTS, NULL);
    read_objects(feed);
    simulation_link_of(sim, client)->conditions.is_down = true;
    simulation_run(sim, 6000);
    simulation_await(sim, other, terrane_delete_object(other, 4, NULL));
    simulation_await(sim, other, set_age(other, 2));
    terrane_id yew = simulation_await(sim, other, terrane_new_object(other, "Tree", "Yew", NULL, 0, NULL))->object;
    simulation_await(sim, other, terrane_move_object(other, 3, TERRANE_INTO, 1, NULL));
    simulation_link_of(sim, client)->conditions.is_down = false;
    simulation_await_ready(sim, client);
    assert_string_equal(read_objects(feed), text_of("deleted 4, changed 2, made %u, moved 3", yew));
    simulation_stop(sim);
}

RUN_CASES(CASE(a_copy_that_follows_only_the_feed_stays_right_however_seldom_it_looks),
          CASE(a_dab_is_told_with_its_rectangle_and_what_came_and_went_unread_is_not_told),
          CASE(objects_are_told_as_made_changed_moved_and_deleted),
          CASE(after_a_break_only_the_objects_that_differ_are_told))
