#include "probes/loader/imports.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probes/base/strings.h"
#include "probes/loader/dynamic.h"
#include "probes/loader/modules.h"

#if defined(__x86_64__)
enum {
    CALL_SLOT = R_X86_64_JUMP_SLOT,
    ADDRESS_SLOT = R_X86_64_GLOB_DAT,
    POINTER = R_X86_64_64
};
#elif defined(__aarch64__)
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    ADDRESS_SLOT = R_AARCH64_GLOB_DAT,
    POINTER = R_AARCH64_ABS64
};
#else
#error "graphbloat does not know this architecture's relocations"
#endif

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

typedef struct address_range {
    uintptr_t start, end;
} address_range;

static bool is_within(address_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

static address_range read_only_pages(const struct dl_phdr_info *module)
{
    const Elf64_Phdr *relro = gb_program_header(module, PT_GNU_RELRO);
    if (relro == NULL)
        return (address_range){0, 0};
    uintptr_t start = module->dlpi_addr + relro->p_vaddr;
    return (address_range){page_of(start), page_of(start + relro->p_memsz)};
}

/* A pointer in writable data is left out, since the program may have changed it. */
static bool visit_table(const struct dl_phdr_info *module, Elf64_Sxword table_tag,
                        Elf64_Sxword size_tag, gb_import_visitor *visit, void *context)
{
    const Elf64_Rela *table = gb_dynamic_table(module, table_tag);
    const Elf64_Sym *symbols = gb_dynamic_table(module, DT_SYMTAB);
    const char *names = gb_dynamic_table(module, DT_STRTAB);
    if (table == NULL || symbols == NULL || names == NULL)
        return false;
    address_range relro = read_only_pages(module);
    size_t count = gb_dynamic_value(module, size_tag) / sizeof *table;
    size_t nameless = table_tag == DT_RELA ? gb_dynamic_value(module, DT_RELACOUNT) : 0;
    for (size_t i = nameless; i < count; i++) {
        Elf64_Xword type = ELF64_R_TYPE(table[i].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        uintptr_t slot = module->dlpi_addr + table[i].r_offset;
        gb_import import = {names + symbol->st_name, (void **)slot, is_within(relro, slot)};
        bool is_import = type == CALL_SLOT || type == ADDRESS_SLOT ||
                         (type == POINTER && table[i].r_addend == 0 && import.is_read_only);
        if (is_import && visit(&import, context))
            return true;
    }
    return false;
}

bool gb_imports_visit(const struct dl_phdr_info *module, gb_import_visitor *visit, void *context)
{
    return visit_table(module, DT_JMPREL, DT_PLTRELSZ, visit, context) ||
           visit_table(module, DT_RELA, DT_RELASZ, visit, context);
}

/* `wanted` has the prefix as its name until it is found. */
static bool copy_if_match(const gb_import *import, void *wanted)
{
    if (!starts_with(import->name, ((const gb_import *)wanted)->name))
        return false;
    *(gb_import *)wanted = *import;
    return true;
}

bool gb_import_find(const struct dl_phdr_info *module, const char *prefix, gb_import *import)
{
    import->name = prefix;
    return gb_imports_visit(module, copy_if_match, import);
}

static bool copy_if_equal(const gb_import *import, void *wanted)
{
    return strcmp(import->name, ((const gb_import *)wanted)->name) == 0 &&
           copy_if_match(import, wanted);
}

bool gb_import_find_exactly(const struct dl_phdr_info *module, const char *name, gb_import *import)
{
    import->name = name;
    return gb_imports_visit(module, copy_if_equal, import);
}

static int describe_if_holder(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    gb_import *import = context;
    import->is_read_only = is_within(read_only_pages(module), (uintptr_t)import->slot);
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
