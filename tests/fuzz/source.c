/* Gives the source scanners a file, and asks about its lines. */
#include "src/source/excerpt.h"
#include "src/source/python_encoding.h"
#include "tests/fuzz/targets.h"

enum {
    LINES_ASKED = 8
};

static void check_line(const indexed_source *source, int line)
{
    const char *text = source->text;
    excerpt found = excerpt_of(source, line);
    /* Only a comprehension's `for` comes after the line that it repeats. */
    bool is_placed = found.loop.line <= line || found.loop.is_comprehension;
    if (found.loop.line < 0 || !is_placed || strstr(text, found.source) == NULL ||
        strstr(text, found.loop_source) == NULL || strchr(found.source, '\n') != NULL)
        abort();
}

static void check_source(char *text, language written_in)
{
    indexed_source source = index_source(text, written_in);
    int lines = (int)source.lines.count;
    for (int line = lines + 1; line > 0; line -= 1 + lines / LINES_ASKED)
        check_line(&source, line);
    indexed_source_free(&source);
}

int fuzz_source(const uint8_t *data, size_t size)
{
    check_source(python_decode(checked(strndup((const char *)data, size))), LANGUAGE_PYTHON);
    check_source(checked(strndup((const char *)data, size)), LANGUAGE_C);
    return 0;
}
