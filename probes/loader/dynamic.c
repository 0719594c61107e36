#include "probes/loader/dynamic.h"

#include <string.h>

const Elf64_Phdr *gb_program_header(const struct dl_phdr_info *module, Elf64_Word type)
{
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    return NULL;
}

uintptr_t gb_dynamic_value(const struct dl_phdr_info *module, Elf64_Sxword tag)
{
    const Elf64_Phdr *header = gb_program_header(module, PT_DYNAMIC);
    if (header == NULL)
        return 0;
    const Elf64_Dyn *entry = (const void *)(module->dlpi_addr + header->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader makes these addresses absolute only where the dynamic section is writable. */
const void *gb_dynamic_table(const struct dl_phdr_info *module, Elf64_Sxword tag)
{
    uintptr_t address = gb_dynamic_value(module, tag);
    return (const void *)(address != 0 && address < module->dlpi_addr ? module->dlpi_addr + address
                                                                      : address);
}

static bool is_definition(const struct dl_phdr_info *module, uint32_t index, const char *name)
{
    const Elf64_Sym *symbols = gb_dynamic_table(module, DT_SYMTAB);
    const char *names = gb_dynamic_table(module, DT_STRTAB);
    return symbols[index].st_shndx != SHN_UNDEF &&
           strcmp(names + symbols[index].st_name, name) == 0;
}

/* After the filter come the buckets, each the index of its first symbol, and then each symbol's
 * hash, whose lowest bit marks the last of a bucket. */
typedef struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    uint64_t filter[];
} gnu_hash_table;

static uint32_t search_gnu_hash(const struct dl_phdr_info *module, const gnu_hash_table *table,
                                const char *name)
{
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter != '\0'; letter++)
        hash = 33 * hash + (unsigned char)*letter;
    for (uint32_t index = buckets[hash % table->bucket_count]; index != 0; index++) {
        uint32_t stored = hashes[index - table->first_symbol];
        if (stored >> 1 == hash >> 1 && is_definition(module, index, name))
            return index;
        if ((stored & 1) != 0)
            break;
    }
    return STN_UNDEF;
}

/* Returns the index of the symbol, or STN_UNDEF. */
static uint32_t find_definition(const struct dl_phdr_info *module, const char *name)
{
    const gnu_hash_table *table = gb_dynamic_table(module, DT_GNU_HASH);
    if (table != NULL)
        return table->bucket_count > 0 ? search_gnu_hash(module, table, name) : STN_UNDEF;
    /* The older table is rare. Its second word is the number of symbols. */
    const uint32_t *old_table = gb_dynamic_table(module, DT_HASH);
    for (uint32_t index = 1; old_table != NULL && index < old_table[1]; index++)
        if (is_definition(module, index, name))
            return index;
    return STN_UNDEF;
}

bool gb_module_exports(const struct dl_phdr_info *module, const char *name)
{
    return find_definition(module, name) != STN_UNDEF;
}

void *gb_module_function(const struct dl_phdr_info *module, const char *name)
{
    uint32_t index = find_definition(module, name);
    if (index == STN_UNDEF)
        return NULL;
    const Elf64_Sym *symbol = (const Elf64_Sym *)gb_dynamic_table(module, DT_SYMTAB) + index;
    bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
    return is_function ? (void *)(module->dlpi_addr + symbol->st_value) : NULL;
}
