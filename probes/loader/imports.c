#include "probes/loader/imports.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probes/loader/dynamic.h"
#include "probes/loader/modules.h"

#if defined(__x86_64__)
enum {
    CALL_SLOT = R_X86_64_JUMP_SLOT,
    ADDRESS_SLOT = R_X86_64_GLOB_DAT
};
#elif defined(__aarch64__)
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    ADDRESS_SLOT = R_AARCH64_GLOB_DAT
};
#else
#error "graphbloat does not know this architecture's relocations"
#endif

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

static bool is_read_only(const struct dl_phdr_info *module, uintptr_t slot)
{
    const Elf64_Phdr *relro = gb_program_header(module, PT_GNU_RELRO);
    if (relro == NULL)
        return false;
    uintptr_t start = module->dlpi_addr + relro->p_vaddr;
    return slot >= page_of(start) && slot < page_of(start + relro->p_memsz);
}

static bool find_in_table(const struct dl_phdr_info *module, Elf64_Sxword table_tag,
                          Elf64_Sxword size_tag, const char *wanted, size_t length,
                          gb_import *import)
{
    const Elf64_Rela *table = gb_dynamic_table(module, table_tag);
    const Elf64_Sym *symbols = gb_dynamic_table(module, DT_SYMTAB);
    const char *names = gb_dynamic_table(module, DT_STRTAB);
    if (table == NULL || symbols == NULL || names == NULL)
        return false;
    size_t count = gb_dynamic_value(module, size_tag) / sizeof *table;
    size_t nameless = table_tag == DT_RELA ? gb_dynamic_value(module, DT_RELACOUNT) : 0;
    for (size_t i = nameless; i < count; i++) {
        Elf64_Xword type = ELF64_R_TYPE(table[i].r_info);
        if (type != CALL_SLOT && type != ADDRESS_SLOT)
            continue;
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        if (strncmp(name, wanted, length) != 0)
            continue;
        uintptr_t slot = module->dlpi_addr + table[i].r_offset;
        *import = (gb_import){name, (void **)slot, is_read_only(module, slot)};
        return true;
    }
    return false;
}

/* Compares the first `length` bytes of each name. */
static bool find(const struct dl_phdr_info *module, const char *wanted, size_t length,
                 gb_import *import)
{
    return find_in_table(module, DT_JMPREL, DT_PLTRELSZ, wanted, length, import) ||
           find_in_table(module, DT_RELA, DT_RELASZ, wanted, length, import);
}

bool gb_import_find(const struct dl_phdr_info *module, const char *prefix, gb_import *import)
{
    return find(module, prefix, strlen(prefix), import);
}

bool gb_import_find_exactly(const struct dl_phdr_info *module, const char *name, gb_import *import)
{
    return find(module, name, strlen(name) + 1, import);
}

static int describe_if_holder(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    gb_import *import = context;
    import->is_read_only = is_read_only(module, (uintptr_t)import->slot);
    return gb_module_contains(module, import->slot);
}

bool gb_import_at(void **slot, gb_import *import)
{
    *import = (gb_import){"", slot, false};
    return gb_modules_visit(describe_if_holder, import) != 0;
}

bool gb_import_redirect(const gb_import *import, void *replacement)
{
    void *page = (void *)page_of((uintptr_t)import->slot);
    size_t size = (size_t)getpagesize();
    if (import->is_read_only && mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(import->slot, replacement, __ATOMIC_RELEASE);
    if (import->is_read_only)
        mprotect(page, size, PROT_READ);
    return true;
}
