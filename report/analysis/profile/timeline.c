#include "report/analysis/profile/timeline.h"

#include "report/store/births.h"

enum {
    NAMED_LINES = 6, /* as many as the chart has colours */
    LAYERS = NAMED_LINES + 1
};

typedef struct layers {
    int64_t units[LAYERS];
} layers;

/* A graph gains or loses units in one layer, or ends. */
typedef struct change {
    int64_t time_ns;
    int64_t count;
    uint32_t graph; /* an index */
    uint32_t layer;
} change;

typedef ARRAY(change) changes;

#define GRAPH_ENDS INT64_MIN

static size_t slice_of(const timeline *span, int64_t time_ns)
{
    double share = ((double)time_ns - (double)span->begin_ns) /
                   ((double)span->end_ns - (double)span->begin_ns);
    if (share >= 1)
        return TIMELINE_POINTS - 1;
    return share > 0 ? (size_t)(share * TIMELINE_POINTS) : 0; /* an empty span gives NaN */
}

series *series_add(series_list *list, const char *label, const frame *location)
{
    series *added = push(*list, {.label = label, .location = location});
    for (size_t i = 0; i < TIMELINE_POINTS; i++)
        added->values[i] = UNKNOWN;
    return added;
}

void series_note(series *line, const timeline *span, int64_t time_ns, int64_t amount)
{
    int64_t *highest = &line->values[slice_of(span, time_ns)];
    *highest = amount > *highest ? amount : *highest;
}

static void name_layer(series_list *live, map *layer_by_line, const frame *location)
{
    if (live->count > NAMED_LINES || map_get(layer_by_line, frame_line_key(location)) != 0)
        return;
    map_put(layer_by_line, frame_line_key(location), (int64_t)live->count);
    series_add(live, NULL, location);
}

/* Chooses the lines that get a layer of the chart to themselves: growing lines first, and then the
 * largest. Layer 0 holds all other lines. */
static map choose_layers(report *result)
{
    series_list *live = &result->profile.over_time.live;
    map layer_by_line = {0};
    series_add(live, "other lines", NULL);
    each (found, result->findings)
        if (found->kind == KIND_GROWTH)
            name_layer(live, &layer_by_line, found->location);
    for (size_t round = 0; round < NAMED_LINES; round++) {
        const line_profile *largest = NULL;
        each (line, result->profile.lines)
            if (line->added > (largest != NULL ? largest->added : 0) &&
                map_get(&layer_by_line, frame_line_key(line->location)) == 0)
                largest = line;
        if (largest != NULL)
            name_layer(live, &layer_by_line, largest->location);
    }
    return layer_by_line;
}

static int64_t sum_of(const layers *stack)
{
    int64_t sum = 0;
    for (size_t i = 0; i < LAYERS; i++)
        sum += stack->units[i];
    return sum;
}

static void note_change(analysis_context *context, const map *layer_by_line, changes *all,
                        int64_t graph_id, int64_t site, change happened)
{
    const graph_history *graph = table_find(context->past.graphs, graph_id);
    if (graph == NULL)
        return;
    happened.graph = (uint32_t)(graph - context->past.graphs.items);
    happened.layer =
        (uint32_t)map_get(layer_by_line, frame_line_key(site_location(&context->sites, site)));
    push(*all, happened);
}

/* Orders changes by time. Among those at one moment, births come first and the ends of graphs
 * last. */
static int by_time(const void *left_change, const void *right_change)
{
    const change *left = left_change, *right = right_change;
    return left->time_ns != right->time_ns ? ORDER(left->time_ns, right->time_ns)
                                           : ORDER(right->count, left->count);
}

static changes list_changes(analysis_context *context, const map *layer_by_line)
{
    changes all = {0};
    pool strings = {0};
    birth_reader births = births_open(context->capture, &strings);
    for (birth next; births_next(&births, &next);)
        note_change(context, layer_by_line, &all, next.kind.graph, next.kind.site,
                    (change){.time_ns = next.is.time_ns, .count = next.is.count});
    pool_free(&strings);
    for (rows row = store_query(context->capture, "deaths"); rows_next(&row);)
        note_change(
            context, layer_by_line, &all, row_integer(&row, "graph"), row_integer(&row, "site"),
            (change){.time_ns = row_integer(&row, "time_ns"),
                     .count = row_has(&row, "count") ? row_integer(&row, "count") : GRAPH_ENDS});
    sort(all, by_time);
    return all;
}

static void replay_changes(analysis_context *context, const timeline *span,
                           const map *layer_by_line, layers peaks[TIMELINE_POINTS])
{
    layers *by_graph = allocate(context->past.graphs.count * sizeof *by_graph), now = {0};
    size_t reached = 0;
    changes all = list_changes(context, layer_by_line);
    each (happened, all) {
        size_t slice = slice_of(span, happened->time_ns);
        while (reached < slice)
            peaks[++reached] = now;
        layers *own = &by_graph[happened->graph];
        if (happened->count != GRAPH_ENDS) {
            own->units[happened->layer] += happened->count;
            now.units[happened->layer] += happened->count;
        } else {
            for (size_t i = 0; i < LAYERS; i++)
                now.units[i] -= own->units[i];
        }
        if (sum_of(&now) > sum_of(&peaks[slice]))
            peaks[slice] = now;
    }
    free(all.items);
    free(by_graph);
}

void timeline_begin(analysis_context *context, report *result)
{
    timeline *span = &result->profile.over_time;
    span->first_run_ns = UNKNOWN;
    for (rows row = store_query(context->capture, "time_span"); rows_next(&row);) {
        span->begin_ns = row_integer(&row, "begin_ns");
        span->end_ns = row_integer(&row, "end_ns");
        if (row_has(&row, "first_run_ns"))
            span->first_run_ns = row_integer(&row, "first_run_ns");
    }
    if (span->end_ns <= span->begin_ns)
        span->end_ns = span->begin_ns + 1;
    if (context->past.additions.count == 0)
        return;

    map layer_by_line = choose_layers(result);
    layers *peaks = allocate(TIMELINE_POINTS * sizeof *peaks);
    replay_changes(context, span, &layer_by_line, peaks);
    for (size_t layer = 0; layer < span->live.count; layer++)
        for (size_t i = 0; i < TIMELINE_POINTS; i++)
            span->live.items[layer].values[i] = peaks[i].units[layer];
    free(peaks);
    map_free(&layer_by_line);
}

/* A sample's value lasts until the next sample, since none is stored while memory stays the
 * same. */
void timeline_add_memory(timeline *span, store *capture, int64_t process, int64_t last_ns,
                         const char *label)
{
    series *line = series_add(&span->memory, label, NULL);
    size_t reached = 0;
    int64_t held = UNKNOWN;
    for (rows row = store_query(capture, "memory", INTEGER(process)); rows_next(&row);) {
        int64_t time_ns = row_integer(&row, "time_ns");
        while (reached < slice_of(span, time_ns))
            line->values[++reached] = held;
        held = row_integer(&row, "resident_bytes");
        series_note(line, span, time_ns, held);
    }
    while (reached < slice_of(span, last_ns))
        line->values[++reached] = held;
}
