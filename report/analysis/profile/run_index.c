#include "report/analysis/profile/run_index.h"

typedef struct indexed_run {
    int64_t id;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t latest_end_ns; /* of this run and its thread's earlier ones, which it may nest in */
} indexed_run;

typedef struct thread_runs {
    int64_t process;
    ARRAY(indexed_run) runs; /* by their beginnings */
} thread_runs;

static int by_beginning(const void *left, const void *right)
{
    return ORDER(((const indexed_run *)left)->begin_ns, ((const indexed_run *)right)->begin_ns);
}

static uint64_t thread_key(int64_t process, int64_t thread)
{
    return key_pair((uint64_t)process, (uint64_t)thread);
}

void run_index_load(run_index *index, store *capture)
{
    *index = (run_index){0};
    for (rows row = store_query(capture, "run_spans"); rows_next(&row);) {
        int64_t process = row_integer(&row, "process");
        thread_runs *own = table_get(
            index->threads, thread_key(process, row_integer(&row, "thread")), {.process = process});
        push(own->runs, {.id = row_integer(&row, "id"),
                         .begin_ns = row_integer(&row, "begin_ns"),
                         .end_ns = row_integer(&row, "end_ns")});
    }
    each (own, index->threads) {
        sort(own->runs, by_beginning);
        int64_t latest_ns = INT64_MIN;
        each (run, own->runs)
            run->latest_end_ns = latest_ns = run->end_ns > latest_ns ? run->end_ns : latest_ns;
    }
}

static int64_t run_at(const thread_runs *own, int64_t time_ns)
{
    const indexed_run *runs = own->runs.items;
    size_t begun = 0, high = own->runs.count;
    while (begun < high) {
        size_t middle = begun + (high - begun) / 2;
        if (runs[middle].begin_ns <= time_ns)
            begun = middle + 1;
        else
            high = middle;
    }
    for (; begun > 0 && runs[begun - 1].latest_end_ns >= time_ns; begun--)
        if (runs[begun - 1].end_ns >= time_ns)
            return runs[begun - 1].id;
    return 0;
}

int64_t run_index_find(const run_index *index, int64_t process, int64_t thread, int64_t time_ns)
{
    const thread_runs *own = table_find(index->threads, thread_key(process, thread));
    if (own != NULL)
        return run_at(own, time_ns);
    each (other, index->threads) {
        int64_t run = other->process == process ? run_at(other, time_ns) : 0;
        if (run != 0)
            return run;
    }
    return 0;
}

void run_index_free(run_index *index)
{
    each (own, index->threads)
        free(own->runs.items);
    table_free(index->threads);
}
