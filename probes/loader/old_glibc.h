/* Keeps the probe loadable on glibc 2.17, whichever glibc it is built with. The Makefile includes
 * it in each of the probe's files, and tests/e2e/packaging/test_old_glibc.py names what it lacks.
 *
 * A function that moved into libc got a new symbol version, and still has its first. The probe does
 * not link libdl and libpthread, where they were before 2.34: loading those two empty libraries
 * would add a sixth to the cost of starting any small process. */
#ifndef GB_LOADER_OLD_GLIBC_H
#define GB_LOADER_OLD_GLIBC_H

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436 /* on every processor, since Linux 5.9 */
#endif

#if defined(__x86_64__) && __GLIBC_PREREQ(2, 34)

/* Not for a function that the probe defines itself, as a hook. */
#define GB_FIRST_VERSION(function) __asm__(".symver " #function "," #function "@GLIBC_2.2.5")

GB_FIRST_VERSION(dladdr);
GB_FIRST_VERSION(dlerror);
GB_FIRST_VERSION(dlopen);
GB_FIRST_VERSION(dlsym);
GB_FIRST_VERSION(glob);
GB_FIRST_VERSION(pthread_mutex_trylock);
GB_FIRST_VERSION(pthread_once);
GB_FIRST_VERSION(pthread_sigmask);

/* These had no symbol at all. On x86-64, the kernel's struct stat is libc's. */
#define fstat(file, status) syscall(SYS_fstat, file, status)
#define stat(path, status) syscall(SYS_stat, path, status)

#endif
#endif
