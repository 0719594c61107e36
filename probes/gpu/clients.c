#include "probes/gpu/clients.h"

#include <string.h>

#include "probes/loader/dynamic.h"
#include "probes/loader/imports.h"
#include "probes/loader/modules.h"
#include "probes/spool/gpu.h"

typedef struct redirection {
    const char *function;
    void *replacement;
} redirection;

static bool links_cupti(const struct dl_phdr_info *module)
{
    const char *names = gb_dynamic_table(module, DT_STRTAB);
    if (names == NULL)
        return false;
    const Elf64_Dyn *entry =
        (const void *)(module->dlpi_addr + gb_program_header(module, PT_DYNAMIC)->p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(names + entry->d_un.d_val, GB_CUPTI_SONAME) == 0)
            return true;
    return false;
}

static int redirect_if_client(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const redirection *wanted = context;
    gb_import import;
    if (links_cupti(module) && !gb_module_contains(module, wanted->replacement) &&
        gb_import_find_exactly(module, wanted->function, &import))
        gb_import_redirect(&import, wanted->replacement);
    return 0;
}

void gb_redirect_cupti_clients(const char *function, void *replacement)
{
    gb_modules_visit(redirect_if_client, &(redirection){function, replacement});
}
