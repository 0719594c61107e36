/* The collector, on spools that are written here byte by byte. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "probes/spool/phase.h"
#include "report/analysis/analysis.h"
#include "report/base/strings.h"
#include "src/collect/leftovers.h"
#include "src/launch/claim.h"
#include "tests/unit/unit.h"

enum {
    GRAPH = 7,
    SESSION = 8,
    SIGNATURE = 9
};

typedef struct bench {
    gb_job_config config;
    claim taken;
    gb_stream_page *page;
    char *segment;
    size_t used;
    report result;
} bench;

static void *create_file(bench *at, const char *name, size_t size)
{
    int descriptor = openat(at->taken.events.folder, name, O_RDWR | O_CREAT, 0600);
    ck_assert_int_eq(ftruncate(descriptor, (off_t)size), 0);
    close(descriptor);
    return spool_map(&at->taken.events, name, size, true);
}

static uint64_t *append(bench *at, gb_record_kind kind, const void *body, size_t size)
{
    uint64_t *header = (uint64_t *)(at->segment + at->used);
    size_t whole = sizeof *header + size + 8; /* with empty strings */
    *header = (uint64_t)kind << 32 | whole;
    memcpy(header + 1, body, size);
    at->used += whole;
    return header;
}

#define APPEND(at, kind, type, ...) append(at, kind, &(type){__VA_ARGS__}, sizeof(type))

static uint64_t *append_run(bench *at, gb_record_kind kind)
{
    return APPEND(at, kind, gb_run_record, .session = SESSION, .signature = SIGNATURE);
}

/* A job whose one process has defined a graph, a session and a signature. */
static bench *set_up(void)
{
    problem trouble;
    bench *at = allocate(sizeof *at);
    gb_job_config_create(&at->config, scratch_path("job.db").text);
    ck_assert_int_eq(
        claim_capture(&at->taken, &at->config, (char *[]){"job", NULL}, "/", getpid(), &trouble),
        CLAIM_GRANTED);
    ck_assert(claim_publish(&at->taken, &trouble));
    at->taken.events.job->joined = 1;
    at->page = create_file(at, "1-2.stream", sizeof *at->page);
    at->segment = create_file(at, "1-2.0", GB_SEGMENT_SIZE);
    at->page->segments = 1;
    at->page->magic = GB_SPOOL_MAGIC;
    APPEND(at, GB_RECORD_GRAPH, gb_graph_record, .key = GRAPH);
    APPEND(at, GB_RECORD_SESSION, gb_session_record, .key = SESSION, .graph = GRAPH);
    APPEND(at, GB_RECORD_SIGNATURE, gb_signature_record, .key = SIGNATURE, .graph = GRAPH);
    return at;
}

/* Each call is a new collector. */
static const report *collect_and_judge(bench *at, progress expected)
{
    problem trouble;
    if (expected == COLLECT_COMPLETE)
        gb_phase_end_job(at->taken.events.job, 0);
    ck_assert_int_eq(collect_spool(&at->taken.events, at->config.capture, &trouble), expected);
    store *capture = store_open(at->config.capture, &trouble);
    report_free(&at->result);
    ck_assert_msg(analyse(capture, &(analysis_options){.depth = DEPTH_RUNS}, &at->result, &trouble),
                  "%s", trouble.text);
    store_close(capture);
    return &at->result;
}

static void tear_down(bench *at)
{
    ck_assert_int_ne(access(at->taken.events.path, F_OK), 0);
    spool_close(&at->taken.events);
    report_free(&at->result);
    free(at);
}

static void expect_reason(bench *at, const char *code, int64_t runs)
{
    const report *result = collect_and_judge(at, COLLECT_COMPLETE);
    ck_assert_int_eq(result->verdict, VERDICT_INCONCLUSIVE);
    ck_assert_str_eq(result->reasons.items[0].code, code);
    ck_assert_int_eq(result->totals.runs, runs);
    tear_down(at);
}

TEST(a_dead_writers_unfinished_records_are_stepped_over)
{
    bench *at = set_up();
    append_run(at, GB_RECORD_RUN);
    append_run(at, GB_RECORD_UNCOMMITTED);
    at->used += 40; /* claimed, and never written */
    append_run(at, GB_RECORD_RUN);
    const report *result = collect_and_judge(at, COLLECT_COMPLETE);
    ck_assert_int_eq(result->totals.runs, 2);
    ck_assert_int_eq(result->verdict, VERDICT_CLEAN);
    tear_down(at);
}

TEST(a_live_writers_record_is_awaited_and_later_collectors_store_each_once)
{
    bench *at = set_up();
    int writer = openat(at->taken.events.folder, "1-2.stream", O_RDONLY);
    flock(writer, LOCK_EX);
    append_run(at, GB_RECORD_RUN);
    uint64_t *pending = append_run(at, GB_RECORD_UNCOMMITTED);
    append_run(at, GB_RECORD_RUN);
    ck_assert_int_eq(collect_and_judge(at, COLLECT_WAITING)->totals.runs, 1);
    ck_assert_int_eq(collect_and_judge(at, COLLECT_WAITING)->totals.runs, 1);
    ck_assert_str_eq(at->result.reasons.items[0].code, "unfinished");
    *pending |= (uint64_t)GB_RECORD_RUN << 32;
    ck_assert_int_eq(collect_and_judge(at, COLLECT_WAITING)->totals.runs, 3);
    close(writer);
    ck_assert_int_eq(collect_and_judge(at, COLLECT_COMPLETE)->totals.runs, 3);
    ck_assert_int_eq(at->result.verdict, VERDICT_CLEAN);
    tear_down(at);
}

TEST(a_damaged_header_loses_the_rest_of_its_segment_and_says_so)
{
    bench *at = set_up();
    append_run(at, GB_RECORD_RUN);
    *append_run(at, GB_RECORD_RUN) |= 0x7fffff00;
    expect_reason(at, "data-missing", 1);
}

TEST(a_missing_segment_is_missed)
{
    bench *at = set_up();
    append_run(at, GB_RECORD_RUN);
    at->page->segments = 2;
    expect_reason(at, "data-missing", 1);
}

TEST(a_process_with_no_stream_is_missed)
{
    bench *at = set_up();
    append_run(at, GB_RECORD_RUN);
    at->taken.events.job->joined = 2;
    expect_reason(at, "data-missing", 1);
}

TEST(dropped_events_are_counted)
{
    bench *at = set_up();
    append_run(at, GB_RECORD_RUN);
    at->page->dropped = 5;
    ck_assert_int_eq(collect_and_judge(at, COLLECT_COMPLETE)->totals.dropped_events, 5);
    ck_assert_str_eq(at->result.reasons.items[0].code, "events-dropped");
    tear_down(at);
}

TEST_TIMES(records_of_noise_never_crash_and_are_never_clean, 10)
{
    unsigned seed = (unsigned)_i;
    bench *at = set_up();
    for (int i = 0; i < 500; i++) {
        uint64_t words[8];
        for (size_t j = 0; j < COUNT_OF(words); j++)
            words[j] = (uint64_t)(rand_r(&seed) % 12);
        gb_record_kind kind = (gb_record_kind)(rand_r(&seed) % GB_RECORD_KINDS);
        append(at, kind, words, sizeof(uint64_t) * ((size_t)rand_r(&seed) % COUNT_OF(words)));
    }
    ck_assert_int_ne(collect_and_judge(at, COLLECT_COMPLETE)->verdict, VERDICT_CLEAN);
    tear_down(at);
}
