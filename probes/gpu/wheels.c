#include "probes/gpu/wheels.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "probes/loader/modules.h"
#include "probes/recorder/job.h"
#include "probes/spool/gpu.h"

#define PACKAGES "-packages/"

/* Looks in the first `length` bytes of `folder`, and leaves what it finds in `found`. */
static bool search_folder(const char *folder, size_t length, char found[PATH_MAX])
{
    return snprintf(found, PATH_MAX, "%.*s/nvidia/cu13/lib/" GB_CUPTI_SONAME, (int)length, folder) <
               PATH_MAX &&
           access(found, R_OK) == 0;
}

static bool search_python_path(char found[PATH_MAX])
{
    for (const char *rest = getenv("PYTHONPATH"); rest != NULL && *rest != '\0';) {
        size_t length = strcspn(rest, ":");
        if (length > 0 && search_folder(rest, length, found))
            return true;
        rest += length + (rest[length] == ':');
    }
    return false;
}

/* `program` is as it was named: a virtual environment's interpreter is a link to another's. */
static bool search_environment_of(const char *program, char found[PATH_MAX])
{
    const char *name = program != NULL ? strrchr(program, '/') : NULL;
    glob_t folders;
    if (name == NULL)
        return false;
    snprintf(found, PATH_MAX, "%.*s/../lib/python3*/*" PACKAGES, (int)(name - program), program);
    if (glob(found, 0, NULL, &folders) != 0)
        return false;
    bool is_found = false;
    for (size_t i = 0; i < folders.gl_pathc && !is_found; i++)
        is_found = search_folder(folders.gl_pathv[i], strlen(folders.gl_pathv[i]), found);
    globfree(&folders);
    return is_found;
}

static int search_beside_extension(struct dl_phdr_info *module, size_t size, void *found)
{
    (void)size;
    const char *mark = strstr(module->dlpi_name, PACKAGES);
    return mark != NULL &&
           search_folder(module->dlpi_name, (size_t)(mark - module->dlpi_name) + strlen(PACKAGES),
                         found);
}

/* These handles are never closed: the library that links CUPTI stays to the end. */
void gb_prefer_wheel_cupti(void)
{
    static char found[PATH_MAX];
    if (dlopen(GB_CUPTI_SONAME, RTLD_LAZY | RTLD_NOLOAD) == NULL &&
        dlsym(RTLD_DEFAULT, "Py_IsInitialized") != NULL &&
        (search_python_path(found) || search_environment_of(gb_job_arguments()[0], found) ||
         search_environment_of((const char *)getauxval(AT_EXECFN), found) ||
         gb_modules_visit(search_beside_extension, found)))
        dlopen(found, RTLD_LAZY | RTLD_LOCAL);
    dlerror();
}
