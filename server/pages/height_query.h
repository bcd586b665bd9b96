/* The answer to SAMPLE: heights at scattered places, for which only the samples around each are composed. They are the
 * same, to the bit, as a client reads from whole pages. */
#pragma once

#include "compose/snapshot.h"
#include "net/message.h"

/* `asked` may be hostile. Any thread. Fails, and names the place, where the ground is damaged. */
status height_query_answer(const snapshot *source, const sample_message *asked, buffer *out, fault *why);
