#include "net/message_queue.h"

void message_queue_push(buffer *queue, const message *added) {
    buffer encoded = {0};
    message_encode(added, &encoded);
    wire_write_blob(queue, buffer_bytes(&encoded));
    buffer_free(&encoded);
}

bool message_queue_next(wire_reader *in, message *out) {
    return wire_has_more(in) && message_decode(wire_read_blob(in, SIZE_MAX), out);
}
