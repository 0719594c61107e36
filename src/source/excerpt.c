#include "src/source/excerpt.h"

#include <fnmatch.h>
#include <stdio.h>

#include "src/source/scanner.h"

indexed_source index_source(char *text, language written_in)
{
    indexed_source source = {.text = text};
    if (text == NULL)
        return source;
    push(source.lines, scan(text).at);
    for (const char *end = text; (end = strchr(end, '\n')) != NULL;)
        push(source.lines, ++end);
    source.loops = allocate(source.lines.count * sizeof *source.loops);
    if (written_in != LANGUAGE_OTHER)
        (written_in == LANGUAGE_C ? find_c_loops : find_python_loops)(text, source.loops);
    return source;
}

void indexed_source_free(indexed_source *source)
{
    free(source->text);
    free(source->lines.items);
    free(source->loops);
}

static void copy_line(const char *start, char copy[MAX_SOURCE_LINE])
{
    size_t length = strcspn(start, "\r\n");
    if (length >= MAX_SOURCE_LINE)
        for (length = MAX_SOURCE_LINE - 1; length > 0 && (start[length] & 0xc0) == 0x80;)
            length--; /* not in the middle of a character */
    snprintf(copy, MAX_SOURCE_LINE, "%.*s", (int)length, start);
}

excerpt excerpt_of(const indexed_source *source, int line)
{
    excerpt found = {0};
    if (line <= 0 || (size_t)line > source->lines.count)
        return found;
    copy_line(source->lines.items[line - 1], found.source);
    found.loop = source->loops[line - 1];
    if (found.loop.line > 0)
        copy_line(source->lines.items[found.loop.line - 1], found.loop_source);
    return found;
}

language language_of(const char *path)
{
    bool is_c =
        fnmatch("*.@(c|cc|cpp|cxx|cu|h|hh|hpp|inc)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    return is_c ? LANGUAGE_C : LANGUAGE_OTHER;
}
