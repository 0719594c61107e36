#include "src/process/executable.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The linker's name for this program's own header. */
extern const ElfW(Ehdr) __ehdr_start;

#define READ_AT(descriptor, offset, object) \
    (pread(descriptor, &(object), sizeof(object), (off_t)(offset)) == sizeof(object))

static bool has_library_name(int descriptor, const ElfW(Phdr) * dynamic)
{
    ElfW(Dyn) entry;
    for (size_t at = dynamic->p_offset; READ_AT(descriptor, at, entry) && entry.d_tag != DT_NULL;
         at += sizeof entry)
        if (entry.d_tag == DT_SONAME)
            return true;
    return false;
}

/* The dynamic linker has no interpreter either, but unlike a static program it is a library. */
static linkage read_linkage(int descriptor)
{
    ElfW(Ehdr) header;
    if (!READ_AT(descriptor, 0, header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return LINKAGE_UNKNOWN;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return LINKAGE_FOREIGN;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!READ_AT(descriptor, header.e_phoff + i * sizeof segment, segment))
            return LINKAGE_UNKNOWN;
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_library_name(descriptor, &segment)))
            return LINKAGE_DYNAMIC;
    }
    return LINKAGE_STATIC;
}

linkage linkage_of(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return LINKAGE_UNKNOWN;
    linkage found = read_linkage(descriptor);
    close(descriptor);
    return found;
}

/* Stripping leaves these: the name that graphbloat.h looks up, and parts of the others' logs. */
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
