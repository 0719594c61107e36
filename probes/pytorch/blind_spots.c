/* Notices a PyTorch whose calls do not come to our hooks. We cannot tell whether such a one worked,
 * so the job is not called clean. */
#include <string.h>

#include "probes/loader/imports.h"
#include "probes/loader/modules.h"
#include "probes/pytorch/abi.h"
#include "probes/pytorch/arming.h"
#include "probes/recorder/block.h"
#include "probes/recorder/recorder.h"

enum {
    LEAST_STATIC_TORCH = 32 << 20, /* bytes. Smaller programs are spared the search. */
};

static bool has_torch_inside(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *first = module->dlpi_phdr, *end = first + module->dlpi_phnum;
    size_t size = 0;
    for (const ElfW(Phdr) *part = first; part < end; part++)
        size += part->p_type == PT_LOAD ? part->p_filesz : 0;
    for (const ElfW(Phdr) *part = first; size >= LEAST_STATIC_TORCH && part < end; part++)
        if (part->p_type == PT_LOAD && part->p_flags == PF_R &&
            memmem((const void *)(module->dlpi_addr + part->p_vaddr), part->p_filesz,
                   TORCH_NODE_TYPE, sizeof TORCH_NODE_TYPE) != NULL)
            return true;
    return false;
}

static int is_unhookable(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    gb_import import;
    bool is_torch = module->dlpi_name[0] == '\0'
                        ? has_torch_inside(module)
                        : strcmp(basename(module->dlpi_name), "libtorch_cpu.so") == 0;
    return is_torch && !gb_import_find(module, TORCH_SET_EDGE, &import);
}

__attribute__((destructor)) static void check_for_bypass(void)
{
    static uint64_t loads_at_last_check;
    static bool is_bypassed;
    if (torch_arming != TORCH_UNSEEN || !gb_is_recording())
        return;
    if (loads_at_last_check != gb_modules_count_loads())
        is_bypassed = gb_modules_visit(is_unhookable, NULL);
    loads_at_last_check = gb_modules_count_loads();
    if (is_bypassed)
        gb_record_inconclusive(
            GB_REASON_UNOBSERVED,
            "PyTorch was loaded but not observed: it is linked statically, or so that "
            "its calls bypass LD_PRELOAD");
}

GB_BLOCK_LISTENER(.end = check_for_bypass);
