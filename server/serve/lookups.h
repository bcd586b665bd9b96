/* The questions that only read the world: its history, its heights at some places, and the parts of its assets. Any
 * thread. */
#pragma once

#include "authority/authority.h"
#include "authority/query.h"

/* `exporter` has the brushwork of exports. */
void lookups_answer(authority *exporter, query *work);
