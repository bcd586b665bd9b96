/* Takes a logged edit out of objects that need not be as it left them. */
#pragma once

#include "history/effect.h"

/* Reverses each change as far as it still can be, but for names. Of an edit that is taken back, only the
 * fields that the takeback has left. Appends to `done` exactly what it did. */
void object_rewind(mission *objects, const effect_list *edit, bool is_taken_back, buffer *done);
