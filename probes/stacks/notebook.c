#include "probes/stacks/notebook.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "probes/cpython/objects.h"

gb_cell_name gb_notebook_cell(const char *file)
{
    gb_cell_name name = {""};
    PY_SCOPE(scope);
    if (strstr(file, "/ipykernel_") == NULL || !py_scope_open(&scope))
        return name;
    py_object *shell =
        py_get(py_module("IPython.core.interactiveshell"), "InteractiveShell._instance");
    int64_t number = py_integer(py_item(py_get(shell, "compile._filename_map"), file));
    if (number > 0)
        snprintf(name.text, sizeof name.text, "<cell In[%" PRId64 "]>", number);
    return name;
}
