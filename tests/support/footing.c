#include "support/footing.h"

#include "support/rasters.h"

footing footing_start(const char *objects) {
    simulation *sim = simulation_start(objects, 0);
    sim->step_ms = 5;
    return (footing){sim, simulation_join(sim, (link_conditions){.delay_ms = 2}, NULL, 0)};
}

static double (*profile)(double x);

static double profile_sample(int column, int row) {
    (void)row;
    return profile(column - 100);
}

footing footing_start_on_profile(double (*height_at)(double x), const char *objects) {
    profile = height_at;
    test_raster made = raster_make(201, 201, profile_sample);
    raster_save(&made, "profile.tif", "GTiff", "Float32");
    return footing_start(text_of("new TerrainStamp() { file = \"profile.tif\"; }; %s", objects));
}

void footing_fetch(footing self, double x0, double y0, double x1, double y1) {
    terrane_hold *hold = terrane_hold_area(self.client, 0, x0, y0, x1, y1, NULL);
    assert_non_null(hold);
    simulation_complete_view(self.sim, self.client);
    terrane_release(self.client, hold);
}

static void await_edit(footing self, terrane_request request) {
    simulation_await(self.sim, self.client, request);
    simulation_await(self.sim, self.client, terrane_sync(self.client, NULL));
}

void footing_raise(footing self, double x, double y, double radius, double metres, double hardness) {
    await_edit(self,
               terrane_brush(self.client,
                             &(terrane_dab){sizeof(terrane_dab), x, y, radius, metres, .hardness = hardness}, NULL));
}

void footing_set(footing self, const char *name, const char *field, const char *value) {
    terrane_id id = terrane_find_object(self.client, name);
    await_edit(self, terrane_set_fields(self.client, id, &(terrane_field){field, .value = value}, 1, NULL));
}

double footing_height(footing self, double x, double y) {
    double height = 0;
    CHECK(terrane_height(self.client, 0, x, y, &height) >= TERRANE_GROUND, "no ground at %g, %g", x, y);
    return height;
}

void footing_play(footing self, physics_world *play, walker_input input, double seconds) {
    for (long step = lround(seconds / PHYSICS_STEP_S); step > 0; step--) {
        for (uint64_t started_ms = self.sim->now_ms; !physics_world_gather(play); simulation_step(self.sim)) {
            CHECK(self.sim->now_ms - started_ms < 600000, "what the step needs never comes");
            simulation_complete_view(self.sim, self.client);
        }
        physics_world_step(play, &input);
    }
}

void footing_finish(footing self, physics_world *play) {
    physics_world_destroy(play);
    simulation_stop(self.sim);
}
