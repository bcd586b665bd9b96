/* The sizes of a bridge's parts, so that what is drawn is also what is solid. */
#pragma once

#define DECK_PARAPET_WIDTH_M 0.3f /* shaders/deck.vert repeats it */
#define DECK_PARAPET_HEIGHT_M 0.4f
#define DECK_RAIL_HEIGHT_M 1.0f /* above the surface; a parapet is solid up to its rail */

#define DECK_PIER_STEP_M 24.0
#define DECK_PIER_THICKNESS_M 1.2f
#define DECK_PIER_WIDTH_SHARE 0.7f /* of the deck's */
