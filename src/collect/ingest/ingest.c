#include "src/collect/ingest/ingest.h"

#include <string.h>

#include "src/collect/ingest/event.h"

static bool on_source(const event *it)
{
    const gb_source_record *source = it->body;
    store_do(it->capture, "add_source", INTEGER(source->key), TEXT(it->texts[0]));
    return true;
}

static bool on_python_frame(const event *it)
{
    store_python_frame(&it->state->stacks, it->from, it->body, it->texts[0], it->texts[1],
                       it->texts[2]);
    return true;
}

static bool on_native_frame(const event *it)
{
    store_native_frame(&it->state->stacks, it->from, it->body, it->texts[0], it->texts[1]);
    return true;
}

static bool on_site(const event *it)
{
    const gb_site_record *site = it->body;
    if (site->depth > it->tail_size / sizeof(uint64_t))
        return false;
    store_site(&it->state->stacks, it->from->process, site, (const uint64_t *)(site + 1));
    return true;
}

static bool on_graph(const event *it)
{
    const gb_graph_record *graph = it->body;
    /* A forked child knows an inherited graph by the key that it had in the parent. */
    int64_t forker =
        graph->site == 0 ? store_do(it->capture, "find_parent", INTEGER(it->from->process)) : 0;
    int64_t parent = forker != 0 ? keys_find(&it->state->keys, forker, graph->key) : 0;
    return define(it, graph->key,
                  store_do(it->capture, "add_graph", INTEGER(it->from->process), TEXT(it->texts[0]),
                           TEXT(it->texts[1]), nonzero(row_of(it, graph->site)), nonzero(parent),
                           INTEGER(it->from->runs), since_start(it, graph->time_ns)));
}

static bool on_session(const event *it)
{
    const gb_session_record *session = it->body;
    int64_t graph = row_of(it, session->graph);
    if (graph == 0)
        return false;
    store_do(it->capture, "unmark_function", INTEGER(graph));
    return define(it, session->key,
                  store_do(it->capture, "add_session", INTEGER(graph),
                           nonzero(row_of(it, session->site)), INTEGER(it->from->runs),
                           since_start(it, session->time_ns)));
}

static bool on_change(const event *it, const char *statement)
{
    const gb_change_record *change = it->body;
    int64_t row = row_of(it, change->key);
    store_do(it->capture, statement, INTEGER(row),
             INTEGER(change->time_ns - it->state->started_ns));
    return row != 0;
}

static bool on_graph_traced(const event *it)
{
    return on_change(it, "mark_function");
}

static bool on_graph_closed(const event *it)
{
    return on_change(it, "close_graph");
}

static bool on_session_closed(const event *it)
{
    return on_change(it, "close_session");
}

static bool on_birth(const event *it)
{
    const gb_birth_record *born = it->body;
    int64_t graph = row_of(it, born->graph), site = row_of(it, born->site);
    if (graph == 0)
        return false;
    pool memory = {0};
    const char *cause =
        it->texts[1] != NULL ? ingest_cause(it, graph, it->texts + 1, &memory) : NULL;
    packer_add(&it->state->births, &(birth){{graph, site, it->texts[0], cause},
                                            {
                                                .thread = born->thread,
                                                .runs_before = it->from->runs,
                                                .time_ns = since_start(it, born->time_ns).integer,
                                                .count = born->count,
                                                .bytes = (int64_t)born->bytes,
                                                .position = (int64_t)born->position,
                                                .target = (int64_t)born->target,
                                            }});
    pool_free(&memory);
    it->from->births++;
    it->state->additions++;
    return (site != 0 || born->site == 0) && (cause != NULL || it->texts[1] == NULL);
}

static bool on_signature(const event *it)
{
    const gb_signature_record *signature = it->body;
    int64_t graph = row_of(it, signature->graph);
    return graph != 0 &&
           define(it, signature->key,
                  store_do(it->capture, "add_signature", INTEGER(graph),
                           nonzero(row_of(it, signature->site)), TEXT(it->texts[0]),
                           nonzero((int64_t)signature->newest), nonzero((int64_t)signature->nodes),
                           signature->nodes != 0 ? INTEGER(signature->bytes) : NOTHING));
}

