#include "report/render/markup.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "report/base/memory.h"
#include "report/base/unicode.h"

void write_markup(FILE *out, const char *text, size_t limit)
{
    char *shown = printable(text != NULL ? text : "");
    size_t written = 0;
    for (const char *letter = shown; *letter != '\0'; letter++) {
        bool starts_character = (*letter & 0xc0) != 0x80;
        if (written >= limit && starts_character) {
            fputs(ELLIPSIS, out);
            break;
        }
        int count = fprintf(out, strchr("<>&\"'", *letter) != NULL ? "&#%d;" : "%c", *letter);
        written += count > 0 ? (size_t)count : 1;
    }
    free(shown);
}

void write_markup_lines(FILE *out, const char *text)
{
    char *copy = checked(strdup(text));
    for (char *rest = copy; rest != NULL;) {
        write_markup(out, strsep(&rest, "\n"), SIZE_MAX);
        fputs(rest != NULL ? "\n" : "", out);
    }
    free(copy);
}
