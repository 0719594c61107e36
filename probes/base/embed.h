/* Makes a file's contents a string of the probe, so that Python can live in .py files. */
#ifndef GB_BASE_EMBED_H
#define GB_BASE_EMBED_H

/* `path` is relative to the top of the tree. The Makefile lists it as the object's dependency. */
#define GB_EMBED(name, path)                                                                \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

#endif
