/* Reads the objects of a Torque mission. Script around them is skipped, never run. */
#pragma once

#include "mission/mission.h"

typedef struct mis_source {
    const char *file_name; /* for messages */
    bytes saved;           /* may be hostile, and in any encoding that mis_text.h takes */

    /* Optional. Hears of names that look misspelt, and once of everything that is kept but means nothing here. */
    void (*warn)(void *context, const char *text);
    void *context;

    const mission *earlier; /* optional: what it has set aside of new_names.h is read under the same name again */
    bool is_script;         /* a game's definitions, of which only some will be used: their values are not checked */
} mis_source;

/* Every known field has been checked. Faults start with file:line:column. */
status mis_read(const mis_source *source, mission **out, fault *why);

/* Puts file:line:column in front of a fault that concerns something read from that file. */
void mis_locate_fault(fault *why, const char *file_name, text_place place);
