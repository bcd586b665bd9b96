/* Encoded messages in a row, each after its length: what a lane carries, and how messages wait for their turn. */
#pragma once

#include "net/message.h"

void message_queue_push(buffer *queue, const message *added);

/* Reads the next message of a queue that this process wrote. False at the end. */
bool message_queue_next(wire_reader *in, message *out);
