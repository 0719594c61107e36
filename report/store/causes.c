#include "report/store/causes.h"

enum {
    FIRST_VERSION_WITH_CODES = 3
};

const char *store_cause_code(store *capture, int64_t graph, const char *cause, pool *memory)
{
    if (cause == NULL)
        return NULL;
    bool has_codes = store_do(capture, "version") >= FIRST_VERSION_WITH_CODES;
    rows row = store_query(capture, has_codes ? "cause_code" : "old_cause_code", INTEGER(graph),
                           TEXT(cause));
    const char *code = rows_next(&row) ? pool_copy(memory, row_text(&row, "code")) : NULL;
    rows_close(&row);
    return code;
}
