#include "src/process/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The linker's name for this program's own header. */
extern const ElfW(Ehdr) __ehdr_start;

static bool has_library_name(Elf *file, const GElf_Phdr *dynamic)
{
    Elf_Data *entries =
        elf_getdata_rawchunk(file, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) != NULL && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == DT_SONAME)
            return true;
    return false;
}

/* A static program names no interpreter. Neither does the dynamic linker, which can also be run as
 * a program, so that one is told apart by its library name. */
static linkage read_linkage(Elf *file)
{
    GElf_Ehdr header;
    if (gelf_getehdr(file, &header) == NULL)
        return LINKAGE_UNKNOWN;
    if (gelf_getclass(file) != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return LINKAGE_FOREIGN;
    for (int i = 0; i < header.e_phnum; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(file, i, &segment) == NULL)
            return LINKAGE_UNKNOWN;
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_library_name(file, &segment)))
            return LINKAGE_DYNAMIC;
    }
    return LINKAGE_STATIC;
}

linkage linkage_of(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return LINKAGE_UNKNOWN;
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ, NULL);
    linkage found = read_linkage(file);
    elf_end(file);
    close(descriptor);
    return found;
}

/* Looks for strings that survive stripping: the symbol that graphbloat.h looks up, and source paths
 * in the log messages of TensorFlow and PyTorch. */
static bool has_runtime_text(const char *bytes, size_t size)
{
    static const char *const marks[] = {"gb_probe_v1", "tensorflow/core/common_runtime/",
                                        "torch/csrc/autograd/", NULL};
    for (const char *const *mark = marks; *mark != NULL; mark++)
        if (memmem(bytes, size, *mark, strlen(*mark)) != NULL)
            return true;
    return false;
}

bool embeds_a_runtime(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat file;
    size_t size = fstat(descriptor, &file) == 0 ? (size_t)file.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    bool found = has_runtime_text(bytes, size);
    munmap(bytes, size);
    return found;
}
