#include "probes/stacks/python_source.h"

#include <stdlib.h>
#include <unistd.h>

#include "probes/cpython/api.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"

static uint64_t define_source(const char *text)
{
    gb_source_record record = {gb_key(gb_hash_text(GB_RECORD_SOURCE, text))};
    if (gb_is_defined(record.key))
        return record.key;
    if (!GB_LOG(GB_RECORD_SOURCE, GB_BODY(record), gb_text(text)))
        return 0;
    gb_mark_defined(record.key);
    return record.key;
}

static const char *list_text(py_object *list, ssize_t index)
{
    py_object *item = list != NULL ? py.PyList_GetItem(list, index) : NULL;
    return item != NULL ? py.PyUnicode_AsUTF8(item) : NULL;
}

static py_object *item(py_object *dictionary, const char *key)
{
    return dictionary != NULL ? py.PyDict_GetItemString(dictionary, key) : NULL;
}

/* linecache.cache[file][2], if the program has imported linecache and it has the lines. */
static py_object *cached_lines(const char *file)
{
    py_object *module = item(py.PySys_GetObject("modules"), "linecache");
    py_object *entry =
        item(item(module != NULL ? py.PyModule_GetDict(module) : NULL, "cache"), file);
    return entry != NULL ? py.PyTuple_GetItem(entry, 2) : NULL;
}

static uint64_t define_lines(py_object *lines)
{
    char *text = lines != NULL ? malloc(GB_MAX_TEXT) : NULL;
    if (text == NULL)
        return 0;
    size_t used = 0;
    for (ssize_t i = 0, count = py.PyList_Size(lines); i < count; i++) {
        const char *line = list_text(lines, i);
        size_t length = line != NULL ? strcspn(line, "\n") : 0;
        if (line == NULL || used + length + 1 >= GB_MAX_TEXT)
            break;
        memcpy(text + used, line, length);
        used += length;
        text[used++] = '\n';
    }
    text[used] = '\0';
    uint64_t key = used > 0 ? define_source(text) : 0;
    free(text);
    return key;
}

/* The program in `python -c PROGRAM`, `-uc PROGRAM` or `-cPROGRAM`, or NULL. */
static const char *command_source(void)
{
    const char *first = list_text(py.PySys_GetObject("argv"), 0);
    if (first == NULL || strcmp(first, "-c") != 0)
        return NULL;
    for (char *const *word = gb_job_arguments(); *word != NULL; word++) {
        if ((*word)[0] != '-')
            continue;
        const char *option = *word + 1 + strspn(*word + 1, "bBdEiIOPqsSuvx");
        if (option[0] == 'c')
            return option[1] != '\0' ? option + 1 : word[1];
    }
    return NULL;
}

uint64_t gb_python_source(const char *file, bool is_exec)
{
    uint64_t key = 0;
    if (strcmp(file, "<string>") == 0) {
        const char *source = is_exec ? NULL : command_source();
        key = source != NULL ? define_source(source) : 0;
    } else if (file[0] == '<' || access(file, R_OK) != 0) {
        key = define_lines(cached_lines(file));
    }
    py.PyErr_Clear();
    return key;
}
