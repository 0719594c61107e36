#include "report/analysis/autograd/finding.h"

#include <math.h>
#include <sys/param.h>

#include "report/analysis/autograd/cost.h"
#include "report/analysis/facts/thresholds.h"
#include "report/analysis/tensors/keeping.h"
#include "report/base/strings.h"

enum {
    MOST_FORWARD_LINES = 8
};

/* The autograd nodes that one line has made, under any caller. */
typedef struct line_total {
    int64_t added;
    op_counts ops;
} line_total;

typedef TABLE(line_total) line_totals;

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

/* A trainer scales the loss that the user's hook returned. The hook's line says more than the
 * one that started the trainer. */
static site_view creating_site(analysis_context *context, const autograd_sites *all,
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

/* The part of the site's nodes that is this holder's. What no holder was seen to have goes to the
 * first. */
static double node_share(const kept_graph *kept, const retained_group *group, int64_t site)
{
    double own = 0, all = 0;
    each (one, group->holders) {
        const holding *part = holding_at(*one, site);
        all += part != NULL ? (double)part->nodes : 0;
        own += part != NULL && *one == kept->owner ? (double)part->nodes : 0;
    }
    return all > 0 ? own / all
                   : group->holders.count == 0 || group->holders.items[0] == kept->owner;
}

/* How many times more nodes the holder's own sites had in the end than when it was searched. */
static double scale_since_search(const autograd_sites *all, const kept_graph *kept)
{
    const retained_group *main = kept->groups.items[0];
    double then = 0, now = 0;
    each (part, kept->owner->holdings) {
        const autograd_site *site = autograd_site_beside(all, main->retainer, part->site);
        if (site == NULL || part->tensors == 0)
            continue;
        then += (double)part->all_nodes;
        now += share_of_growth(site, main->growth).nodes;
    }
    return then > 0 && now > then ? now / then : 1;
}

static bool is_on_backward_path(const autograd_sites *all, const kept_graph *kept)
{
    const autograd_site *retainer = kept->groups.items[0]->retainer;
    if (kept->owner == NULL || !holder_is_pile(kept->owner))
        return retainer->backpropagated > 0;
    each (part, kept->owner->holdings) {
        const autograd_site *site = autograd_site_beside(all, retainer, part->site);
        if (site != NULL && part->tensors > 0 && site->backpropagated > 0)
            return true;
    }
    return false;
}

static void weigh_nodes(finding *found, analysis_context *context, const kept_graph *kept)
{
    TABLE(related_frame) lines = {0};
    double nodes = 0, bytes = 0;
    each (group, kept->groups)
        each (one, (*group)->held) {
            kept_share whole = share_of_growth(*one, (*group)->growth);
            double share = node_share(kept, *group, (*one)->site);
            const frame *location = site_location(&context->sites, (*one)->site);
            nodes += share * whole.nodes;
            bytes += share * whole.bytes;
            if (frame_line_key(location) != frame_line_key(found->location) &&
                share * whole.nodes >= 1)
                table_get(lines, frame_line_key(location), {"forward", location, 0})->added +=
                    llround(share * whole.nodes);
        }
    found->per_iteration = nodes / (double)found->iterations;
    found->bytes = llround(bytes);
    sort(lines, by_added);
    for (size_t i = 0; i < lines.count && i < MOST_FORWARD_LINES; i++)
        push(found->related, lines.items[i]);
    table_free(lines);
}

static line_totals sum_by_line(analysis_context *context)
{
    const history *past = &context->past;
    line_totals lines = {0};
    each (at_site, past->additions) {
        if (!equals(past->graphs.items[at_site->graph].unit, AUTOGRAD_UNIT))
            continue;
        line_total *total = table_get(lines, line_of(context, at_site->site), {0});
        total->added += at_site->added;
        each (op, at_site->ops)
            op_counts_add(&total->ops, op->op, op->count);
    }
    return lines;
}

static void count_added(finding *found, const line_totals *lines, const frame *creating)
{
    const line_total *total = table_find(*lines, frame_line_key(creating));
    if (total == NULL)
        return;
    found->added += total->added;
    each (op, total->ops)
        op_counts_add(&found->ops, op->op, op->count);
}

static bool makes(const finding *found, const char *op)
{
    each (made, found->ops)
        if (starts_with(made->op, op))
            return true;
    return false;
}

static keeping how_it_is_kept(const finding *found, const autograd_sites *all,
                              const kept_graph *kept)
{
    const retained_group *main = kept->groups.items[0];
    const period *growth = main->growth;
    keeping how = {.owner = kept->owner,
                   .has_graphs = true,
                   .periods = main->retainer->periods[growth->clock]};
    each (group, kept->groups) {
        each (one, (*group)->held)
            how.is_differentiated |= (*one)->backpropagated > 0;
        each (one, (*group)->holders)
            how.is_differentiated |= (*one)->is_differentiated;
    }
    how.is_on_backward_path = is_on_backward_path(all, kept);
    how.scale = kept->owner != NULL ? scale_since_search(all, kept) : 1;
    if (!period_is_chain(growth) || (kept->owner != NULL && holder_is_pile(kept->owner)))
        how.manner = KEPT_ONE_BY_ONE;
    else if (period_is_sum(growth) && (makes(found, "CopySlices") || makes(found, "CatBackward") ||
                                       makes(found, "IndexPutBackward")))
        how.manner = KEPT_BY_FILLING;
    else if (makes(found, "AddBackward") && !how.is_on_backward_path &&
             (period_is_sum(growth) || how.is_differentiated))
        how.manner = KEPT_BY_SUMMING;
    else
        how.manner = KEPT_BY_CARRYING;
    return how;
}

static bool calls_backward(analysis_context *context, int64_t graph, const frame *line)
{
    bool does = false;
    for (rows row = store_query(context->capture, "backward_sites", INTEGER(graph));
         rows_next(&row);)
        does |= line_of(context, row_integer(&row, "site")) == frame_line_key(line);
    return does;
}

/* A library that runs the training loop may gather results for itself. One that the user hands
 * tensors to, such as a metric, keeps the user's. */
static bool is_small_and_a_librarys(analysis_context *context, const finding *found,
                                    const kept_graph *kept)
{
    const autograd_site *retainer = kept->groups.items[0]->retainer;
    const period *growth = kept->groups.items[0]->growth;
    bool is_released = retainer->periods[growth->clock][PERIOD_DROPPED].times > 0 ||
                       2 * retainer->live < growth->height || context->state == JOB_RUNNING;
    if (kept->owner == NULL || !is_released || found->kept_bytes >= MUCH_MEMORY)
        return false;
    if (kept->owner->stores.count == 0)
        return kept->owner->is_library;
    return found->stack.count > 0 && found->stack.items[0].origin != ORIGIN_USER &&
           (kept->owner->is_library || calls_backward(context, retainer->graph, found->location));
}

static site_view blamed_site(const kept_graph_list *list, const retained_group *group,
                             const holder *owner)
{
    int64_t site = owner == NULL             ? 0
                   : owner->stores.count > 0 ? owner->stores.items[0].site
                   : holder_is_grad(owner)   ? owner->grad_site
                                             : 0;
    site_view blamed = site_look_up(&list->context->sites, site);
    site_view creating = creating_site(list->context, list->sites, group->retainer);
    if (blamed.location == NULL)
        return creating;
    blamed.loop = shared_loop(&blamed, &creating);
    return blamed;
}

static finding describe(const kept_graph_list *list, const kept_graph *kept,
                        const line_totals *lines, pool *memory)
{
    analysis_context *context = list->context;
    const retained_group *main = kept->groups.items[0];
    const autograd_site *retainer = main->retainer;
    const period *growth = main->growth;
    site_view site = blamed_site(list, main, kept->owner);
    finding found = finding_at(&site, KIND_GROWTH, main->graph->runtime, main->graph->unit);
    found.iterations = period_iterations(growth);
    found.during = (time_range){main->graph->process, growth->begin_ns, growth->end_ns};
    each (group, kept->groups) {
        const frame *creating = creating_site(context, list->sites, (*group)->retainer).location;
        push(found.former_locations, creating != NULL ? creating : &unknown_frame);
    }
    count_added(&found, lines, found.former_locations.items[0]);
    keeping how = how_it_is_kept(&found, list->sites, kept);
    weigh_nodes(&found, context, kept);
    describe_keeping(&found, context, list->tensors, &how, growth, memory);
    if (period_is_chain(growth) && how.manner != KEPT_ONE_BY_ONE && retainer->next_user != 0 &&
        line_of(context, retainer->next_user) != frame_line_key(found.location))
        push(found.related,
             {"carries", site_location(&context->sites, retainer->next_user), UNKNOWN});
    if (growth->clock == CLOCK_BACKWARD)
        time_backward(&found, context->capture, retainer->graph);
    if (is_small_and_a_librarys(context, &found, kept))
        excuse_as_a_librarys(&found);
    return found;
}

/* The same line and path in another process are the same fault, and only add their rank. */
static void add_with_holder(kept_graph_list *list, const retained_group *group, holder *owner)
{
    const frame *location = blamed_site(list, group, owner).location;
    uint64_t key = key_text(frame_line_key(location != NULL ? location : &unknown_frame),
                            owner != NULL ? owner->path : NULL);
    kept_graph *kept = table_get(list->kept, key, {.owner = owner});
    add_rank_of(&kept->ranks, list->context, group->graph->process);
    if (kept->groups.count == 0 || (kept->groups.items[0]->graph == group->graph &&
                                    kept->groups.items[kept->groups.count - 1] != group))
        push(kept->groups, group);
}

void kept_graphs_add(kept_graph_list *list, const retained_group *group)
{
    if (group->holders.count == 0)
        add_with_holder(list, group, NULL);
    each (owner, group->holders)
        add_with_holder(list, group, *owner);
}

void kept_graphs_report(kept_graph_list *list, report *result)
{
    findings found = {0};
    line_totals lines = sum_by_line(list->context);
    each (kept, list->kept) {
        push(found, describe(list, kept, &lines, &result->memory))->ranks = kept->ranks;
        free(kept->groups.items);
    }
    add_folded_by_line(&found, result);
    each (total, lines)
        free(total->ops.items);
    table_free(lines);
    table_free(list->kept);
}
