#include "report/analysis/autograd/finding.h"

#include "report/analysis/autograd/advice.h"
#include "report/analysis/autograd/cost.h"
#include "report/base/strings.h"

enum {
    MOST_FORWARD_LINES = 8
};

static uint64_t line_of(analysis_context *context, int64_t site)
{
    return frame_line_key(site_location(&context->sites, site));
}

static bool is_called_from(const site_view *site, const frame *caller)
{
    each (outer, site->stack)
        if (outer > site->location && frame_line_key(outer) == frame_line_key(caller))
            return true;
    return false;
}

/* A trainer scales the loss that the next_user's hook returned. The hook's line says more than the
 * one that started the trainer. */
site_view site_to_blame(analysis_context *context, const autograd_sites *all,
                        const autograd_site *one)
{
    site_view own = site_look_up(&context->sites, one->site);
    const frame *maker = own.stack.items;
    while (own.location != NULL && maker < own.location && maker->origin == ORIGIN_RUNTIME)
        maker++;
    for (int hops = 0; hops < MOST_HOPS && own.location != NULL && maker < own.location; hops++) {
        one = autograd_site_beside(all, one, one->source);
        if (one == NULL)
            break;
        site_view source = site_look_up(&context->sites, one->site);
        if (source.location != NULL && is_called_from(&source, own.location))
            return source;
    }
    return own;
}

static int by_added(const void *left_frame, const void *right_frame)
{
    const related_frame *left = left_frame, *right = right_frame;
    return left->added != right->added ? ORDER(right->added, left->added)
                                       : frame_order(left->location, right->location);
}

static void weigh(finding *found, analysis_context *context, const retained_group *group)
{
    TABLE(related_frame) lines = {0};
    double nodes = 0, bytes = 0;
    each (one, group->held) {
        kept_share share = share_of_growth(*one, group->growth);
        const frame *location = site_location(&context->sites, (*one)->site);
        nodes += share.nodes;
        bytes += share.bytes;
        if (frame_line_key(location) != frame_line_key(found->location) && share.nodes >= 1)
            table_get(lines, frame_line_key(location), {"forward", location, 0})->added +=
                (int64_t)(share.nodes + 0.5);
    }
    found->per_iteration = nodes / (double)found->iterations;
    found->bytes = (int64_t)bytes;
    sort(lines, by_added);
    for (size_t i = 0; i < lines.count && i < MOST_FORWARD_LINES; i++)
        push(found->related, lines.items[i]);
    table_free(lines);
}

static void count_added(finding *found, analysis_context *context)
{
    const history *past = &context->past;
    each (at_site, past->additions)
        if (equals(past->graphs.items[at_site->graph].unit, AUTOGRAD_UNIT) &&
            line_of(context, at_site->site) == frame_line_key(found->location)) {
            found->added += at_site->added;
            each (op, at_site->ops)
                op_counts_add(&found->ops, op->op, op->count);
        }
}

finding describe_kept_graph(analysis_context *context, const autograd_sites *all,
                            const retained_group *group)
{
    const graph_history *graph = group->graph;
    const autograd_site *retainer = group->retainer;
    const period *growth = group->growth;
    site_view site = site_to_blame(context, all, retainer);
    finding found = finding_at(&site, KIND_GROWTH, graph->runtime, graph->unit);
    found.message = "autograd graph grows";
    found.iterations = period_iterations(growth);
    found.during = (time_range){graph->process, growth->begin_ns, growth->end_ns};
    count_added(&found, context);
    bool has_backward = false;
    each (one, group->held)
        has_backward |= (*one)->backpropagated > 0;
    advise_on_kept_graph(&found, retainer, growth, has_backward);
    weigh(&found, context, group);
    if (period_is_chain(growth) && retainer->next_user != 0 &&
        line_of(context, retainer->next_user) != frame_line_key(found.location))
        push(found.related,
             {"carries", site_location(&context->sites, retainer->next_user), UNKNOWN});
    if (growth->clock == CLOCK_BACKWARD)
        time_backward(&found, context->capture, retainer->graph);
    return found;
}
