/* Whose code a frame is: "user", "package" (anything installed), or "runtime". */
#ifndef SRC_COLLECT_SYMBOLS_ORIGIN_H
#define SRC_COLLECT_SYMBOLS_ORIGIN_H

const char *python_origin(const char *file);

/* `file` and `function` may be NULL. */
const char *native_origin(const char *module, const char *file, const char *function);

#endif
