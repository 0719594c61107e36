/* The flame graph's data, which flame.js draws. Frames are a hidden list, so that the user's text
 * is escaped like any other. Calls are rows of numbers: caller, frame, and then each weight. */
#include <inttypes.h>
#include <math.h>

#include "report/base/strings.h"
#include "report/base/table.h"
#include "report/render/html/parts.h"
#include "report/render/wording/training.h"

/* These keep the page small. The heaviest stacks come first, and what then finds no room counts
 * with its caller. */
enum {
    MOST_CALLS = 4000,
    MOST_FRAMES = 800,
    LABEL_LIMIT = 90,
};

typedef struct flame_frame {
    const frame *location; /* NULL for an op */
    const char *op;
} flame_frame;

typedef struct flame_call {
    size_t caller; /* an index. Call 0 is the whole job. */
    size_t frame;
    int64_t weights[STACK_WEIGHTS];
} flame_call;

typedef struct flame {
    TABLE(flame_frame) frames;
    TABLE(flame_call) calls;
} flame;

typedef struct ranked_stack {
    const stack_profile *stack;
    double share;
} ranked_stack;

/* Moves `at` to its call of the frame. Returns false if there is no room for that. */
static bool descend(flame *graph, size_t *at, flame_frame next)
{
    uint64_t key = next.op != NULL
                       ? key_text(0, next.op)
                       : key_text(frame_line_key(next.location), next.location->function);
    uint64_t call_key = key_pair(*at + 1, key);
    if ((graph->frames.count == MOST_FRAMES && table_find(graph->frames, key) == NULL) ||
        (graph->calls.count == MOST_CALLS && table_find(graph->calls, call_key) == NULL))
        return false;
    const flame_frame *known = table_get(graph->frames, key, next);
    const flame_call *call = table_get(
        graph->calls, call_key, {.caller = *at, .frame = (size_t)(known - graph->frames.items)});
    *at = (size_t)(call - graph->calls.items);
    return true;
}

static void add_stack(flame *graph, const stack_profile *one)
{
    size_t at = 0, depth = one->stack.count;
    while (depth > 0 && descend(graph, &at, (flame_frame){&one->stack.items[depth - 1], NULL}))
        depth--;
    if (depth == 0 && one->op != NULL)
        descend(graph, &at, (flame_frame){NULL, one->op});
    for (stack_weight weight = 0; weight < STACK_WEIGHTS; weight++)
        graph->calls.items[at].weights[weight] += one->weights[weight];
}

static int by_share(const void *left, const void *right)
{
    return ORDER(((const ranked_stack *)right)->share, ((const ranked_stack *)left)->share);
}

static flame flame_of(const training_profile *training, const int64_t sums[STACK_WEIGHTS])
{
    ARRAY(ranked_stack) ranked = {0};
    each (one, training->stacks) {
        double share = 0;
        for (stack_weight weight = 0; weight < STACK_WEIGHTS; weight++)
            share = fmax(share, (double)one->weights[weight] / fmax((double)sums[weight], 1));
        push(ranked, {one, share});
    }
    sort(ranked, by_share);
    flame graph = {0};
    table_get(graph.calls, 1, {0});
    each (one, ranked)
        add_stack(&graph, one->stack);
    free(ranked.items);
    return graph;
}

static void write_controls(html_page *to, const int64_t sums[STACK_WEIGHTS])
{
    const char *const choices[STACK_WEIGHTS][2] = {
        [WEIGHT_TIME] = {"time", "Time"},
        [WEIGHT_NODES] = {"count", vocabulary_of(to->words.result).units},
        [WEIGHT_SAVED_BYTES] = {"bytes", "Bytes saved for backward"},
        [WEIGHT_PEAK_BYTES] = {"bytes", "Bytes at the peak"},
    };
    fputs("<div class=\"controls\"><label>Width <select>", to->out);
    for (stack_weight weight = 0; weight < STACK_WEIGHTS; weight++)
        if (sums[weight] > 0)
            fprintf(to->out, "<option value=\"%d\" data-unit=\"%s\">%s</option>", (int)weight,
                    choices[weight][0], choices[weight][1]);
    fputs("</select></label>\n<label>Search <input type=\"search\"></label>\n"
          "<label><input type=\"checkbox\"> Hide library frames</label></div>\n",
          to->out);
}

static void write_frames(html_page *to, const flame *graph)
{
    static const char *const origins[] = {
        [ORIGIN_USER] = "user", [ORIGIN_PACKAGE] = "package", [ORIGIN_RUNTIME] = "runtime"};
    fputs("<ol hidden>\n", to->out);
    each (one, graph->frames) {
        const frame *at = one->location;
        const char *source = at != NULL && at->source != NULL ? at->source : "";
        fprintf(to->out, "<li class=\"%s\"", at != NULL ? origins[at->origin] : "op");
        write_between(to, " title=\"", source + strspn(source, " \t"), LABEL_LIMIT, "\">");
        const char *place = at != NULL ? phrase_location(&to->words, at) : one->op;
        const char *slash = at != NULL ? strrchr(place, '/') : NULL;
        if (at != NULL && at->function != NULL && !equals(at->function, "<module>"))
            write_between(to, "", at->function, LABEL_LIMIT / 2, " ");
        write_between(to, "", slash != NULL ? slash + 1 : place, LABEL_LIMIT, "</li>\n");
    }
    fputs("</ol>\n", to->out);
}

void write_flame_graph(html_page *to)
{
    const training_profile *training = &to->words.result->training;
    int64_t sums[STACK_WEIGHTS] = {0};
    each (one, training->stacks)
        for (stack_weight weight = 0; weight < STACK_WEIGHTS; weight++)
            sums[weight] += one->weights[weight];
    flame graph = flame_of(training, sums);
    if (graph.calls.count > 2) {
        fputs("<figure id=\"flame\" hidden data-calls=\"[", to->out);
        each (call, graph.calls) {
            fprintf(to->out, "%s[%zu,%zu", call > graph.calls.items ? "," : "", call->caller,
                    call->frame);
            for (stack_weight weight = 0; weight < STACK_WEIGHTS; weight++)
                fprintf(to->out, ",%" PRId64, call->weights[weight]);
            fputc(']', to->out);
        }
        fputs("]\">\n<figcaption>By call stack, over the whole job</figcaption>\n", to->out);
        write_controls(to, sums);
        write_frames(to, &graph);
        fputs("<div class=\"flames\"></div>\n<p class=\"aside\" role=\"status\"></p>\n</figure>\n",
              to->out);
    }
    table_free(graph.frames);
    table_free(graph.calls);
}
