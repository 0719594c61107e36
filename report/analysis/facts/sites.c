#include "report/analysis/facts/sites.h"

#include "report/base/strings.h"

static frame_origin origin_named(const char *name)
{
    return equals(name, "user")      ? ORIGIN_USER
           : equals(name, "package") ? ORIGIN_PACKAGE
                                     : ORIGIN_RUNTIME;
}

static frame read_frame(rows *row, pool *memory)
{
    return (frame){
        .origin = origin_named(row_text(row, "origin")),
        .file = pool_copy(memory, row_text(row, "file")),
        .short_file = pool_copy(memory, row_text(row, "short_file")),
        .line = row_integer(row, "line"),
        .function = pool_copy(memory, row_text(row, "function")),
        .module = pool_copy(memory, row_text(row, "module")),
        .offset = row_has(row, "offset") ? row_integer(row, "offset") : UNKNOWN,
        .source = pool_copy(memory, row_text(row, "source")),
    };
}

static const frame *read_loop(rows *row, const frame *inside, pool *memory)
{
    frame *loop = pool_adopt(memory, allocate(sizeof *loop));
    *loop = *inside;
    loop->line = row_integer(row, "loop_line");
    loop->source = pool_copy(memory, row_text(row, "loop_source"));
    return loop;
}

/* Reads a site's stack, and finds its blamed frame and its loop. The loop is sought from the blamed
 * frame outwards, in code of the same origin, since a library's loop over its callbacks is not the
 * user's loop. A comprehension is used only if there is no loop statement, since it usually builds
 * the arguments of one step. */
static site_view read_site(site_cache *sites, int64_t site)
{
    site_view view = {0};
    const frame *comprehension = NULL;
    size_t blamed = SIZE_MAX;
    for (rows row = store_query(sites->capture, "stack", INTEGER(site)); rows_next(&row);) {
        const frame *current = push(view.stack, read_frame(&row, sites->memory));
        if (row_integer(&row, "is_blamed") != 0)
            blamed = view.stack.count - 1;
        if (blamed == SIZE_MAX || current->origin != view.stack.items[blamed].origin)
            continue;
        const char *kind = row_text(&row, "loop_kind");
        const frame **loop = equals(kind, "statement") ? &view.loop : &comprehension;
        if (kind != NULL && *loop == NULL)
            *loop = read_loop(&row, current, sites->memory);
    }
    pool_adopt(sites->memory, view.stack.items);
    view.location = blamed != SIZE_MAX ? &view.stack.items[blamed] : NULL;
    view.loop = view.loop != NULL ? view.loop : comprehension;
    return view;
}

site_view site_look_up(site_cache *sites, int64_t site)
{
    return *table_get(sites->views, site, read_site(sites, site));
}

const frame *site_location(site_cache *sites, int64_t site)
{
    const frame *location = site_look_up(sites, site).location;
    return location != NULL ? location : &unknown_frame;
}

const frame *shared_loop(const site_view *own, const site_view *other)
{
    const frame *loop = other->loop;
    each (caller, own->stack)
        if (loop != NULL && caller > own->location && equals(caller->file, loop->file) &&
            equals(caller->function, loop->function) && caller->line > loop->line)
            return loop;
    return own->loop;
}

finding finding_at(const site_view *site, finding_kind kind, const char *runtime, const char *unit)
{
    return (finding){
        .kind = kind,
        .is_error = kind == KIND_GROWTH || kind == KIND_CHURN || kind == KIND_BUDGET,
        .runtime = runtime,
        .unit = unit,
        .location = site->location != NULL ? site->location : &unknown_frame,
        .loop = site->loop,
        .stack = site->stack,
        .kept_bytes = UNKNOWN,
        .bytes = UNKNOWN,
        .size_before = UNKNOWN,
        .size_after = UNKNOWN,
        .iterations_to_limit = UNKNOWN,
        .lost_ns = UNKNOWN,
        .first_latency_ns = UNKNOWN,
        .last_latency_ns = UNKNOWN,
        .build_ns = UNKNOWN,
        .call_ns = UNKNOWN,
        .gpu_watched_ns = UNKNOWN,
        .gpu_idle_ns = UNKNOWN,
    };
}
