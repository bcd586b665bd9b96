/* Says where in a world a damaged record belongs, in an operator's terms. */
#pragma once

#include "compose/snapshot.h"
#include "store/damage.h"

/* `shown` may be NULL, where the world cannot be opened. */
void damage_report_describe(store *file, const snapshot *shown, const damage *found, buffer *out);

/* Fails with STATUS_DAMAGED, and names the place to a client, if `lack` is set. */
status damage_report_refuse(const snapshot *shown, damage_place lack, fault *why);

/* Logs what the store has noted since the last call, up to a limit on the count in `logged`. */
void damage_report_log(const snapshot *shown, size_t *logged);
