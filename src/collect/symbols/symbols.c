#include "src/collect/symbols/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "report/base/strings.h"
#include "src/collect/symbols/demangle.h"

typedef struct open_module {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file is gone or has changed */
} open_module;

static bool has_build_id(Dwfl_Module *module, const char *expected)
{
    const unsigned char *bytes;
    GElf_Addr address;
    char actual[129] = "";
    int length = dwfl_module_build_id(module, &bytes, &address);
    for (size_t i = 0; (int)i < length && 2 * i + 2 < sizeof actual; i++)
        sprintf(actual + 2 * i, "%02x", bytes[i]);
    return expected[0] == '\0' || equals(actual, expected);
}

static open_module load_module(const char *path, const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
    };
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask the network about the user's binaries */
    open_module loaded = {dwfl_begin(&callbacks), NULL};
    struct stat file; /* a damaged path may name a pipe, which would never open */
    if (loaded.session == NULL || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return loaded;
    loaded.module = dwfl_report_elf(loaded.session, path, path, -1, 0, true);
    dwfl_report_end(loaded.session, NULL, NULL);
    if (loaded.module != NULL && !has_build_id(loaded.module, build_id))
        loaded.module = NULL;
    return loaded;
}

/* Clang writes no index of addresses, so the units may have to be asked one by one. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit != NULL && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias)) != NULL;)
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    return NULL;
}

static const char *full_path(symbolizer *state, Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (file != NULL && file[0] != '/' && directory != NULL)
        file = pool_format(&state->names, "%s/%s", directory, file);
    const char *plain =
        contains(file, "./") ? pool_adopt(&state->names, realpath(file, NULL)) : NULL;
    return plain != NULL ? plain : file;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* Where the inlined function `entry` was called. */
static symbol call_of(symbolizer *state, Dwarf_Die *unit, Dwarf_Die *entry)
{
    Dwarf_Files *files;
    const char *file = dwarf_getsrcfiles(unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number_of(entry, DW_AT_call_file), NULL, NULL)
                           : NULL;
    return (symbol){.file = full_path(state, unit, file),
                    .line = (int)number_of(entry, DW_AT_call_line)};
}

typedef struct scope_search {
    Dwarf_Addr address;
    ARRAY(Dwarf_Die) functions; /* that hold the address, outermost first */
} scope_search;

/* dwarf_getscopes would do this, but fails on code that was inlined at link time. */
static int descend_if_holder(Dwarf_Die *function, void *argument)
{
    scope_search *search = argument;
    Dwarf_Die scope = *function;
    if (dwarf_haspc(&scope, search->address) <= 0)
        return DWARF_CB_OK;
    push(search->functions, scope);
    for (int status = dwarf_child(&scope, &scope); status == 0;) {
        bool holds = dwarf_haspc(&scope, search->address) > 0;
        if (holds && dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            push(search->functions, scope);
        status = holds ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope);
    }
    return DWARF_CB_ABORT;
}

/* Pushes the functions that are inlined at `address`, and returns the place in their host. */
static symbol unwind_inlining(symbolizer *state, Dwarf_Die *unit, Dwarf_Addr address,
                              symbols *found)
{
    symbol location = {0};
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    if (row != NULL && dwarf_lineno(row, &location.line) == 0)
        location.file = full_path(state, unit, dwarf_linesrc(row, NULL, NULL));

    scope_search search = {.address = address};
    dwarf_getfuncs(unit, descend_if_holder, &search, 0);
    for (size_t depth = search.functions.count; depth-- > 0;) {
        location.function = dwarf_diename(&search.functions.items[depth]);
        if (depth > 0) {
            push(*found, location);
            location = call_of(state, unit, &search.functions.items[depth]);
        }
    }
    free(search.functions.items);
    return location;
}

symbols symbolize(symbolizer *state, const char *path, const char *build_id, uint64_t address)
{
    Dwfl_Module *module = table_get(state->modules, key_text(key_text(0, path), build_id),
                                    load_module(path, build_id))
                              ->module;
    Dwarf_Addr call = address - 1, bias;
    symbols found = {0};
    Dwarf_Die *unit = module != NULL ? unit_at(module, call, &bias) : NULL;
    symbol outermost =
        unit != NULL ? unwind_inlining(state, unit, call - bias, &found) : (symbol){0};

    GElf_Off offset = 0;
    GElf_Sym entry;
    bool needs_table = module != NULL && (outermost.function == NULL || outermost.line == 0);
    const char *name =
        needs_table ? dwfl_module_addrinfo(module, call, &offset, &entry, NULL, NULL, NULL) : NULL;
    bool is_inside = name != NULL && offset < entry.st_size;
    if (needs_table)
        outermost.function = is_inside ? demangle(name, &state->names) : NULL;
    outermost.offset = is_inside ? offset + 1 : address;
    push(found, outermost);
    return found;
}

void symbolizer_free(symbolizer *state)
{
    each (loaded, state->modules)
        dwfl_end(loaded->session);
    table_free(state->modules);
    pool_free(&state->names);
}
