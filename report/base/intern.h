/* Keeps one copy of each distinct string, so that equal strings have the same address. */
#ifndef REPORT_BASE_INTERN_H
#define REPORT_BASE_INTERN_H

#include "report/base/table.h"

/* Zero-initialised, the table is empty. Free it with table_free. */
typedef TABLE(const char *) string_table;

/* Returns the table's copy of `text`, which `owner` owns, or NULL for NULL. */
static inline const char *intern(string_table *strings, pool *owner, const char *text)
{
    return text != NULL ? *table_get(*strings, key_text(0, text), pool_copy(owner, text)) : NULL;
}

#endif
