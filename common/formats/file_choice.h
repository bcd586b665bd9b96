/* Which files of a download are the ground. Not for other rooms. */
#pragma once

#include "formats/file_survey.h"

/* Describes the files, and passes over companions, exports, copies and what is no raster. Fails if that leaves none, or
 * two from one origin that could each be the heights of one place. */
status file_choice_make(file_survey *files, fault *why);

/* Likewise for the tiles of a photograph, which may overlap. Gives the survey's request the white that they share. */
status file_choice_make_for_photo(file_survey *files, fault *why);

/* Fails unless both have a place on the globe, and near enough, or both lie on a plane that is nowhere. */
status file_choice_check_joinable(const grid_source *first, const grid_source *second, fault *why);
