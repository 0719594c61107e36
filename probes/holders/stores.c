#include "probes/holders/stores.h"

#include <stdatomic.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/cpython/objects.h"
#include "probes/holders/tracer.h"
#include "probes/recorder/log.h"
#include "probes/stacks/python.h"

enum {
    MOST_WATCHES = 48,
    MOST_STORES = 64,
    MOST_EVENTS = 1000 * 1000,
    EVENTS_PER_IMPORT_CHECK = 8192,
    MOST_STARTS = 32,
    MOST_VAIN_CHANGES = 1000,

    /* Once a holder has seen a store again so often, its other callers have had their turn. */
    ENOUGH_REPEATS = 3,
};

typedef struct watch {
    store_request request;
    edge place; /* which holds references, and has no owner once the watch is over */
    uint64_t state;
    int vain_changes;
} watch;

typedef struct store {
    gb_store_record record;
    const py_object *code; /* only compared */
    int line;
    int idle_runs; /* of its line, in which that stored no tensor that we follow */
} store;

static watch watches[MOST_WATCHES];
static GB_HOT_DATA _Atomic size_t watch_count;
static store stores[MOST_STORES];
static size_t store_count, events, starts;
static size_t import_frames; /* when tracing began */
static bool has_line_stored;

static void end_watch(watch *one)
{
    edge place = one->place;
    one->place = (edge){0};
    py.Py_DecRef(place.key);
    py.Py_DecRef(place.owner);
}

void stores_watch(const store_request *request, edge place)
{
    if (watch_count == MOST_WATCHES || starts == MOST_STARTS)
        return;
    py.Py_IncRef(place.owner);
    py.Py_IncRef(place.key);
    watches[watch_count++] =
        (watch){*request, place, container_state(edge_value(&place), request), 0};
}

static const py_object *code_of(py_object *frame)
{
    py_object *code = py_frame_code(frame);
    py.Py_DecRef(code);
    return code;
}

static store *store_at(uint64_t holder, const trace_event *event)
{
    gb_site site = gb_python_site_at(event->frame, event->line);
    for (store *one = stores; one < stores + store_count; one++)
        if (one->record.holder == holder && one->record.site == site)
            return one;
    if (site == GB_SITE_UNKNOWN || store_count == MOST_STORES)
        return NULL;
    stores[store_count] =
        (store){{.holder = holder, .site = site}, code_of(event->frame), event->line, 0};
    return &stores[store_count++];
}

/* A thread that we do not trace may have come and gone while this one waited for it. */
static bool is_waiting(py_object *frame)
{
    const char *name = strrchr(py_frame_file(frame), '/');
    return name != NULL && strcmp(name, "/threading.py") == 0;
}

static void record_store(const watch *one, const new_item *item, const trace_event *event)
{
    store *found = !is_waiting(event->frame) ? store_at(one->request.holder, event) : NULL;
    if (found == NULL)
        return;
    gb_store_record *record = &found->record;
    record->count++;
    record->is_before_backward = !item->is_backpropagated;
    record->is_only_reference = item->is_only_reference;
    record->also_stores_others = found->idle_runs > 0;
    GB_LOG(GB_RECORD_STORE, GB_BODY(*record), gb_text(item->form));
    *one->request.is_found = has_line_stored = true;
    for (watch *other = watches; other < watches + watch_count; other++)
        if (record->count > ENOUGH_REPEATS && other->request.holder == record->holder)
            end_watch(other);
}

static void check(watch *one, const trace_event *event)
{
    py_object *value = edge_value(&one->place);
    uint64_t state = container_state(value, &one->request);
    if (state == one->state)
        return;
    PY_SCOPE(scope);
    new_item item;
    py_scope_open(&scope);
    bool is_store = value != NULL && scope.is_open && find_new_item(value, &one->request, &item);
    one->state = container_state(value, &one->request);
    if (is_store && event->frame != NULL)
        record_store(one, &item, event);
    else if (++one->vain_changes == MOST_VAIN_CHANGES)
        end_watch(one);
}

static void count_idle_run(const trace_event *event)
{
    for (store *one = stores; !has_line_stored && one < stores + store_count; one++)
        one->idle_runs += one->line == event->line && one->code == code_of(event->frame);
    has_line_stored = false;
}

/* A watch must not keep alive what the program has let go of. */
static bool is_abandoned(const edge *place, const trace_event *event)
{
    if (place->kind == EDGE_VARIABLE)
        return place->owner == event->finished;
    uint32_t ours = 0;
    for (const watch *one = watches; one < watches + watch_count; one++)
        ours += one->place.owner == place->owner;
    return py_reference_count(place->owner) == ours;
}

static bool is_end_of_program(const trace_event *event)
{
    PY_SCOPE(scope);
    return event->is_outermost && py_scope_open(&scope) &&
           strcmp(py_frame_function(event->finished), "<module>") == 0;
}

static size_t count_import_frames(void)
{
    PY_SCOPE(scope);
    return py_scope_open(&scope) ? py_count_import_frames() : 0;
}

/* A library may import a large one on first use, as backward() does SymPy. Tracing that would be
 * slow and in vain, and a later search starts again. */
static bool has_gone_on_too_long(void)
{
    return ++events == MOST_EVENTS ||
           (events % EVENTS_PER_IMPORT_CHECK == 0 && count_import_frames() > import_frames);
}

static void on_event(const trace_event *event)
{
    GB_KEEP_ERRNO;
    size_t open = 0;
    for (watch *one = watches; one < watches + watch_count; one++) {
        if (one->place.owner != NULL)
            check(one, event);
        if (one->place.owner != NULL && is_abandoned(&one->place, event))
            end_watch(one);
        open += one->place.owner != NULL;
    }
    if (event->is_line_done && event->frame != NULL)
        count_idle_run(event);
    if (open == 0 || has_gone_on_too_long() || is_end_of_program(event))
        stores_stop();
}

void stores_start(void)
{
    if (watch_count == 0)
        return;
    starts++;
    import_frames = count_import_frames();
    if (!tracer_start(on_event))
        stores_stop();
}

void stores_stop(void)
{
    tracer_stop();
    while (watch_count > 0)
        end_watch(&watches[--watch_count]);
    store_count = events = 0;
}

bool stores_are_watched(void)
{
    return watch_count > 0;
}
