#include "report/render/wording/remarks.h"

#include "report/base/figures.h"
#include "report/base/strings.h"
#include "report/base/unicode.h"

enum {
    OPS_SHOWN = 4,
    LINES_SHOWN = 10,
    FORWARD_SHOWN = 3,
    PLACES_SHOWN = 3,
    NOTEWORTHY_BYTES = 1000
};

static const char *phrase_ops(phrase_context *words, const op_counts *ops)
{
    const char *list = "";
    for (size_t i = 0; i < ops->count && i < OPS_SHOWN; i++)
        list = PHRASE("%s%s%s", list, i > 0 ? ", " : "", ops->items[i].op);
    if (ops->count > OPS_SHOWN)
        list = PHRASE("%s and %zu more", list, ops->count - OPS_SHOWN);
    return ops->count > 0 ? PHRASE(" (%s)", list) : "";
}

static const char *phrase_counts(phrase_context *words, const finding *found)
{
    const char *ops = phrase_ops(words, &found->ops);
    figure times = figure_count(found->iterations);
    const char *in_all = rank_set_size(&found->ranks) > 1 ? " in all" : "";
    if (found->kind == KIND_LATE)
        return PHRASE("+%s%s%s%s", figure_amount((double)found->added, found->unit).text, in_all,
                      ops, found->iterations > 1 ? PHRASE(", in %s steps", times.text) : "");
    const char *rate =
        PHRASE("+%s per iteration%s, %s times%s",
               figure_amount(found->per_iteration, found->unit).text, ops, times.text, in_all);
    if (found->size_after == UNKNOWN)
        return rate;
    return PHRASE("%s: %s -> %s", rate, figure_count(found->size_before).text,
                  figure_amount((double)found->size_after, found->unit).text);
}

static const char *phrase_cost(phrase_context *words, const finding *found)
{
    const char *latency = "";
    if (found->last_latency_ns > found->first_latency_ns)
        latency =
            PHRASE("these runs went from %s to %s; ", figure_duration(found->first_latency_ns).text,
                   figure_duration(found->last_latency_ns).text);
    else if (found->last_latency_ns != UNKNOWN)
        latency = PHRASE("these runs take %s each; ", figure_duration(found->last_latency_ns).text);
    return PHRASE("%s%s of the job's %s in runs went to %s", latency,
                  figure_duration(found->lost_ns).text,
                  figure_duration(words->result->totals.run_ns).text,
                  found->kind == KIND_GROWTH ? "the growth" : "preparing for them");
}

/* How a line that has no count is related to the finding. */
static const struct {
    const char *role;
    const char *phrase;
} roles[] = {
    {"waits", "the loop waits for it at"},
    {"carries", "the next iteration builds on it at"},
    {"feeds", "it is also given them by"},
};

/* Lists the related lines of one role in a single remark. */
static void remark_on_places(phrase_context *words, const finding *found, const char *role,
                             const char *lead, remarks *list)
{
    const char *places = "";
    size_t count = 0;
    each (other, found->related)
        if (equals(other->role, role) && count++ < PLACES_SHOWN)
            places = PHRASE("%s%s%s", places, count > 1 ? ", " : "",
                            phrase_location(words, other->location));
    if (count > PLACES_SHOWN)
        places = PHRASE("%s and %s", places,
                        figure_amount((double)(count - PLACES_SHOWN), "more lines").text);
    if (count > 0)
        push(*list, {NULL, PHRASE("%s %s", lead, places)});
}

static void remark_on_lines(phrase_context *words, const finding *found, remarks *list)
{
    size_t shown = 0, forward = 0;
    each (other, found->related) {
        const char *where = phrase_frame(words, other->location);
        double added = (double)other->added;
        for (size_t i = 0; i < COUNT_OF(roles); i++)
            if (equals(other->role, roles[i].role))
                push(*list, {NULL, PHRASE("%s %s", roles[i].phrase, where)});
        if (equals(other->role, "forward")) {
            if (found->holder.path == NULL && forward++ < FORWARD_SHOWN)
                push(*list, {NULL, PHRASE("it holds %s from %s", figure_amount(added, "nodes").text,
                                          where)});
        } else if ((equals(other->role, "grew") || equals(other->role, "largest")) &&
                   shown++ < LINES_SHOWN) {
            push(*list, {NULL, equals(found->unit, BYTES_UNIT)
                                   ? PHRASE("%s was made at %s", figure_bytes(added).text, where)
                                   : PHRASE("%s %s %s", where,
                                            equals(other->role, "grew") ? "grew by" : "has",
                                            figure_amount(added, found->unit).text)});
        }
    }
    if (shown > LINES_SHOWN)
        push(*list,
             {NULL,
              PHRASE("and %s", figure_amount((double)(shown - LINES_SHOWN), "more lines").text)});
}

