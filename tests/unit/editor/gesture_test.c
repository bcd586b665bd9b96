/* What a drag sends, whatever the frame rate and the link. */
#include "editor/dab_trail.h"
#include "editor/live_field.h"
#include "support/simulation.h"

typedef struct dab_record {
    double places[512][2];
    size_t count;
} dab_record;

static void record(void *context, double x, double y) {
    dab_record *self = context;
    CHECK(self->count < COUNT_OF(self->places), "too many dabs");
    self->places[self->count][0] = x;
    self->places[self->count++][1] = y;
}

/* East at 30 m/s for two seconds, still for one, and north at 7 m/s for one. */
static trail_point hand_at(double time_s) {
    return (trail_point){30 * fmin(time_s, 2), 7 * fmax(time_s - 3, 0), time_s};
}

static dab_record drag_at(int frames_a_second) {
    dab_record dabs = {.count = 0};
    dab_trail trail = {.spacing_m = 4.1, .interval_s = 0.103, .dab = record, .context = &dabs};
    dab_trail_begin(&trail, hand_at(0));
    for (int tick = 1; tick <= 4 * frames_a_second; tick++)
        dab_trail_extend(&trail, hand_at((double)tick / frames_a_second));
    return dabs;
}

TEST(a_drag_lays_the_same_dabs_at_any_frame_rate) {
    static const int rates[] = {3, 30, 144, 1000};
    dab_record slowest = drag_at(1);
    assert_int_equal(slowest.count, 1 + (int)(67 / 4.1 + 4 / 0.103));
    assert_near(slowest.places[1][0], 30 / (30 / 4.1 + 1 / 0.103), 1e-9);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        dab_record other = drag_at(rates[i]);
        assert_int_equal(other.count, slowest.count);
        for (size_t at = 0; at < other.count; at++) {
            assert_near(other.places[at][0], slowest.places[at][0], 1e-6);
            assert_near(other.places[at][1], slowest.places[at][1], 1e-6);
        }
    }
}

TEST(a_leap_to_the_horizon_leaves_no_trail_and_a_clock_that_steps_back_adds_nothing) {
    dab_record dabs = {.count = 0};
    dab_trail trail = {.spacing_m = 1, .interval_s = 0.1, .dab = record, .context = &dabs};
    dab_trail_begin(&trail, (trail_point){0, 0, 10});
    dab_trail_extend(&trail, (trail_point){0, 0, 9});
    dab_trail_extend(&trail, (trail_point){0, 0, 10});
    assert_int_equal(dabs.count, 1);
    dab_trail_extend(&trail, (trail_point){9000, 0, 10});
    assert_int_equal(dabs.count, 2);
    assert_near(dabs.places[1][0], 9000, 0);
}

/* Returns how many values were refused. */
static int run_for(simulation *sim, terrane_client *client, live_field *live, int milliseconds, terrane_error *error) {
    int refusals = 0;
    for (int i = 0; i < milliseconds; i++) {
        simulation_step(sim);
        terrane_poll(client);
        refusals += !live_field_advance(live, client, error);
    }
    return refusals;
}

TEST(a_dragged_field_sends_one_value_a_round_trip_ends_on_the_last_and_is_one_step) {
    enum { ROUND_TRIP_MS = 200, FRAME_MS = 10, FRAMES = 200 };
    simulation *sim = simulation_start("new Sun(Sun) { azimuth = 7; };", 0);
    terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = ROUND_TRIP_MS / 2.0}, NULL, 0);
    terrane_id sun = terrane_find_object(client, "Sun");
    live_field live = {0};
    terrane_error error;
    for (int tick = 1; tick <= FRAMES; tick++) {
        live_field_set(&live, client, sun, "azimuth", text_of("%d", tick));
        assert_int_equal(run_for(sim, client, &live, FRAME_MS, &error), 0);
        assert_string_equal(live_field_text(&live, client, sun, "azimuth"), text_of("%d", tick));
    }
    live_field_release(&live);
    for (int i = 0; i < 3 * ROUND_TRIP_MS; i++) {
        run_for(sim, client, &live, 1, &error);
        assert_string_equal(live_field_text(&live, client, sun, "azimuth"), "200"); /* it never jumps back */
    }
    assert_int_equal(live.object, 0);

    const terrane_result *history = simulation_await(sim, client, terrane_history(client, 0, 10, &error));
    assert_in_range(history->steps[0].edit_count, 5, FRAMES * FRAME_MS / ROUND_TRIP_MS + 2);
    assert_true(simulation_await(sim, client, terrane_undo(client, &error))->ok);
    simulation_expect_agreement(sim, client);
    assert_string_equal(terrane_get_field(client, sun, "azimuth", NULL), "7");
    simulation_stop(sim);
}

TEST(a_refused_value_gives_its_reason_and_the_field_shows_the_servers_again) {
    simulation *sim = simulation_start("new Sun(Sun) { azimuth = 7; };", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_id sun = terrane_find_object(client, "Sun");
    live_field live = {0};
    terrane_error error;
    live_field_set(&live, client, sun, "azimuth", "99999");
    live_field_release(&live);
    assert_int_equal(run_for(sim, client, &live, 200, &error), 1);
    assert_contains(error.text, "azimuth");
    assert_string_equal(live_field_text(&live, client, sun, "azimuth"), "7");
    simulation_stop(sim);
}

RUN_CASES(CASE(a_drag_lays_the_same_dabs_at_any_frame_rate),
          CASE(a_leap_to_the_horizon_leaves_no_trail_and_a_clock_that_steps_back_adds_nothing),
          CASE(a_dragged_field_sends_one_value_a_round_trip_ends_on_the_last_and_is_one_step),
          CASE(a_refused_value_gives_its_reason_and_the_field_shows_the_servers_again))
