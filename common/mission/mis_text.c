#include "mission/mis_text.h"

#include "base/text.h"

#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, DOS_END_OF_FILE = 0x1a };

/* A mission starts with a letter of ASCII, so UTF-16 shows also where it has no mark. */
static const char *encoding_of(bytes saved) {
    unsigned first = saved.size >= 2 ? (unsigned)saved.data[0] << 8 | saved.data[1] : 0x2020;
    if (first == BYTE_ORDER_MARK || first < 0x100) return "UTF-16BE";
    if (first == 0xfffe || (first & 0xff) == 0) return "UTF-16LE";
    return text_is_utf8(saved) ? "UTF-8" : "WINDOWS-1252";
}

bool mis_text_decode(bytes saved, buffer *out) {
    SCOPED(buffer) decoded = {0};
    if (!text_append_converted(&decoded, saved, encoding_of(saved))) return false;
    if (decoded.size && decoded.data[decoded.size - 1] == DOS_END_OF_FILE) decoded.size--;
    const char *text = buffer_text(&decoded);
    bool is_text = strlen(text) == decoded.size;
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
    for (; *text; text++) {
        if (text[0] != '\r' || text[1] != '\n') *buffer_extend(out, 1) = (uint8_t)(*text == '\r' ? '\n' : *text);
    }
    return is_text;
}
