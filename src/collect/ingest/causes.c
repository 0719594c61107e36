/* Turns the code and values that a probe sent into a sentence, and stores the code beside it. */
#include "report/model/causes.h"
#include "src/collect/ingest/event.h"

const char *ingest_cause(const event *it, int64_t graph, const char *const *texts, pool *memory)
{
    rows row = store_query(it->capture, "graph_runtime", INTEGER(graph));
    const char *runtime = rows_next(&row) ? pool_copy(memory, row_text(&row, "runtime")) : NULL;
    rows_close(&row);
    cause sent = {texts[0], texts[1], texts[2], texts[3], texts[4]};
    const char *sentence = cause_sentence(&sent, runtime, memory);
    if (sentence != NULL)
        store_do(it->capture, "add_cause", INTEGER(graph), TEXT(sentence), TEXT(sent.code));
    return sentence;
}
