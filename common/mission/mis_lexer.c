#include "mission/mis_lexer.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool continues_sequence(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Letters outside ASCII count, but not the block of dashes and curly quotes. */
static bool is_letter(const char *at) {
    if ((unsigned char)*at >= 0x80) return !starts_with(at, "\xe2\x80") && !starts_with(at, NO_BREAK_SPACE);
    return *at == '_' || (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z');
}

static void skip(mis_lexer *self, size_t count) {
    for (; count > 0; count--, self->next++) {
        if (*self->next == '\n')
            self->next_place = (text_place){self->next_place.line + 1, 1};
        else if (!continues_sequence(*self->next))
            self->next_place.column++;
    }
}

static void take(mis_lexer *self, size_t count) {
    buffer_append(&self->text, self->next, count);
    skip(self, count);
}

static token_kind broken(mis_lexer *self, const char *reason) {
    self->text.size = 0;
    buffer_print(&self->text, "%s", reason);
    return TOKEN_BROKEN;
}

/* False at a comment that never ends. */
static bool skip_blanks(mis_lexer *self) {
    for (;;) {
        skip(self, strspn(self->next, " \t\n\v\f"));
        if (starts_with(self->next, NO_BREAK_SPACE)) {
            skip(self, 2);
        } else if (starts_with(self->next, "//")) {
            skip(self, strcspn(self->next, "\n"));
        } else if (starts_with(self->next, "/*")) {
            const char *end = self->next + 2;
            while (*end && !starts_with(end, "*/")) end++;
            if (!*end) return false;
            skip(self, (size_t)(end + 2 - self->next));
        } else {
            return true;
        }
    }
}

/* The length of the escape that `text` starts with, or 0. Torque has no \u, so that stands only for the control
 * characters which \x cannot reach. */
static size_t scan_escape(const char *text, uint32_t *code_point) {
    static const char letters[] = "nrt\\\"'", meanings[] = "\n\r\t\\\"'";
    const char *known = text[1] ? strchr(letters, text[1]) : NULL;
    if (known) return *code_point = (uint32_t)meanings[known - letters], 2;
    size_t count = text[1] == 'x' ? 2 : text[1] == 'u' ? 4 : 0;
    char digits[5] = "";
    for (size_t i = 0; i < count; i++) {
        if (!(digits[i] = text[2 + i]) || !strchr("0123456789abcdefABCDEF", digits[i])) return 0;
    }
    *code_point = (uint32_t)strtoul(digits, NULL, 16);
    return count == 2 || (*code_point > 0xff && text_is_control(*code_point)) ? 2 + count : 0;
}

static void read_escape(mis_lexer *self, char quote) {
    uint32_t code_point = 0;
    size_t length = scan_escape(self->next, &code_point);
    bool stands_alone = !self->text.size && self->next[length] == quote && text_is_control(code_point);
    if (!length || (self->reads_paths && is_letter(self->next + 1) && !stands_alone)) {
        take(self, 1); /* a colour code, or a Windows path: both are kept as written */
        return;
    }
    if (code_point) text_append_utf8(&self->text, code_point);
    skip(self, length);
}

static token_kind read_string(mis_lexer *self) {
    char quote = *self->next;
    skip(self, 1);
    while (*self->next != quote) {
        if (!*self->next || *self->next == '\n') return broken(self, "this text has no closing quote on its line");
        if (*self->next == '\\')
            read_escape(self, quote);
        else
            take(self, 1);
    }
    skip(self, 1);
    return TOKEN_STRING;
}

static token_kind read_word(mis_lexer *self) {
    take(self, 1);
    for (;;) {
        if (starts_with(self->next, "::"))
            take(self, 2);
        else if (is_letter(self->next) || is_digit(*self->next))
            take(self, 1);
        else
            return TOKEN_WORD;
    }
}

/* Takes anything that could be a number; the field's own check decides whether it is one. */
static token_kind read_number(mis_lexer *self) {
    take(self, 1);
    for (;;) {
        bool signs_exponent = (*self->next == '-' || *self->next == '+') && (self->next[-1] | 0x20) == 'e';
        if (!is_digit(*self->next) && !is_letter(self->next) && *self->next != '.' && !signs_exponent) break;
        take(self, 1);
    }
    return TOKEN_NUMBER;
}

static token_kind read_token(mis_lexer *self) {
    const char *at = self->next, *digits = at + (*at == '-' || *at == '+');
    if (!*at) return TOKEN_END;
    if (*at == '"' || *at == '\'') return read_string(self);
    if (is_letter(at) || ((*at == '$' || *at == '%') && is_letter(at + 1))) return read_word(self);
    if (is_digit(digits[0]) || (digits[0] == '.' && is_digit(digits[1]))) return read_number(self);
    if (starts_with(at, "\xe2\x80\x9c") || starts_with(at, "\xe2\x80\x9d")) {
        return broken(self, "this is a curly quote; use a straight one (\")");
    }
    do take(self, 1);
    while (continues_sequence(*self->next));
    return TOKEN_MARK;
}

void mis_lexer_advance(mis_lexer *self) {
    if (self->kind == TOKEN_BROKEN) return;
    self->previous_end = self->next_place;
    self->text.size = 0;
    bool closed = skip_blanks(self);
    self->place = self->next_place;
    self->kind = closed ? read_token(self) : broken(self, "this comment never ends; close it with */");
    buffer_text(&self->text);
}

void mis_lexer_open(mis_lexer *self, const char *text, const char *start) {
    *self = (mis_lexer){.next = text, .next_place = {1, 1}};
    skip(self, (size_t)(start - text));
    mis_lexer_advance(self);
}

void mis_lexer_close(mis_lexer *self) {
    buffer_free(&self->text);
}
