/* Makes a file's contents a string of the program, so that SQL can live in .sql files. */
#ifndef REPORT_BASE_EMBED_H
#define REPORT_BASE_EMBED_H

/* `path` is relative to the top of the tree. The Makefile lists it as the object's dependency. */
#define EMBED(name, path)                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

#endif
