/* The information hangs on a code object's "extra" slot (PEP 523), which the job cannot see. */
#include "probes/stacks/python_code.h"

#include <stdlib.h>

#include "probes/spool/hash.h"

enum {
    INSTRUCTION_SIZE = 2,
    SHORT_CODE = 2048, /* bytes. Python finds a line by reading its table from the start. */
};

_Atomic uint64_t gb_code_salts[GB_CODE_SALTS];

static ssize_t slot;
static void *interpreter; /* in any other, the slot may be another tool's */

/* Python calls it for a code object that has only other tools' extras too. */
static void on_code_freed(void *extra)
{
    gb_code_info *info = extra;
    if (info == NULL)
        return;
    _Atomic uint64_t *salt = gb_code_salt(info->code);
    *salt = gb_hash(*salt, 1);
    free(info->lines);
    free(info);
}

/* A program may start Python again, and the new interpreter has the old one's address. */
static void stop_tracking(void)
{
    interpreter = NULL;
}

bool gb_code_tracking_start(void)
{
    if (py.PyUnstable_Eval_RequestCodeExtraIndex == NULL || py.PyUnstable_Code_GetExtra == NULL ||
        py.PyUnstable_Code_SetExtra == NULL || py.Py_AtExit(stop_tracking) != 0)
        return false;
    slot = py.PyUnstable_Eval_RequestCodeExtraIndex(on_code_freed);
    interpreter = slot >= 0 ? py.PyInterpreterState_Get() : NULL;
    return interpreter != NULL;
}

gb_code_info *gb_code_track(py_object *code)
{
    void *extra = NULL;
    if (interpreter == NULL || py.PyInterpreterState_Get() != interpreter)
        return NULL;
    if (py.PyUnstable_Code_GetExtra(code, slot, &extra) == 0 && extra != NULL)
        return extra;
    gb_code_info *info = calloc(1, sizeof *info);
    if (info == NULL || py.PyUnstable_Code_SetExtra(code, slot, info) != 0) {
        py.PyErr_Clear();
        free(info);
        return NULL;
    }
    info->code = code;
    return info;
}

/* `range` is (start, end, line), with None for no line. Ranges come in order, with no gaps. */
static bool add_range(gb_code_info *info, py_object *range, size_t *capacity)
{
    size_t end = (size_t)py.PyLong_AsLongLong(py.PyTuple_GetItem(range, 1)) / INSTRUCTION_SIZE;
    py_object *line = py.PyTuple_GetItem(range, 2);
    int number = line != py._Py_NoneStruct ? (int)py.PyLong_AsLongLong(line) : -1;
    if (end > *capacity) {
        int *larger = realloc(info->lines, 2 * end * sizeof *larger);
        if (larger == NULL)
            return false;
        info->lines = larger;
        *capacity = 2 * end;
    }
    while (info->instructions < end)
        info->lines[info->instructions++] = number;
    return true;
}

/* It is filled apart from `info`: an allocation may run a finalizer, which may come here too. */
static void index_lines(gb_code_info *info)
{
    gb_code_info index = {0};
    size_t capacity = 0;
    py_object *co_lines = py.PyObject_GetAttrString((py_object *)info->code, "co_lines");
    py_object *ranges = co_lines != NULL ? py.PyObject_CallObject(co_lines, NULL) : NULL;
    for (bool has_more = ranges != NULL; has_more;) {
        py_object *range = py.PyIter_Next(ranges);
        has_more = range != NULL && add_range(&index, range, &capacity);
        py.Py_DecRef(range);
    }
    py.Py_DecRef(ranges);
    py.Py_DecRef(co_lines);
    py.PyErr_Clear();
    free(info->lines);
    info->lines = index.lines;
    info->instructions = index.instructions;
}

int gb_frame_line(py_object *frame, gb_code_info *info)
{
    int offset = info != NULL ? py.PyFrame_GetLasti(frame) : 0;
    if (offset < SHORT_CODE)
        return py.PyFrame_GetLineNumber(frame);
    if (info->lines == NULL)
        index_lines(info);
    size_t instruction = (size_t)offset / INSTRUCTION_SIZE;
    return instruction < info->instructions ? info->lines[instruction]
                                            : py.PyFrame_GetLineNumber(frame);
}
