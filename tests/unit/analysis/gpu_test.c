/* From records of GPU work to the report's figures. */
#include "tests/unit/analysis/script.h"
#include "tests/unit/unit.h"

enum {
    LOOP_LINE = 22,
    STEP_NS = 1000 * 1000,
    WORKER = 7
};

static void work(script *job, gb_gpu_work_record piece, const char *name)
{
    play(job, GB_RECORD_GPU_WORK, &piece, sizeof piece, name, "");
}

static void kernel(script *job, uint32_t thread, uint64_t launch_ns, uint64_t begin_ns,
                   uint64_t end_ns)
{
    work(job,
         (gb_gpu_work_record){launch_ns, begin_ns, end_ns, .kind = GB_GPU_KERNEL, .thread = thread},
         "step");
}

/* Returns when it began. */
static uint64_t run_alone(script *job, node fetch)
{
    job->clock_ns += STEP_NS;
    run(job, fetch, 1);
    return job->clock_ns;
}

static int64_t busy_in_runs(const report *result)
{
    int64_t sum = 0;
    each (signature, result->profile.signatures)
        sum += signature->gpu_ns;
    return sum;
}

TEST(a_job_that_did_not_ask_has_no_gpu)
{
    script *job = script_start();
    run(job, job->train, 3);
    ck_assert(!judge(job, 0)->gpu.was_asked_for);
    script_free(job);
}

/* Against a nanosecond-by-nanosecond tally. */
TEST_TIMES(work_that_overlaps_counts_once_in_any_order, 20)
{
    enum {
        SPAN = 4000
    };
    unsigned short seed[3] = {(unsigned short)_i, 1, 2};
    bool is_busy[2 * SPAN] = {0};
    int64_t sum = 0, busy = 0;
    script *job = script_start();
    uint64_t launch_ns = run_alone(job, job->train);
    for (int i = 0; i < 40; i++) {
        uint64_t begin = (uint64_t)nrand48(seed) % SPAN, length = (uint64_t)nrand48(seed) % 200;
        kernel(job, 1, launch_ns, launch_ns + begin, launch_ns + begin + length);
        memset(is_busy + begin, true, length);
        sum += (int64_t)length;
    }
    for (size_t i = 0; i < COUNT_OF(is_busy); i++)
        busy += is_busy[i];
    const report *result = judge(job, 0);
    ck_assert_int_eq(result->gpu.busy_ns, busy);
    ck_assert_int_eq(busy_in_runs(result), busy);
    ck_assert_int_eq(result->gpu.kernels.time_ns, sum);
    ck_assert_int_eq(result->gpu.kernels.count, 40);
    script_free(job);
}

TEST(work_belongs_to_the_run_that_launched_it)
{
    script *job = script_start();
    job->thread = 2;
    run_alone(job, job->train);
    job->thread = 1;
    uint64_t begin = run_alone(job, job->train), later = begin + STEP_NS;
    kernel(job, 1, begin + 1, later, later + 1);                      /* done after the run */
    kernel(job, WORKER, begin + 2, later + 10, later + 20);           /* by a worker */
    kernel(job, 0, 0, begin + 100, begin + 200);                      /* by whom and when unknown */
    kernel(job, 2, begin + 3, later + 1000, later + 2000);            /* by a thread between runs */
    kernel(job, 1, begin + STEP_NS / 2, later + 5000, later + 15000); /* after the run */
    const report *result = judge(job, 0);
    ck_assert_int_eq(busy_in_runs(result), 111);
    ck_assert_int_eq(result->gpu.busy_ns, 11111);
    script_free(job);
}

TEST(work_is_summed_by_name_direction_op_and_line)
{
    script *job = script_start();
    node product = add(job, LOOP_LINE, "MatMul", 0, 0);
    uint64_t at = run_alone(job, product);
    for (int i = 0; i < 2; i++)
        work(job, (gb_gpu_work_record){at, at, at + 300, .graph = job->graph, .position = product},
             "_Z4gemmPfi");
    kernel(job, 1, at, at, at + 50);
    work(job, (gb_gpu_work_record){at, at, at + 7, 4096, .kind = GB_GPU_COPY}, "host to device");
    work(job, (gb_gpu_work_record){at, at, at + 9, 64, .kind = GB_GPU_MEMSET}, "memset");
    const gpu_profile *gpu = &judge(job, 0)->gpu;
    ck_assert_uint_eq(gpu->by_kernel.count, 2);
    ck_assert_str_eq(gpu->by_kernel.items[0].name, "gemm(float*, int)");
    ck_assert_int_eq(gpu->by_kernel.items[0].load.time_ns, 600);
    ck_assert_str_eq(gpu->by_direction.items[0].name, "host to device");
    ck_assert_int_eq(gpu->copies.bytes, 4096);
    ck_assert_int_eq(gpu->memsets.bytes, 64);
    ck_assert_uint_eq(gpu->by_line.count, 1);
    ck_assert_int_eq(gpu->by_line.items[0].location->line, LOOP_LINE);
    ck_assert_str_eq(gpu->by_op.items[0].name, "MatMul");
    ck_assert_int_eq(gpu->by_op.items[0].load.count, 2);
    script_free(job);
}

/* Each of 30 steps takes STEP_NS + 2, and has a kernel of 1,000 ns. One more came long before. */
static script *bloated_job(void)
{
    script *job = script_start();
    uint64_t at = run_alone(job, job->train);
    kernel(job, 1, at, at, at + 1000);
    job->clock_ns += STEP_NS;
    for (int i = 0; i < 30; i++) {
        node added = add(job, LOOP_LINE, "Add", 0, 0);
        run(job, added, 1);
        kernel(job, 1, job->clock_ns, job->clock_ns, job->clock_ns + 1000);
        job->clock_ns += STEP_NS;
    }
    return job;
}

TEST(a_finding_says_how_long_the_gpu_sat_idle)
{
    script *job = bloated_job();
    const finding *found = finding_on(judge(job, 0), LOOP_LINE);
    ck_assert_int_eq(found->gpu_watched_ns, INT64_C(29) * (STEP_NS + 2));
    ck_assert_int_eq(found->gpu_idle_ns, INT64_C(29) * (STEP_NS + 2 - 1000));
    script_free(job);
}

TEST(lost_records_are_counted_and_do_not_pass_for_idleness)
{
    script *job = bloated_job();
    PLAY(job, GB_RECORD_GPU_HEALTH, gb_gpu_health_record, "", "", 4);
    kernel(job, 1, 5, 9, 8);
    const report *result = judge(job, 0);
    ck_assert_int_eq(result->gpu.dropped_records, 5);
    ck_assert_int_eq(result->gpu.kernels.count, 31);
    ck_assert_int_eq(finding_on(result, LOOP_LINE)->gpu_idle_ns, UNKNOWN);
    ck_assert_uint_eq(result->reasons.count, 0);
    script_free(job);
}

TEST(a_gpu_that_cannot_be_watched_leaves_the_verdict_alone)
{
    script *job = script_start();
    run(job, job->train, 3);
    PLAY(job, GB_RECORD_GPU_HEALTH, gb_gpu_health_record, "it is taken", "", 0);
    const report *result = judge(job, 0);
    ck_assert_int_eq(result->verdict, VERDICT_CLEAN);
    ck_assert_str_eq(result->gpu.problem, "it is taken");
    ck_assert(!result->gpu.has_work);
    script_free(job);
}