static bool on_run(const event *it)
{
    const gb_run_record *run = it->body;
    int64_t session = row_of(it, run->session), signature = row_of(it, run->signature);
    if (session == 0 || signature == 0)
        return false;
    tally_add(&it->state->runs, &(run_row){
                                    .session = session,
                                    .signature = signature,
                                    .thread = run->thread,
                                    .number = ++it->from->runs,
                                    .begin_ns = since_start(it, run->begin_ns).integer,
                                    .prepare_ns = (int64_t)run->prepare_ns,
                                    .execute_ns = (int64_t)run->execute_ns,
                                    .gap_ns = (int64_t)run->gap_ns,
                                    .graph_size = (int64_t)run->graph_size,
                                    .follows_birth = run->follows_birth != 0,
                                });
    since_start(it, run->begin_ns + run->prepare_ns + run->execute_ns);
    return true;
}

static bool on_loop_wait(const event *it)
{
    const gb_loop_wait_record *wait = it->body;
    int64_t graph = row_of(it, wait->graph);
    if (graph != 0)
        store_do(it->capture, "add_loop_wait", INTEGER(graph), INTEGER(wait->position),
                 nonzero(row_of(it, wait->site)), TEXT(it->texts[0]));
    return graph != 0;
}

static bool on_op_time(const event *it)
{
    const gb_op_time_record *timed = it->body;
    int64_t graph = row_of(it, timed->graph);
    if (graph != 0)
        store_do(it->capture, "add_op_time", INTEGER(graph), INTEGER(timed->position),
                 INTEGER(timed->calls), INTEGER(timed->time_ns));
    return graph != 0;
}

static bool on_stop(const event *it)
{
    const gb_stop_record *stop = it->body;
    store_do(it->capture, "stop_job", INTEGER(row_of(it, stop->site)));
    return true;
}

static bool on_doubt(const event *it)
{
    store_do(it->capture, "add_doubt", TEXT(it->texts[0]), TEXT(it->texts[1]));
    return true;
}

static bool on_use(const event *it)
{
    store_do(it->capture, "add_use", INTEGER(it->from->process), TEXT(it->texts[0]));
    return true;
}

