#include "report/base/unicode.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "report/base/memory.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* Returns the length of the character at `text`, or 0 if the bytes there are not one. */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= smallest[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

char *valid_utf8(const char *text)
{
    char *copy = allocate(strlen(text) * strlen(REPLACEMENT) + 1), *end = copy;
    while (*text != '\0') {
        uint32_t code;
        size_t length = decode(text, &code);
        end = length > 0 ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT);
        text += length > 0 ? length : 1;
    }
    return copy;
}

static bool is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return (code < ' ' && code != '\t') || (code >= 0x7f && code < 0xa0) || reorders ||
           code == 0xfffe || code == 0xffff;
}

void write_printable(FILE *stream, const char *text)
{
    while (*text != '\0') {
        uint32_t code;
        size_t length = decode(text, &code);
        if (length > 0 && !is_control(code)) {
            fwrite(text, 1, length, stream);
            text += length;
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text++);
        }
    }
}

char *printable(const char *text)
{
    char *copy;
    size_t size;
    FILE *stream = checked(open_memstream(&copy, &size));
    write_printable(stream, text);
    fclose(stream);
    return checked(copy);
}

char *shorten(char *text, size_t limit)
{
    if (strlen(text) <= limit)
        return text;
    size_t end = limit - strlen(ELLIPSIS);
    while (end > 0 && (text[end] & 0xc0) == 0x80)
        end--;
    memcpy(text + end, ELLIPSIS, sizeof ELLIPSIS);
    return text;
}
