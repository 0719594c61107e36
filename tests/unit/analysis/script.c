#include "tests/unit/analysis/script.h"

#include <unistd.h>

#include "report/analysis/analysis.h"
#include "tests/unit/unit.h"

void play(script *job, gb_record_kind kind, const void *body, size_t size, const char *first,
          const char *second)
{
    uint64_t buffer[64] = {0};
    char *end = mempcpy(buffer, body, size);
    end = stpcpy(stpcpy(end, first) + 1, second) + 1;
    if (!ingest(&job->rows, &job->writer, &(record){kind, buffer, (size_t)(end - (char *)buffer)}))
        ck_abort_msg("record of kind %d was refused", kind);
}

static uint64_t frame_at(script *job, uint32_t line)
{
    uint64_t key = key_pair(GB_RECORD_PYTHON_FRAME, line);
    PLAY(job, GB_RECORD_PYTHON_FRAME, gb_python_frame_record, "train.py", "main", key, 0, line);
    return key;
}

uint64_t site_at(script *job, int line)
{
    uint64_t key = key_pair(key_pair(GB_RECORD_SITE, (uint64_t)line), job->caller);
    if (keys_find(&job->rows.keys, job->writer.process, key) == 0) {
        uint64_t site[] = {key, job->caller != 0 ? 2 : 1, frame_at(job, (uint32_t)line),
                           frame_at(job, job->caller)};
        play(job, GB_RECORD_SITE, site, sizeof site, "", "");
    }
    return key;
}

script *script_start(void)
{
    problem trouble;
    script *job = allocate(sizeof *job);
    unlink(scratch_path("script.db").text);
    job->capture = store_create(scratch_path("script.db").text, &trouble);
    ck_assert_msg(job->capture != NULL, "%s", trouble.text);
    store_begin_writing(job->capture);
    store_do(job->capture, "add_job", INTEGER(1), TEXT("test"), TEXT("[\"train\"]"), TEXT("/"));
    job->writer.process =
        store_do(job->capture, "add_process", INTEGER(2), INTEGER(1), TEXT("train"));
    job->thread = 1;
    job->execute_ns = EXECUTE_NS;
    job->asked.depth = DEPTH_REPORT;
    ingester_init(&job->rows, job->capture, 0, "/nowhere");
    new_graph(job, MODEL_LINE);
    new_session(job, MODEL_LINE);
    return job;
}

void new_graph(script *job, int line)
{
    job->graph = ++job->keys;
    job->size = 0;
    PLAY(job, GB_RECORD_GRAPH, gb_graph_record, "tensorflow", "nodes", job->graph,
         site_at(job, line), ++job->clock_ns);
    job->train = add(job, MODEL_LINE, "Model", 0, 0);
}

void new_session(script *job, int line)
{
    job->session = ++job->keys;
    PLAY(job, GB_RECORD_SESSION, gb_session_record, "", "", job->session, job->graph,
         site_at(job, line), ++job->clock_ns);
}

void close_session(script *job)
{
    PLAY(job, GB_RECORD_SESSION_CLOSED, gb_change_record, "", "", job->session, ++job->clock_ns);
}

void close_graph(script *job)
{
    PLAY(job, GB_RECORD_GRAPH_CLOSED, gb_change_record, "", "", job->graph, ++job->clock_ns);
}

node add(script *job, int line, const char *op, node target, uint64_t bytes)
{
    job->size++;
    PLAY(job, GB_RECORD_BIRTH, gb_birth_record, op, "", job->graph, site_at(job, line),
         ++job->clock_ns, job->size, target, bytes, 1, job->thread);
    map_put(&job->has_added, job->thread, 2);
    return job->size;
}

void run(script *job, node fetch, int times)
{
    uint64_t key = key_pair(key_pair(GB_RECORD_SIGNATURE, job->graph), fetch);
    bool is_new = keys_find(&job->rows.keys, job->writer.process, key) == 0;
    if (is_new)
        PLAY(job, GB_RECORD_SIGNATURE, gb_signature_record, "fetch", "", key, job->graph,
             site_at(job, RUN_LINE), fetch, job->plan_nodes, job->plan_bytes);
    for (int i = 0; i < times; i++) {
        PLAY(job, GB_RECORD_RUN, gb_run_record, "", "", job->session, key, ++job->clock_ns,
             is_new && i == 0 ? PREPARE_NS : 0, (uint64_t)job->execute_ns, GAP_NS, job->size,
             job->thread, map_get(&job->has_added, job->thread) == 2);
        map_put(&job->has_added, job->thread, 1);
    }
}

const report *judge(script *job, int64_t exit_status)
{
    problem trouble;
    ingester_save(&job->rows);
    ingester_save_process(&job->rows, &job->writer, 0);
    if (exit_status != UNKNOWN) {
        store_do(job->capture, "end_job", INTEGER(job->clock_ns), INTEGER(exit_status), NOTHING);
        store_seal(job->capture);
    }
    ck_assert_msg(store_commit(job->capture, &trouble), "%s", trouble.text);
    ck_assert_msg(analyse(job->capture, &job->asked, &job->result, &trouble), "%s", trouble.text);
    return &job->result;
}

const finding *finding_on(const report *result, int line)
{
    each (found, result->findings)
        if (found->location->line == line)
            return found;
    each (found, result->folded)
        if (found->location->line == line)
            return found;
    return NULL;
}

void script_free(script *job)
{
    report_free(&job->result);
    ingester_free(&job->rows);
    store_close(job->capture);
    map_free(&job->has_added);
    unlink(scratch_path("script.db").text);
    free(job);
}
