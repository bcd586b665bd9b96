/* A reload knows an object by its name, and elevation files give none. So their stamps are named after those of the
 * reading before. */
#pragma once

#include "history/reload.h"

/* Renames the stamps that the draft has just read. Each gets the name of the one that had its ground, even if that has
 * been absent for a while, or else a name that nothing has had. Where the source is one file, any other that
 * takes its place is a new version of the same land. */
status stamp_names_keep(store *file, source_draft *draft, bool is_one_file, fault *why);
