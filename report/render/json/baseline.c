/* Writes the baseline so that its diffs are easy to review. It is sorted, has one row for each
 * source line, and holds nothing that another run, a moved line or another checkout would change.
 * report/gate/baseline.c reads it. */
#include <inttypes.h>
#include <string.h>

#include "report/gate/baseline.h"
#include "report/render/json/tree.h"
#include "report/render/render.h"

typedef struct entry {
    const char *texts[3]; /* file, function, source */
    int64_t count;
} entry;

static entry entry_for(const graph_line *line)
{
    frame at = frame_as_compiled(line->location);
    return (entry){{at.short_file != NULL ? at.short_file : basename(frame_path(&at)), at.function,
                    at.source != NULL ? at.source + strspn(at.source, " \t") : NULL},
                   line->count};
}

static int by_text(const void *left_entry, const void *right_entry)
{
    const entry *left = left_entry, *right = right_entry;
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(left->texts) && order == 0; i++)
        order = strcmp(left->texts[i] != NULL ? left->texts[i] : "",
                       right->texts[i] != NULL ? right->texts[i] : "");
    return order;
}

static void write_unit(const largest_graph *graph, FILE *out)
{
    ARRAY(entry) entries = {0};
    each (line, graph->lines)
        push(entries, entry_for(line));
    sort(entries, by_text);
    json_write(checked(cJSON_CreateString(graph->unit)), false, out);
    fprintf(out, ": {\n      \"size\": %" PRId64 ",\n      \"lines\": [", graph->size);
    each (line, entries) {
        cJSON *object = json_new();
        add_text(object, "file", line->texts[0]);
        add_text(object, "function", line->texts[1]);
        add_text(object, "source", line->texts[2]);
        add_number(object, "count", line->count);
        fputs(line == entries.items ? "\n        " : ",\n        ", out);
        json_write(object, false, out);
    }
    fputs("\n      ]\n    }", out);
    free(entries.items);
}

void render_baseline(const report *result, const render_target *target)
{
    fprintf(target->stream, "{\n  \"" BASELINE_MARK "\": %d,\n", BASELINE_VERSION);
    if (result->totals.peak_tensor_bytes > 0)
        fprintf(target->stream, "  \"peak_tensor_bytes\": %" PRId64 ",\n",
                result->totals.peak_tensor_bytes);
    fputs("  \"largest\": {", target->stream);
    bool has_nodes = false;
    const char *lead = "\n    ";
    each (graph, result->largest) {
        fputs(lead, target->stream);
        write_unit(graph, target->stream);
        has_nodes |= strcmp(graph->unit, "nodes") == 0;
        lead = ",\n    ";
    }
    if (!has_nodes) { /* the format requires an entry for nodes */
        fputs(lead, target->stream);
        write_unit(&(largest_graph){.unit = "nodes"}, target->stream);
    }
    fputs("\n  }\n}\n", target->stream);
}
