/* Starts the Python host, boot.py, when Python begins to import a framework.
 *
 * To find a package's first submodule, Python lists the package's folder, so opendir is hooked.
 * That depends on no variable, path or option of the interpreter, and any other program pays a
 * string comparison for each folder that it lists. An audit hook would tax every id() for good.
 *
 * A probe that was loaded late starts the host at its first block instead. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/cpython/objects.h"
#include "probes/loader/modules.h"
#include "probes/python/host.h"
#include "probes/python/isolated_call.h"
#include "probes/python/runtimes.h"
#include "probes/python/sources.h"
#include "probes/recorder/block.h"
#include "probes/recorder/job.h"

static py_object *boot_globals; /* NULL until boot.py has run */

/* Returns false with an exception set. */
static bool boot(void)
{
    if (boot_globals != NULL)
        return true;
    py_object *globals =
        py.Py_BuildValue("{sssOsN}", "__name__", "probes.python.boot", "__builtins__",
                         py.PyEval_GetBuiltins(), "host", gb_host_module());
    py_object *code = globals != NULL ? py.Py_CompileString(gb_hosted_source("probes.python.boot"),
                                                            "<probes.python.boot>", PY_FILE_INPUT)
                                      : NULL;
    py_object *result = code != NULL ? py.PyEval_EvalCode(code, globals, globals) : NULL;
    if (result != NULL)
        boot_globals = globals;
    else
        py.Py_DecRef(globals);
    py.Py_DecRef(result);
    py.Py_DecRef(code);
    return boot_globals != NULL;
}

/* Calls one of boot.py's functions, and takes over `arguments`. */
static void call_boot(const char *function, py_object *arguments)
{
    if (boot()) {
        py_object *callback = py.PyDict_GetItemString(boot_globals, function);
        py.Py_DecRef(gb_call_isolated(callback, arguments, NULL));
    } else {
        gb_settle_exception();
        py.Py_DecRef(arguments);
    }
}

static void start_if_imported(gb_hosted_runtime *one)
{
    py_object *modules = py.PySys_GetObject("modules");
    if (modules == NULL || py.PyDict_GetItemString(modules, one->package) == NULL ||
        atomic_exchange(&one->has_started, true))
        return;
    call_boot("expect", py.Py_BuildValue("ss", one->awaited, one->adapter));
}

static void on_folder_listed(gb_hosted_runtime *one)
{
    GB_KEEP_ERRNO;
    PY_SCOPE(scope);
    if (py_scope_open(&scope))
        start_if_imported(one);
}

GB_EARLY static DIR *(*_Atomic real_opendir)(const char *);

/* Early, since a forked child may list its descriptors where dlsym is not safe. */
__attribute__((constructor)) static void find_opendir(void)
{
    real_opendir = dlsym(RTLD_NEXT, "opendir");
}

GB_EXPORT DIR *opendir(const char *name)
{
    if (real_opendir == NULL)
        find_opendir();
    DIR *folder = real_opendir(name);
    const char *last = folder != NULL ? strrchr(name, '/') : NULL;
    for (gb_hosted_runtime *one = gb_hosted_runtimes; last != NULL && one->package != NULL; one++)
        if (!one->has_started && strcmp(last + 1, one->package) == 0)
            on_folder_listed(one);
    return folder;
}

static int is_library_of(struct dl_phdr_info *module, size_t size, void *one)
{
    (void)size;
    return strstr(module->dlpi_name, ((const gb_hosted_runtime *)one)->library) != NULL;
}

/* A frozen application imports from an archive, and lists no folder. */
__attribute__((destructor)) static void check_for_missed_imports(void)
{
    for (gb_hosted_runtime *one = gb_hosted_runtimes; one->package != NULL; one++)
        if (!one->has_started && gb_modules_visit(is_library_of, one))
            gb_record_inconclusive(GB_REASON_UNOBSERVED, one->if_missed);
}

static void begin_block(void)
{
    PY_SCOPE(scope);
    if (!py_scope_open(&scope))
        return;
    for (gb_hosted_runtime *one = gb_hosted_runtimes; one->package != NULL; one++)
        if (gb_probe_is_late() && !atomic_exchange(&one->has_started, true))
            call_boot("expect_in_blocks", py.Py_BuildValue("ss", one->awaited, one->adapter));
    if (boot_globals != NULL)
        call_boot("begin_block", py.Py_BuildValue("()"));
}

static void end_block(void)
{
    PY_SCOPE(scope);
    if (boot_globals != NULL && py_scope_open(&scope))
        call_boot("end_block", py.Py_BuildValue("()"));
    check_for_missed_imports();
}

GB_BLOCK_LISTENER(.begin = begin_block, .end = end_block);
