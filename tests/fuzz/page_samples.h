/* Pages that take each way through the codecs, and what holds for any page. */
#pragma once

#include "fuzz.h"
#include "terrain/any_page.h"

/* The last three differ from the first in a small patch, in a rough band, and everywhere. */
typedef enum page_look { LOOK_UNIFORM, LOOK_PATCH, LOOK_ROUGH, LOOK_TERRACED, LOOK_COUNT } page_look;

void page_samples_make(page_kind kind, page_look look, any_page *out);

/* As height_page.h and surface_page.h promise. */
void page_samples_require_well_formed(page_kind kind, const any_page *page);

bool page_samples_are_equal(page_kind kind, const any_page *one, const any_page *other);

grid_codec *page_samples_codec(void);
