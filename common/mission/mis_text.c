#include "mission/mis_text.h"

#include "base/text.h"

#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, REPLACEMENT = 0xfffd, DOS_END_OF_FILE = 0x1a };

static void decode_utf16(bytes saved, size_t high_byte, buffer *out) {
    uint32_t lead = 0;
    for (size_t at = 0; at + 1 < saved.size; at += 2) {
        uint32_t unit = (uint32_t)saved.data[at + high_byte] << 8 | saved.data[at + 1 - high_byte];
        bool is_lead = unit >> 10 == 0x36, is_trail = unit >> 10 == 0x37;
        if (is_trail)
            text_append_utf8(out, lead ? 0x10000 + ((lead & 0x3ff) << 10 | (unit & 0x3ff)) : REPLACEMENT);
        else if (!is_lead)
            text_append_utf8(out, unit);
        lead = is_lead ? unit : 0;
    }
}

/* Latin-1, but for the 32 codes that Windows gives to punctuation and a few letters. */
static void decode_windows_1252(bytes saved, buffer *out) {
    static const uint16_t extras[32] = {0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
                                        0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd,
                                        0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                        0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    for (size_t at = 0; at < saved.size; at++) {
        uint8_t code = saved.data[at];
        text_append_utf8(out, code >= 0x80 && code < 0xa0 ? extras[code - 0x80] : code);
    }
}

static void decode(bytes saved, buffer *out) {
    unsigned first = saved.size >= 2 ? (unsigned)saved.data[0] << 8 | saved.data[1] : 0x2020;
    if (first == BYTE_ORDER_MARK || first < 0x100)
        decode_utf16(saved, 0, out);
    else if (first == 0xfffe || (first & 0xff) == 0)
        decode_utf16(saved, 1, out);
    else if (text_is_utf8(saved))
        buffer_append(out, saved.data, saved.size);
    else
        decode_windows_1252(saved, out);
}

bool mis_text_decode(bytes saved, buffer *out) {
    buffer decoded = {0};
    decode(saved, &decoded);
    if (decoded.size && decoded.data[decoded.size - 1] == DOS_END_OF_FILE) decoded.size--;
    const char *text = buffer_text(&decoded);
    bool is_text = strlen(text) == decoded.size;
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
    for (; *text; text++) {
        if (text[0] != '\r' || text[1] != '\n') *buffer_extend(out, 1) = (uint8_t)(*text == '\r' ? '\n' : *text);
    }
    buffer_free(&decoded);
    return is_text;
}
