/* Keeps the probe loadable on glibc 2.17, whichever glibc it is built with. The Makefile includes
 * it in each of the probe's files, and tests/e2e/packaging/test_old_glibc.py names what it lacks.
 * For the functions that have moved from libdl and libpthread into libc, see old_glibc.mk. */
#ifndef GB_LOADER_OLD_GLIBC_H
#define GB_LOADER_OLD_GLIBC_H

#include <features.h>

/* Since 2.38, strtoul and its kin are renamed to versions that also read binary numbers. */
#undef __GLIBC_USE_C2X_STRTOL
#undef __GLIBC_USE_C23_STRTOL
#define __GLIBC_USE_C2X_STRTOL 0
#define __GLIBC_USE_C23_STRTOL 0

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436 /* on every processor, since Linux 5.9 */
#endif

#if defined(__x86_64__)
#define GB_FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define GB_FIRST_GLIBC "GLIBC_2.17"
#endif

#ifdef GB_FIRST_GLIBC

/* A function that has changed still has its first version. */
__asm__(".symver glob, glob@" GB_FIRST_GLIBC);

/* These had no symbol before 2.33. On both processors, the kernel's struct stat is libc's. */
#define fstat(file, status) syscall(SYS_fstat, file, status)
#define stat(path, status) syscall(SYS_newfstatat, AT_FDCWD, path, status, 0)

#endif
#endif
