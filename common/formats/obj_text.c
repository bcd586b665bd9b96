#include "formats/obj_text.h"

#include <ctype.h>
#include <string.h>

/* Assimp does not count `.5` among the numbers of a line. */
static void append_vertex(const uint8_t *at, const uint8_t *end, buffer *out) {
    const uint8_t *run = at;
    for (at++; at < end; at++) {
        if (*at != '.' || !isblank(at[-1])) continue;
        buffer_append(out, run, (size_t)(at - run));
        buffer_append(out, "0", 1);
        run = at;
    }
    buffer_append(out, run, (size_t)(end - run));
}

void obj_text_tidy(bytes text, buffer *out) {
    for (size_t at = 0; at < text.size; at++) {
        const uint8_t *first = text.data + at;
        while (at < text.size && text.data[at] != '\n' && text.data[at] != '\r') at++;
        const uint8_t *end = text.data + at;
        while (first < end && isblank(*first)) first++;
        while (first < end && isblank(end[-1])) end--;
        if (first == end) continue;
        if (*first == 'v') {
            const uint8_t *comment = memchr(first, '#', (size_t)(end - first));
            append_vertex(first, comment ? comment : end, out);
        } else {
            buffer_append(out, first, (size_t)(end - first));
        }
        buffer_append(out, "\n", 1);
    }
}
