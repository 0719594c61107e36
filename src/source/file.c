#include "src/source/file.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "src/source/python_encoding.h"

enum {
    MAX_SOURCE_FILE = 16 << 20
};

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

indexed_source read_source_file(const char *path, language written_in, int64_t started_at_ns)
{
    char *text = read_file(path, started_at_ns);
    if (text != NULL && written_in == LANGUAGE_PYTHON)
        text = python_decode(text);
    return index_source(text, written_in);
}
