/* A cursor over source text that keeps count of lines. */
#ifndef SRC_SOURCE_SCANNER_H
#define SRC_SOURCE_SCANNER_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

typedef struct scanner {
    const char *at;
    int line;
} scanner;

typedef struct word {
    const char *start;
    size_t length;
} word;

static inline scanner scan(const char *text)
{
    bool has_byte_order_mark = strncmp(text, "\xef\xbb\xbf", 3) == 0;
    return (scanner){text + (has_byte_order_mark ? 3 : 0), 1};
}

static inline void advance(scanner *input)
{
    input->line += *input->at == '\n';
    input->at += *input->at != '\0';
}

/* Moves past `text`, which has no newline, if it comes next. */
static inline bool take(scanner *input, const char *text)
{
    bool found = strncmp(input->at, text, strlen(text)) == 0;
    input->at += found ? strlen(text) : 0;
    return found;
}

/* Moves on by one character, or by two if the first is a backslash. CR LF counts as one. */
static inline void advance_escaped(scanner *input)
{
    if (take(input, "\\"))
        take(input, "\r");
    advance(input);
}

/* Moves past the closing `quote`. A one-line literal that lacks it ends with its line. */
static inline void skip_literal(scanner *input, const char *quote, bool is_one_line)
{
    while (*input->at != '\0' && !(is_one_line && *input->at == '\n') && !take(input, quote))
        advance_escaped(input);
}

static inline bool is_word_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || (unsigned char)letter >= 0x80;
}

static inline word take_word(scanner *input)
{
    word found = {input->at, 0};
    for (; is_word_letter(*input->at); input->at++)
        found.length++;
    return found;
}

static inline bool word_is(word found, const char *text)
{
    return found.length == strlen(text) && memcmp(found.start, text, found.length) == 0;
}

#endif
