#include "report/gate/edited_file.h"

#include <iconv.h>
#include <stdio.h>

#include "report/base/memory.h"
#include "report/base/strings.h"

enum {
    MAX_SIZE = 16 << 20
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int line_number_at(const char *text, const char *position)
{
    int line = 1;
    for (; text < position; text++)
        line += *text == '\n';
    return line;
}

/* Reads the whole file, for the caller to free. It may be a pipe, so its size is known only once it
 * has been read. */
static char *read_bytes(const char *path, const char *what, size_t *size, problem *trouble)
{
    FILE *file = fopen(path, "rbe");
    char *bytes = allocate(MAX_SIZE + 2);
    *size = file != NULL ? fread(bytes, 1, MAX_SIZE + 1, file) : 0;
    bool ok =
        (file != NULL && !ferror(file)) || fail(trouble, "cannot read the %s %s: %m", what, path);
    ok = ok && (*size <= MAX_SIZE ||
                fail(trouble, "cannot read the %s %s: it is larger than 16 MB", what, path));
    if (file != NULL)
        fclose(file);
    if (!ok)
        free(bytes);
    return ok ? bytes : NULL;
}

/* Converts UTF-16, which PowerShell's > writes, to UTF-8. Text that does not convert is returned as
 * it is, and its NUL bytes are reported later. */
static char *from_utf16(char *bytes, size_t *size)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return bytes;
    size_t unread = *size, room = 2 * *size;
    char *text = allocate(room + 1), *from = bytes, *to = text;
    bool ok = iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    iconv_close(converter);
    *size = ok ? (size_t)(to - text) : *size;
    free(ok ? bytes : text);
    return ok ? text : bytes;
}

static void normalise(char *text)
{
    const char *from = text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (; *from != '\0'; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    }
    *text = '\0';
}

char *read_edited_file(const char *path, const char *what, problem *trouble)
{
    size_t size;
    char *text = read_bytes(path, what, &size, trouble);
    if (text == NULL)
        return NULL;
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        text = from_utf16(text, &size);
    if (strlen(text) < size) {
        fail(trouble, "%s:%d: the %s is not text: it has a NUL byte. Save it as UTF-8.", path,
             line_number_at(text, text + strlen(text)), what);
        free(text);
        return NULL;
    }
    normalise(text);
    return text;
}
