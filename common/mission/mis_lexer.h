/* Splits TorqueScript into tokens. */
#pragma once

#include "mission/mission.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD, /* also $global, %local and Name::space */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK,  /* any other single character */
    TOKEN_BROKEN /* `text` says what is wrong */
} token_kind;

typedef struct mis_lexer {
    const char *next;
    text_place next_place;
    bool reads_paths; /* then a backslash escapes only a quote, a backslash, or a control that is alone in its string */

    /* The current token. A string's text has its quotes and escapes resolved. */
    token_kind kind;
    buffer text;
    text_place place;
    text_place previous_end; /* just after the token before it */
} mis_lexer;

/* `text` is UTF-8 with plain line feeds, and outlives the lexer. Reads the first token at or after `start`. */
void mis_lexer_open(mis_lexer *self, const char *text, const char *start);
void mis_lexer_close(mis_lexer *self);

/* Stays on TOKEN_END and TOKEN_BROKEN. */
void mis_lexer_advance(mis_lexer *self);
