/* Loads the builds, and sorts them into series. */
#include "report/analysis/retracing/builds.h"

#include "report/base/strings.h"
#include "report/store/causes.h"

static void read_build(build_log *log, rows *row, pool *strings)
{
    int64_t earlier = (int64_t)log->builds.count;
    push(log->builds, {
                          .position = row_integer(row, "position"),
                          .site = row_integer(row, "site"),
                          .code = row_integer(row, "code"),
                          .cache = row_integer(row, "cache"),
                          .occasion = row_integer(row, "occasion"),
                          .held = row_integer(row, "held"),
                          .is_op = equals(row_text(row, "role"), "op"),
                          .is_at_limit = row_integer(row, "is_at_limit") != 0,
                          .function = pool_copy(strings, row_text(row, "op")),
                          .change = pool_copy(strings, row_text(row, "change")),
                          .cause = pool_copy(strings, row_text(row, "cause")),
                          .moment = row_integer(row, "runs_before") + earlier,
                          .last_call = row_integer(row, "last_call") + earlier,
                          .calls = row_integer(row, "calls"),
                          .born_ns = row_integer(row, "time_ns"),
                          .build_ns = row_integer(row, "build_ns"),
                          .call_ns = row_integer(row, "call_ns"),
                      });
    log->end = log->graph->process_runs + earlier + 1;
}

static void read_limit(build_log *log, const build *last_allowed, store *capture, pool *strings)
{
    limit_hit *hit = table_get(log->limits, last_allowed->code, {last_allowed->site, NULL});
    rows row =
        store_query(capture, "limit_hit", INTEGER(log->graph->id), INTEGER(last_allowed->position));
    if (rows_next(&row))
        *hit = (limit_hit){row_integer(&row, "site"), pool_copy(strings, row_text(&row, "cause"))};
    rows_close(&row);
}

static bool is_linearization(const build_log *log, const build *one, store *capture, pool *strings)
{
    return equals(one->change, "function") &&
           equals(store_cause_code(capture, log->graph->id, one->cause, strings),
                  "new-linearization");
}

void build_history_load(build_history *all, const history *past, store *capture, pool *strings)
{
    *all = (build_history){0};
    for (rows row = store_query(capture, "builds"); rows_next(&row);) {
        int64_t id = row_integer(&row, "graph");
        const graph_history *graph = table_find(past->graphs, id);
        if (graph != NULL)
            read_build(table_get(all->logs, id, {.graph = graph}), &row, strings);
    }
    each (log, all->logs)
        each (one, log->builds) {
            uint64_t key =
                key_pair(key_pair((uintptr_t)log, (uint64_t)one->site), (uint64_t)one->code);
            build_series *sequence = table_get(all->series, key, {.log = log});
            push(sequence->builds, one);
            one->is_for_one_input = is_linearization(log, one, capture, strings);
            if (one->is_at_limit)
                read_limit(log, one, capture, strings);
        }
}

const limit_hit *limit_of(const build_series *sequence)
{
    return table_find(sequence->log->limits, sequence->builds.items[0]->code);
}

void build_history_free(build_history *all)
{
    each (log, all->logs) {
        free(log->builds.items);
        table_free(log->limits);
    }
    each (sequence, all->series)
        free(sequence->builds.items);
    table_free(all->logs);
    table_free(all->series);
}
