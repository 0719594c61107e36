#include "report/analysis/timeline.h"

enum {
    NAMED_LINES = 6,
    LAYERS = NAMED_LINES + 1
}; /* as many as there are colours to tell apart */

typedef struct layers {
    int64_t units[LAYERS];
} layers;

static size_t slice_of(const timeline *span, int64_t time_ns)
{
    double share = ((double)time_ns - (double)span->begin_ns) /
                   ((double)span->end_ns - (double)span->begin_ns);
    return share <= 0 ? 0 : share >= 1 ? TIMELINE_POINTS - 1 : (size_t)(share * TIMELINE_POINTS);
}

series *series_add(series_list *list, const char *label, const frame *place)
{
    series *added = push(*list, {.label = label, .place = place});
    for (size_t i = 0; i < TIMELINE_POINTS; i++)
        added->values[i] = UNKNOWN;
    return added;
}

void series_note(series *line, const timeline *span, int64_t time_ns, int64_t amount)
{
    int64_t *highest = &line->values[slice_of(span, time_ns)];
    *highest = amount > *highest ? amount : *highest;
}

static void name_layer(series_list *live, map *layer_by_line, const frame *place)
{
    if (live->count > NAMED_LINES || map_get(layer_by_line, frame_line_key(place)) != 0)
        return;
    map_put(layer_by_line, frame_line_key(place), (int64_t)live->count);
    series_add(live, NULL, place);
}

/* Layer 0 is for all other lines. Growing lines get their own first, and then the largest. */
static map choose_layers(report *result)
{
    series_list *live = &result->profile.over_time.live;
    map layer_by_line = {0};
    series_add(live, "other lines", NULL);
    each (found, result->findings)
        if (found->kind == KIND_GROWTH)
            name_layer(live, &layer_by_line, found->place);
    for (size_t round = 0; round < NAMED_LINES; round++) {
        const line_profile *largest = NULL;
        each (line, result->profile.lines)
            if (line->added > (largest != NULL ? largest->added : 0) &&
                map_get(&layer_by_line, frame_line_key(line->place)) == 0)
                largest = line;
        if (largest != NULL)
            name_layer(live, &layer_by_line, largest->place);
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

static void follow_lives(evidence *known, const timeline *span, const map *layer_by_line,
                         layers peaks[TIMELINE_POINTS])
{
    layers *by_graph = allocate(known->past.graphs.count * sizeof *by_graph), now = {0};
    size_t reached = 0;
    for (rows row = store_query(known->capture, "lives"); rows_next(&row);) {
        size_t slice = slice_of(span, row_integer(&row, "time_ns"));
        while (reached < slice)
            peaks[++reached] = now;
        const graph_history *graph = table_find(known->past.graphs, row_integer(&row, "graph"));
        if (graph == NULL)
            continue;
        layers *own = &by_graph[graph - known->past.graphs.items];
        const frame *place = site_place(&known->sites, row_integer(&row, "site"));
        if (row_has(&row, "count")) {
            int64_t layer = map_get(layer_by_line, frame_line_key(place)),
                    count = row_integer(&row, "count");
            own->units[layer] += count;
            now.units[layer] += count;
        } else {
            for (size_t i = 0; i < LAYERS; i++)
                now.units[i] -= own->units[i];
        }
        if (sum_of(&now) > sum_of(&peaks[slice]))
            peaks[slice] = now;
    }
    free(by_graph);
}

void timeline_begin(evidence *known, report *result)
{
    timeline *span = &result->profile.over_time;
    span->first_run_ns = UNKNOWN;
    for (rows row = store_query(known->capture, "time_span"); rows_next(&row);) {
        span->begin_ns = row_integer(&row, "begin_ns");
        span->end_ns = row_integer(&row, "end_ns");
        if (row_has(&row, "first_run_ns"))
            span->first_run_ns = row_integer(&row, "first_run_ns");
    }
    if (span->end_ns <= span->begin_ns)
        span->end_ns = span->begin_ns + 1;
    if (known->past.trails.count == 0)
        return;

    map layer_by_line = choose_layers(result);
    layers *peaks = allocate(TIMELINE_POINTS * sizeof *peaks);
    follow_lives(known, span, &layer_by_line, peaks);
    for (size_t layer = 0; layer < span->live.count; layer++)
        for (size_t i = 0; i < TIMELINE_POINTS; i++)
            span->live.items[layer].values[i] = peaks[i].units[layer];
    free(peaks);
    map_free(&layer_by_line);
}

/* A sample holds until the next, since none is stored while memory stays the same. */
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
