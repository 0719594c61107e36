#include "report/analysis/autograd/finding.h"

#include "report/analysis/autograd/advice.h"
#include "report/analysis/autograd/cost.h"
#include "report/base/strings.h"

enum {
    MOST_FORWARD_LINES = 8
};

static uint64_t line_of(evidence *known, int64_t site)
{
    return frame_line_key(site_place(&known->sites, site));
}

static bool is_called_from(const site_view *site, const frame *caller)
{
    each (outer, site->stack)
        if (outer > site->place && frame_line_key(outer) == frame_line_key(caller))
            return true;
    return false;
}

/* A trainer scales the loss that the user's hook returned. The hook's line says more than the one
 * that started the trainer. */
site_view site_to_blame(evidence *known, const climbers *all, const climber *one)
{
    site_view own = site_look_up(&known->sites, one->site);
    const frame *maker = own.stack.items;
    while (own.place != NULL && maker < own.place && maker->origin == ORIGIN_RUNTIME)
        maker++;
    for (int hops = 0; hops < MOST_HOPS && own.place != NULL && maker < own.place; hops++) {
        one = climber_beside(all, one, one->source);
        if (one == NULL)
            break;
        site_view source = site_look_up(&known->sites, one->site);
        if (source.place != NULL && is_called_from(&source, own.place))
            return source;
    }
    return own;
}

static int by_added(const void *left_frame, const void *right_frame)
{
    const related_frame *left = left_frame, *right = right_frame;
    return left->added != right->added ? ORDER(right->added, left->added)
                                       : frame_order(left->place, right->place);
}

static void weigh(finding *found, evidence *known, const suspect *group)
{
    TABLE(related_frame) lines = {0};
    double nodes = 0, bytes = 0;
    each (one, group->held) {
        kept_share share = share_of_growth(*one, group->growth);
        const frame *place = site_place(&known->sites, (*one)->site);
        nodes += share.nodes;
        bytes += share.bytes;
        if (frame_line_key(place) != frame_line_key(found->place) && share.nodes >= 1)
            table_get(lines, frame_line_key(place), {"forward", place, 0})->added +=
                (int64_t)(share.nodes + 0.5);
    }
    found->per_iteration = nodes / (double)found->iterations;
    found->bytes = (int64_t)bytes;
    sort(lines, by_added);
    for (size_t i = 0; i < lines.count && i < MOST_FORWARD_LINES; i++)
        push(found->related, lines.items[i]);
    table_free(lines);
}

static void count_added(finding *found, evidence *known)
{
    const history *past = &known->past;
    each (path, past->trails)
        if (equals(past->graphs.items[path->graph].unit, AUTOGRAD_UNIT) &&
            line_of(known, path->site) == frame_line_key(found->place)) {
            found->added += path->added;
            each (op, path->ops)
                op_counts_add(&found->ops, op->op, op->count);
        }
}

finding describe_kept_graph(evidence *known, const climbers *all, const suspect *group)
{
    const graph_history *graph = group->graph;
    const climber *holder = group->holder;
    const climb *growth = group->growth;
    site_view site = site_to_blame(known, all, holder);
    finding found = finding_at(&site, KIND_GROWTH, graph->runtime, graph->unit);
    found.message = "autograd graph grows";
    found.iterations = climb_iterations(growth);
    found.during = (stretch){graph->process, growth->begin_ns, growth->end_ns};
    count_added(&found, known);
    bool has_backward = false;
    each (one, group->held)
        has_backward |= (*one)->spent > 0;
    advise_on_kept_graph(&found, holder, growth, has_backward);
    weigh(&found, known, group);
    if (climb_is_chain(growth) && holder->user != 0 &&
        line_of(known, holder->user) != frame_line_key(found.place))
        push(found.related, {"carries", site_place(&known->sites, holder->user), UNKNOWN});
    if (growth->clock == PACE_RUNS)
        time_backward(&found, known->capture, holder->graph);
    return found;
}
