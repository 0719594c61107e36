#include "src/collect/ingest/tally.h"

#include <string.h>
#include <sys/param.h>

#include "report/store/latency.h"

enum {
    RUN_COLUMNS = 11,
    MOST_SUMS = 1 << 15, /* of each kind in memory; then they are stored and forgotten */

    /* A block of runs lasts at least a thousandth of the job's time so far, which is under a third
     * of a chart's point. */
    BLOCKS_PER_AGE = 1000,

    /* A block also holds at least a hundredth of its signature's runs, up to a hundred. So a rare
     * signature is seen run by run, and a thousand busy ones do not make a block of every run. */
    RUNS_PER_BLOCK = 100,
};

typedef struct run_sum {
    int64_t runs;
    uint64_t prepare_ns; /* unsigned, since a damaged spool may make them overflow */
    uint64_t execute_ns;
    int64_t fastest_ns;
} run_sum;

typedef struct block {
    int64_t row; /* 0 until it is first stored */
    bool has_changed;
    int64_t begin_ns;
    int64_t end_ns;
    run_sum sum;
    run_row slowest;
} block;

/* One signature's runs. */
typedef struct signature_tally {
    int64_t runs;
    run_sum unsaved;
    int64_t first_unsaved;
    int64_t gap_ns;
    run_row latest;
    enum {
        LATEST_KEPT,       /* it is a row that stays */
        LATEST_HELD,       /* it is not stored yet */
        LATEST_PROVISIONAL /* it is a row until a later run comes */
    } latest_is;
    block open;
} signature_tally;

typedef struct session_sum {
    int64_t session;
    uint64_t prepare_ns;
} session_sum;

typedef struct latency_count {
    int64_t signature;
    int64_t latency_ns;
    int64_t runs;
} latency_count;

static int64_t latency_of(const run_row *run)
{
    return (int64_t)((uint64_t)run->prepare_ns + (uint64_t)run->execute_ns);
}

static void add_to_sum(run_sum *sum, const run_row *run)
{
    sum->fastest_ns = sum->runs++ == 0 ? run->execute_ns : MIN(sum->fastest_ns, run->execute_ns);
    sum->prepare_ns += (uint64_t)run->prepare_ns;
    sum->execute_ns += (uint64_t)run->execute_ns;
}

static void store_waiting(tally *runs)
{
    store_add_rows(runs->capture, "add_run", runs->waiting.items,
                   runs->waiting.count / RUN_COLUMNS);
    runs->waiting.count = 0;
}

static void keep(tally *runs, const run_row *run)
{
    const value row[RUN_COLUMNS] = {
        INTEGER(run->id),         INTEGER(run->session),       INTEGER(run->signature),
        INTEGER(run->thread),     INTEGER(run->number),        INTEGER(run->begin_ns),
        INTEGER(run->prepare_ns), INTEGER(run->execute_ns),    nonzero(run->gap_ns),
        INTEGER(run->graph_size), INTEGER(run->follows_birth),
    };
    memcpy(runs->waiting.items + runs->waiting.count, row, sizeof row);
    runs->waiting.count += RUN_COLUMNS;
    if (runs->waiting.count == (size_t)ROWS_AT_ONCE * RUN_COLUMNS)
        store_waiting(runs);
}

static void save_block(tally *runs, block *open)
{
    const run_row *slowest = &open->slowest;
    if (open->has_changed)
        open->row =
            store_do(runs->capture, "save_block", nonzero(open->row), INTEGER(slowest->signature),
                     INTEGER(open->begin_ns), INTEGER(open->end_ns), INTEGER(open->sum.runs),
                     INTEGER(open->sum.prepare_ns), INTEGER(open->sum.execute_ns),
                     INTEGER(open->sum.fastest_ns), INTEGER(slowest->thread),
                     INTEGER(slowest->begin_ns), INTEGER(slowest->prepare_ns),
                     INTEGER(slowest->execute_ns), INTEGER(slowest->graph_size));
    open->has_changed = false;
}

static bool is_full(const tally *runs, const signature_tally *own, int64_t now_ns)
{
    uint64_t length_ns = (uint64_t)now_ns - (uint64_t)own->open.begin_ns;
    uint64_t age_ns = (uint64_t)now_ns - (uint64_t)runs->first_begin_ns;
    return (int64_t)length_ns > (int64_t)age_ns / BLOCKS_PER_AGE &&
           own->open.sum.runs >= MIN(own->runs / RUNS_PER_BLOCK, RUNS_PER_BLOCK);
}

