#include "src/collect/process.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "report/base/memory.h"

enum {
    FIELDS_FROM_STATE_TO_START = 19,
    FIELDS_FROM_STATE_TO_THREADS = 17
};

char *process_file(int pid, const char *name, size_t *size)
{
    char path[128], block[4096], *text = NULL;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *copy = checked(open_memstream(&text, size)), *file = fopen(path, "re");
    if (file != NULL) {
        for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
            fwrite(block, 1, count, copy);
        fclose(file);
    }
    fclose(copy);
    return checked(text);
}

static uint64_t field_after(const char *field, int count)
{
    for (; count > 0 && field != NULL; count--)
        field = *field != '\0' ? strchr(field + 1, ' ') : NULL;
    return field != NULL ? strtoull(field, NULL, 10) : 0;
}

gb_process_mark process_mark(int pid)
{
    size_t size;
    char *status = process_file(pid, "stat", &size);
    /* "PID (NAME) STATE ...", where the name may hold anything. */
    const char *state = strrchr(status, ')');
    gb_process_mark mark = {0};
    if (state != NULL && strlen(state) > 2) {
        state += 2;
        bool is_dead =
            strchr("ZX", *state) != NULL && field_after(state, FIELDS_FROM_STATE_TO_THREADS) <= 1;
        if (!is_dead)
            mark = (gb_process_mark){(uint64_t)pid, field_after(state, FIELDS_FROM_STATE_TO_START)};
    }
    free(status);
    return mark;
}

int64_t process_resident_bytes(int pid)
{
    size_t size;
    char *pages = process_file(pid, "statm", &size);
    int64_t bytes = (int64_t)field_after(pages, 1) * getpagesize();
    free(pages);
    return bytes;
}

bool process_is_alive(const gb_process_mark *mark)
{
    gb_process_mark now = process_mark((int)mark->pid);
    return now.pid != 0 && now.start_ticks == mark->start_ticks;
}
