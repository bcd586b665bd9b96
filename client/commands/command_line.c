#include "commands/command_line.h"

#include "base/memory.h"

#include <string.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Removes the quotes of the word at `*cursor`, ends it with a zero, and moves past it. */
static bool take_word(char **cursor) {
    char *from = *cursor, *to = *cursor, quote = 0;
    for (; *from && (quote || !strchr(BLANKS, *from)); from++) {
        if (*from == '\\' && (from[1] == '"' || from[1] == '\''))
            *to++ = *++from;
        else if (quote && *from == quote)
            quote = 0;
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *cursor = *from ? from + 1 : from;
    *to = 0;
    return !quote;
}

status command_line_split(char *line, word_list *words, fault *why) {
    if (strncmp(line, BYTE_ORDER_MARK, 3) == 0) line += 3;
    line += strspn(line, BLANKS);
    if (*line == '#' || strncmp(line, "//", 2) == 0) return STATUS_OK;
    for (; *line; line += strspn(line, BLANKS)) {
        ARRAY_PUSH(words, line);
        if (!take_word(&line)) return FAIL(why, STATUS_INVALID, "a quote is not closed");
    }
    return STATUS_OK;
}

void command_line_quote(buffer *out, const char *text) {
    size_t length = strlen(text);
    bool is_plain = length && !text[strcspn(text, BLANKS "\"'")];
    while (length && text[length - 1] == '\\') length--; /* those would keep the closing quote, so they follow it */
    if (!is_plain) buffer_print(out, "\"");
    for (size_t i = 0; i < length; i++) buffer_print(out, "%s%c", strchr("\"'", text[i]) ? "\\" : "", text[i]);
    buffer_print(out, "%s%s", is_plain ? "" : "\"", text + length);
}
