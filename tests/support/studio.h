/* The real renderer on a simulated world. It is all inline, since only the tests that draw link the renderer. */
#pragma once

#include "render/renderer.h"
#include "support/footing.h"
#include "viewer/offscreen.h"

typedef struct studio {
    footing place;
    renderer *painter;
    frame_desc frame;
} studio;

static inline studio studio_open(footing place, frame_desc first, const char *quality) {
    studio self = {place, .frame = first};
    assert_ok(offscreen_open(&why));
    assert_ok(renderer_create(offscreen_find_function, &self.painter, &why));
    assert_ok(renderer_set_quality(self.painter, quality, &why));
    return self;
}

static inline void studio_close(studio *self) {
    renderer_destroy(self->painter);
    offscreen_close();
    simulation_stop(self->place.sim);
}