static void add_to_block(tally *runs, signature_tally *own, const run_row *run)
{
    block *open = &own->open;
    int64_t latency_ns = latency_of(run);
    int64_t end_ns = (int64_t)((uint64_t)run->begin_ns + (uint64_t)latency_ns);
    if (open->sum.runs == 0 || is_full(runs, own, run->begin_ns)) {
        save_block(runs, open);
        *open = (block){.begin_ns = run->begin_ns, .end_ns = end_ns, .slowest = *run};
    }
    open->has_changed = true;
    open->begin_ns = MIN(open->begin_ns, run->begin_ns);
    open->end_ns = MAX(open->end_ns, end_ns);
    add_to_sum(&open->sum, run);
    if (latency_ns > latency_of(&open->slowest))
        open->slowest = *run;

    int64_t rounded_ns = latency_rounded(latency_ns);
    table_get(runs->latencies, key_pair((uint64_t)run->signature, (uint64_t)rounded_ns),
              {run->signature, rounded_ns, 0})
        ->runs++;
}

static void save_signature(tally *runs, signature_tally *own)
{
    const run_sum *sum = &own->unsaved;
    if (sum->runs == 0)
        return;
    if (own->latest_is == LATEST_HELD) {
        keep(runs, &own->latest);
        own->latest_is = LATEST_PROVISIONAL;
    }
    save_block(runs, &own->open);
    store_do(runs->capture, "add_to_signature", INTEGER(own->latest.signature),
             INTEGER(own->first_unsaved), INTEGER(own->latest.id), INTEGER(sum->runs),
             INTEGER(sum->prepare_ns), INTEGER(sum->execute_ns), INTEGER(sum->fastest_ns),
             nonzero(own->gap_ns));
    own->unsaved = (run_sum){0};
}

void tally_save(tally *runs)
{
    each (own, runs->signatures)
        save_signature(runs, own);
    store_waiting(runs);
    each (sum, runs->sessions)
        store_do(runs->capture, "add_to_session", INTEGER(sum->session), INTEGER(sum->prepare_ns));
    each (count, runs->latencies)
        store_do(runs->capture, "add_latencies", INTEGER(count->signature),
                 INTEGER(count->latency_ns), INTEGER(count->runs));
    table_clear(runs->sessions);
    table_clear(runs->latencies);
    if (runs->signatures.count >= MOST_SUMS)
        table_clear(runs->signatures);
}

void tally_add(tally *runs, run_row *run)
{
    if (MAX(runs->signatures.count, MAX(runs->sessions.count, runs->latencies.count)) >= MOST_SUMS)
        tally_save(runs);
    run->id = ++runs->last_id;
    if (run->id == 1)
        runs->first_begin_ns = run->begin_ns;
    signature_tally *own =
        table_get(runs->signatures, run->signature,
                  {.runs = store_do(runs->capture, "runs_of_signature", INTEGER(run->signature))});
    if (own->latest_is == LATEST_PROVISIONAL)
        store_do(runs->capture, "remove_run", INTEGER(own->latest.id));
    if (own->latest_is != LATEST_KEPT)
        add_to_block(runs, own, &own->latest);

    bool is_kept = run->id <= runs->kept_whole || run->follows_birth || own->runs == 0;
    if (is_kept)
        keep(runs, run);
    own->latest = *run;
    own->latest_is = is_kept ? LATEST_KEPT : LATEST_HELD;
    own->runs++;
    if (own->unsaved.runs == 0)
        own->first_unsaved = run->id;
    add_to_sum(&own->unsaved, run);
    if (run->gap_ns != 0 && (own->gap_ns == 0 || run->gap_ns < own->gap_ns))
        own->gap_ns = run->gap_ns;
    if (run->prepare_ns > 0)
        table_get(runs->sessions, run->session, {run->session, 0})->prepare_ns +=
            (uint64_t)run->prepare_ns;
}

void tally_init(tally *runs, store *capture)
{
    *runs = (tally){.capture = capture, .kept_whole = RUNS_KEPT_WHOLE};
    runs->waiting.items = allocate(sizeof(value[ROWS_AT_ONCE][RUN_COLUMNS]));
    for (rows row = store_query(capture, "runs_so_far"); rows_next(&row);) {
        runs->last_id = row_integer(&row, "last_id");
        runs->first_begin_ns = row_integer(&row, "first_begin_ns");
        if (row_integer(&row, "watches_gpu"))
            tally_keep_all(runs);
    }
}

void tally_free(tally *runs)
{
    free(runs->waiting.items);
    table_free(runs->signatures);
    table_free(runs->sessions);
    table_free(runs->latencies);
}
