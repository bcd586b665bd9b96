#include "net/message_queue.h"

#include <string.h>

/* In place, since a crowd's server does this a hundred thousand times a second. The length is written behind the
 * message, and then the two change places. */
void message_queue_push(buffer *queue, const message *added) {
    size_t start = queue->size;
    message_encode(added, queue);
    size_t size = queue->size - start;
    wire_write_unsigned(queue, size);
    uint8_t length[2 * sizeof size];
    size_t length_size = queue->size - start - size;
    memcpy(length, queue->data + start + size, length_size);
    memmove(queue->data + start + length_size, queue->data + start, size);
    memcpy(queue->data + start, length, length_size);
}

bool message_queue_next(wire_reader *in, message *out) {
    return wire_has_more(in) && message_decode(wire_read_blob(in, SIZE_MAX), out);
}
