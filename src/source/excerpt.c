#include "src/source/excerpt.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "src/source/scanner.h"

enum {
    MAX_SOURCE_FILE = 16 << 20
};

static void copy_line(const char *text, int line, char copy[MAX_SOURCE_LINE])
{
    scanner input = scan(text);
    while (*input.at != '\0' && input.line < line) {
        input.at += strcspn(input.at, "\n");
        advance(&input);
    }
    size_t length = strcspn(input.at, "\r\n");
    if (length >= MAX_SOURCE_LINE)
        for (length = MAX_SOURCE_LINE - 1; length > 0 && (input.at[length] & 0xc0) == 0x80;)
            length--; /* not in the middle of a character */
    snprintf(copy, MAX_SOURCE_LINE, "%.*s", (int)length, input.at);
}

excerpt excerpt_of(const char *text, int line, language written_in)
{
    excerpt found = {0};
    if (text == NULL || line <= 0)
        return found;
    copy_line(text, line, found.source);
    if (written_in != LANGUAGE_OTHER)
        found.loop = (written_in == LANGUAGE_C ? c_loop_around : python_loop_around)(text, line);
    if (found.loop.line > 0)
        copy_line(text, found.loop.line, found.loop_source);
    return found;
}

language language_of(const char *path)
{
    bool is_c =
        fnmatch("*.@(c|cc|cpp|cxx|cu|h|hh|hpp|inc)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    return is_c ? LANGUAGE_C : LANGUAGE_OTHER;
}

/* A time in the future is no edit, but a file server whose clock is ahead. */
static bool changed_since(const struct stat *file, int64_t time_ns)
{
    return file->st_mtim.tv_sec <= time(NULL) + 1 &&
           file->st_mtim.tv_sec * INT64_C(1000000000) + file->st_mtim.tv_nsec > time_ns;
}

static char *read_file(const char *path, int64_t started_at_ns)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > MAX_SOURCE_FILE ||
        changed_since(&file, started_at_ns))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    char *text = allocate((size_t)file.st_size + 1);
    if (read(descriptor, text, (size_t)file.st_size) < 0)
        text[0] = '\0';
    close(descriptor);
    return text;
}

const char *source_text(source_files *files, const char *path, int64_t started_at_ns)
{
    return *table_get(*files, key_text(0, path), read_file(path, started_at_ns));
}

void source_files_free(source_files *files)
{
    each (text, *files)
        free(*text);
    table_free(*files);
}
