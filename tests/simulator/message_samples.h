/* Messages made from their rows alone, so that a new message is tested and fuzzed without more code. */
#pragma once

#include "net/message.h"

/* Valid, and with no field at zero. */
message message_sample(message_type type);

/* Its last blob, or NULL if it has none. */
bytes *message_last_blob(message *self);
