/* Two files that lie on one place: the heights and a companion, a copy, an inset, or a question for the user. Not for
 * other rooms. */
#pragma once

#include "formats/file_survey.h"

/* Passes over the companions and copies among the described files. Fails, and names both, if two from one origin are
 * left that could each be the heights of one place. */
status file_conflicts_settle(file_survey *files, fault *why);
