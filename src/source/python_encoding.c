#include "src/source/python_encoding.h"

#include <ctype.h>
#include <fnmatch.h>
#include <iconv.h>
#include <regex.h>
#include <stdio.h>

#include "report/base/memory.h"
#include "report/base/strings.h"

/* A comment on the first line, or on the second if the first has no code. */
#define DECLARATION "^([ \t\f]*(#[^\n]*)?\r?\n)?[ \t\f]*#[^\n]*coding[:=][ \t]*([-_.a-zA-Z0-9]+)"

enum {
    NAME_GROUP = 3,
    MAX_NAME = 64,
    MAX_HEADER = 1024,
    MOST_UTF8_PER_BYTE = 3,
};

/* iconv knows most of Python's names once they have lost their punctuation. These are the rest. */
static const struct {
    const char *pattern;
    const char *name;
} aliases[] = {
    {"@(latin|latin1|iso88591|isolatin1)?(unix|dos|mac)", "ISO-8859-1"},
    {"@(shiftjis|sjis|mskanji)", "CP932"}, /* iconv's Shift JIS has a yen sign for the backslash */
    {"macroman", "MACINTOSH"},
};

/* Leaves `name` empty if there is no declaration. */
static void read_declaration(const char *bytes, char name[MAX_NAME])
{
    char header[MAX_HEADER];
    regex_t declaration;
    regmatch_t groups[NAME_GROUP + 1];
    snprintf(header, sizeof header, "%.*s", MAX_HEADER - 1, bytes);
    name[0] = '\0';
    if (regcomp(&declaration, DECLARATION, REG_EXTENDED) != 0)
        return;
    if (regexec(&declaration, header, COUNT_OF(groups), groups, 0) == 0) {
        regmatch_t found = groups[NAME_GROUP];
        snprintf(name, MAX_NAME, "%.*s", (int)(found.rm_eo - found.rm_so), header + found.rm_so);
    }
    regfree(&declaration);
}

static iconv_t open_decoder(const char *declared)
{
    char plain[MAX_NAME] = "", *end = plain;
    for (const char *letter = declared; *letter != '\0'; letter++)
        if (isalnum((unsigned char)*letter))
            *end++ = (char)tolower(*letter);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (fnmatch(aliases[i].pattern, plain, FNM_EXTMATCH) == 0)
            return iconv_open("UTF-8", aliases[i].name);
    if (starts_with(plain, "windows"))
        snprintf(plain, sizeof plain, "cp%s", declared + strcspn(declared, "0123456789"));
    return iconv_open("UTF-8", plain);
}

/* Returns NULL on failure. */
static char *to_utf8(char *bytes, const char *encoding)
{
    iconv_t decoder = open_decoder(encoding);
    if (decoder == (iconv_t)-1)
        return NULL;
    size_t left = strlen(bytes) + 1, room = MOST_UTF8_PER_BYTE * left;
    char *text = allocate(room), *end = text;
    if (iconv(decoder, &bytes, &left, &end, &room) == (size_t)-1) {
        free(text);
        text = NULL;
    }
    iconv_close(decoder);
    return text;
}

char *python_decode(char *bytes)
{
    for (char *end = bytes; (end = strchr(end, '\r')) != NULL; end++)
        if (end[1] != '\n')
            *end = '\n';
    char encoding[MAX_NAME];
    read_declaration(bytes, encoding);
    char *text = encoding[0] != '\0' ? to_utf8(bytes, encoding) : NULL;
    if (text == NULL)
        return bytes;
    free(bytes);
    return text;
}