static const struct layout {
    bool (*handle)(const event *it);
    size_t body_size;
    int text_count;
    bool defines_key; /* which is then the body's first field */
} layouts[GB_RECORD_KINDS] = {
    [GB_RECORD_SOURCE] = {on_source, sizeof(gb_source_record), 1, false},
    [GB_RECORD_PYTHON_FRAME] = {on_python_frame, sizeof(gb_python_frame_record), 2, false},
    [GB_RECORD_CELL_FRAME] = {on_python_frame, sizeof(gb_python_frame_record), 3, false},
    [GB_RECORD_NATIVE_FRAME] = {on_native_frame, sizeof(gb_native_frame_record), 2, false},
    [GB_RECORD_SITE] = {on_site, sizeof(gb_site_record), 0, true},
    [GB_RECORD_GRAPH] = {on_graph, sizeof(gb_graph_record), 2, true},
    [GB_RECORD_GRAPH_TRACED] = {on_graph_traced, sizeof(gb_change_record), 0, false},
    [GB_RECORD_GRAPH_CLOSED] = {on_graph_closed, sizeof(gb_change_record), 0, false},
    [GB_RECORD_SESSION] = {on_session, sizeof(gb_session_record), 0, true},
    [GB_RECORD_SESSION_CLOSED] = {on_session_closed, sizeof(gb_change_record), 0, false},
    [GB_RECORD_BIRTH] = {on_birth, sizeof(gb_birth_record), 1, false},
    [GB_RECORD_BIRTH_WITH_CAUSE] = {on_birth, sizeof(gb_birth_record), 6, false},
    [GB_RECORD_SIGNATURE] = {on_signature, sizeof(gb_signature_record), 1, true},
    [GB_RECORD_RUN] = {on_run, sizeof(gb_run_record), 0, false},
    [GB_RECORD_LOOP_WAIT] = {on_loop_wait, sizeof(gb_loop_wait_record), 1, false},
    [GB_RECORD_OP_TIME] = {on_op_time, sizeof(gb_op_time_record), 0, false},
    [GB_RECORD_STOP] = {on_stop, sizeof(gb_stop_record), 0, false},
    [GB_RECORD_INCONCLUSIVE] = {on_doubt, sizeof(gb_inconclusive_record), 2, false},
    [GB_RECORD_USE] = {on_use, sizeof(gb_use_record), 1, false},
    [GB_RECORD_BUILD] = {on_build, sizeof(gb_build_record), 0, false},
    [GB_RECORD_FATE] = {on_fate, sizeof(gb_fate_record), 0, false},
    [GB_RECORD_FALLBACK] = {on_fallback, sizeof(gb_fallback_record), 5, false},
    [GB_RECORD_STEPS] = {on_steps, sizeof(gb_steps_record), 0, false},
    [GB_RECORD_STEP_SPAN] = {on_step_span, sizeof(gb_step_span_record), 0, false},
    [GB_RECORD_MODULE] = {on_module, sizeof(gb_module_record), 3, true},
    [GB_RECORD_MODULE_BYTES] = {on_module_bytes, sizeof(gb_module_bytes_record), 0, false},
    [GB_RECORD_COST] = {on_cost, sizeof(gb_cost_record), 0, false},
    [GB_RECORD_OP_COST] = {on_op_cost, sizeof(gb_op_cost_record), 2, false},
    [GB_RECORD_NODE_SCOPE] = {on_node_scope, sizeof(gb_node_scope_record), 1, false},
    [GB_RECORD_GRADIENT] = {on_gradient, sizeof(gb_gradient_record), 0, false},
    [GB_RECORD_SITE_STATS] = {on_site_stats, sizeof(gb_site_stats_record), 0, false},
    [GB_RECORD_OP_COUNT] = {on_op_count, sizeof(gb_op_count_record), 1, false},
    [GB_RECORD_PERIOD] = {on_period, sizeof(gb_period_record), 0, false},
    [GB_RECORD_TENSOR_BYTES] = {on_tensor_bytes, sizeof(gb_tensor_bytes_record), 1, false},
    [GB_RECORD_SITE_BYTES] = {on_site_bytes, sizeof(gb_site_bytes_record), 0, false},
    [GB_RECORD_BYTE_PERIOD] = {on_byte_period, sizeof(gb_period_record), 0, false},
    [GB_RECORD_FAILED_ALLOCATION] = {on_failed_allocation, sizeof(gb_failed_allocation_record), 0,
                                     false},
    [GB_RECORD_HOLDER] = {on_holder, sizeof(gb_holder_record), 3, false},
    [GB_RECORD_HOLDING] = {on_holding, sizeof(gb_holding_record), 0, false},
    [GB_RECORD_STORE] = {on_store, sizeof(gb_store_record), 1, false},
    [GB_RECORD_GPU_WORK] = {on_gpu_work, sizeof(gb_gpu_work_record), 1, false},
    [GB_RECORD_GPU_HEALTH] = {on_gpu_health, sizeof(gb_gpu_health_record), 1, false},
};

bool ingest(ingester *state, recorded_process *from, const record *next)
{
    const struct layout *layout = &layouts[next->kind];
    if (layout->handle == NULL || next->size < layout->body_size)
        return false;
    event it = {state, state->capture, from, next->body, next->size - layout->body_size, {0}};
    const char *text = (const char *)next->body + layout->body_size, *end = text + it.tail_size;
    for (int i = 0; i < layout->text_count; i++) {
        const char *terminator = memchr(text, '\0', (size_t)(end - text));
        if (terminator == NULL)
            return false;
        it.texts[i] = text;
        text = terminator + 1;
    }
    bool is_repeat = layout->defines_key && row_of(&it, *(const uint64_t *)next->body) != 0;
    return is_repeat || layout->handle(&it);
}

void ingester_init(ingester *state, store *capture, uint64_t started_ns, const char *job_directory)
{
    *state = (ingester){
        .capture = capture,
        .started_ns = started_ns,
        .stacks = {.capture = capture, .keys = &state->keys, .job_directory = job_directory},
    };
    keys_init(&state->keys, capture);
    packer_init(&state->births, capture);
    tally_init(&state->runs, capture);
}

void ingester_save(ingester *state)
{
    packer_save(&state->births);
    tally_save(&state->runs);
}

void ingester_save_process(ingester *state, const recorded_process *from, uint64_t dropped_events)
{
    store_do(state->capture, "update_process", INTEGER(from->process), INTEGER(from->runs),
             INTEGER(from->births), INTEGER(dropped_events), INTEGER(from->last_event_ns));
}

void ingester_free(ingester *state)
{
    stack_writer_free(&state->stacks);
    map_free(&state->keys.rows);
    packer_free(&state->births);
    tally_free(&state->runs);
}