/* A capture of version 2 knows only the bytes that were saved for backward. */
static const char *phrase_kept(phrase_context *words, const finding *found)
{
    double bytes = (double)(found->kept_bytes != UNKNOWN ? found->kept_bytes : found->bytes);
    const char *nodes = PHRASE("%s", figure_amount(found->per_iteration, "autograd nodes").text);
    const char *times = PHRASE("per iteration, %s times", figure_count(found->iterations).text);
    bool has_nodes = equals(found->unit, AUTOGRAD_UNIT);
    if (has_nodes && bytes < NOTEWORTHY_BYTES)
        return found->per_iteration > 0 ? PHRASE("+%s %s", nodes, times)
                                        : "another finding counts the same graphs";
    return PHRASE("+%s%s %s: %s kept", figure_bytes(bytes / (double)found->iterations).text,
                  has_nodes ? PHRASE(" and %s", nodes) : "", times, figure_bytes(bytes).text);
}

/* Describes kept tensors. What each iteration keeps comes from many lines, so `ops` and `added` are
 * not shown. */
static void remark_on_keeping(phrase_context *words, const finding *found, remarks *list)
{
    push(*list, {NULL, phrase_kept(words, found)});
    if (found->lost_ns > 0)
        push(*list,
             {NULL, PHRASE("backward went from %s to %s; %s of the job's %s in runs went to the "
                           "growth",
                           figure_duration(found->first_latency_ns).text,
                           figure_duration(found->last_latency_ns).text,
                           figure_duration(found->lost_ns).text,
                           figure_duration(words->result->totals.run_ns).text)});
}

remarks phrase_remarks(phrase_context *words, const finding *found)
{
    remarks list = {0};
    bool is_keeping = found->kind == KIND_KEPT_TENSORS ||
                      (found->kind == KIND_GROWTH && equals(found->unit, AUTOGRAD_UNIT));
    if (is_keeping)
        remark_on_keeping(words, found, &list);
    else if (found->added > 0 && found->kind != KIND_BUDGET && !equals(found->unit, BYTES_UNIT))
        push(list, {NULL, phrase_counts(words, found)});
    if (!is_keeping && found->bytes >= NOTEWORTHY_BYTES)
        push(list, {NULL, PHRASE("%s of data is embedded in the graph",
                                 figure_bytes((double)found->bytes).text)});
    if (found->iterations_to_limit != UNKNOWN)
        push(list,
             {NULL,
              PHRASE("the graph reaches the 2 GB limit in about %s",
                     figure_amount((double)found->iterations_to_limit, "more iterations").text)});
    if (found->build_ns != UNKNOWN)
        push(list,
             {NULL,
              PHRASE("%s went to %s, beside %s in calls", figure_duration(found->build_ns).text,
                     equals(found->unit, "traces") ? "tracing" : "tracing and compiling",
                     figure_duration(found->call_ns).text)});
    else if (!is_keeping && found->added > 0 && found->lost_ns > 0 && found->iterations > 1)
        push(list, {NULL, phrase_cost(words, found)});
    if (found->gpu_idle_ns != UNKNOWN)
        push(list, {NULL, PHRASE("the GPU sat idle for %s of the loop's %s (%s)",
                                 figure_duration(found->gpu_idle_ns).text,
                                 figure_duration(found->gpu_watched_ns).text,
                                 figure_share(found->gpu_idle_ns, found->gpu_watched_ns).text)});
    if (found->cause != NULL)
        push(list, {NULL, found->cause});
    remark_on_lines(words, found, &list);
    remark_on_places(words, found, "created", "the tensors are made at", &list);
    remark_on_places(words, found, "stores", "they are also stored at", &list);
    remark_on_places(words, found, "filled", "the cache was filled by calls at", &list);
    remark_on_places(words, found, "breaks", "the graph breaks inside a library, at", &list);
    remark_on_places(words, found, "same-cause", "the same kind of cause is at work at", &list);
    if (found->is_error || found->kind != KIND_LATE)
        push(list, {"fix", found->fix});
    else if (found->iterations > 2 && !found->is_harmless)
        push(list, {"fix, if it goes on", found->fix});
    if (found->hint != NULL)
        push(list, {"hint", found->hint});
    pool_adopt(&words->memory, list.items);
    return list;
}

const char *phrase_finding(phrase_context *words, const finding *found)
{
    const char *text = pool_adopt(&words->memory, printable(phrase_title(words, found)));
    remarks list = phrase_remarks(words, found);
    each (one, list)
        text = PHRASE("%s\n%s%s", text, one->label != NULL ? PHRASE("%s: ", one->label) : "",
                      (const char *)pool_adopt(&words->memory, printable(one->text)));
    return text;
}
