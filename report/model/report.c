#include "report/model/report.h"

#include "report/base/strings.h"

static const struct {
    const char *name;
    const char *meaning;
    const char *help;
} kinds[FINDING_KINDS] = {
    [KIND_GROWTH] =
        {"growth", "A line keeps adding to a graph that stays alive.",
         "Each iteration leaves more nodes, traces or compiles behind, so the job takes "
         "ever more memory or time. Keep values and not their graphs, and build once, "
         "before the loop."},
    [KIND_CHURN] =
        {"churn", "A line keeps building graphs that are barely used.",
         "Each iteration builds a graph or compiles a function, and soon drops it. Build "
         "it once, before the loop, and pass what changes as an input."},
    [KIND_BUDGET] = {"budget", "A graph, or the tensors' memory, is larger than the gate allows.",
                     "The job is over a limit that was given to graphbloat. Undo the growth or, if "
                     "it is meant, raise the limit or write the baseline again with --update."},
    [KIND_OUT_OF_MEMORY] =
        {"out-of-memory", "The job may have died for lack of memory.",
         "The note lists the lines whose tensors held the most at the peak. Mend "
         "any other finding first, or else make those tensors smaller."},
    [KIND_KEPT_TENSORS] = {"kept-tensors", "A line keeps storing tensors that have no graph.",
                           "No graph grows, but the tensors take ever more memory. If that is not "
                           "meant, keep only what you need of them, or write them to disk."},
    [KIND_MEMORY_GROWTH] = {"memory-growth", "The job's memory climbs, and no tensor explains it.",
                            "Something else grows, such as NumPy arrays or Python objects. A heap "
                            "profiler such as memray can name the line."},
    [KIND_OUTSIDE_LOOP] = {"outside-loop", "An in-graph loop waits for an op that runs only once.",
                           "An op that changes state was built outside the loop's body, so it does "
                           "not run at each iteration. Build it inside the body."},
    [KIND_SESSION_USE] = {"session-use", "A line keeps opening sessions.",
                          "Each new session prepares the graph again. Open one, and keep it."},
    [KIND_RUN_OVERHEAD] = {"run-overhead", "A small plan is run a great many times.",
                           "Starting each run costs much beside its work. Do more in one run, as "
                           "with an in-graph loop."},
    [KIND_GRAPH_BREAK] = {"graph-break", "torch.compile cannot put a line in its graph.",
                          "The function is compiled in parts, with Python between them, which is "
                          "slower. Move the line out of the compiled function, or use tensor ops."},
    [KIND_LATE] = {"late", "A line adds to a graph after its first run.",
                   "That is harmless if it happens only a few times. Build everything before the "
                   "first run, and --strict can then forbid any later addition."},
};

const char *finding_kind_name(finding_kind kind)
{
    return kinds[kind].name;
}

const char *finding_kind_meaning(finding_kind kind)
{
    return kinds[kind].meaning;
}

const char *finding_kind_help(finding_kind kind)
{
    return kinds[kind].help;
}

const char *verdict_name(verdict outcome)
{
    static const char *const names[] = {
        [VERDICT_CLEAN] = "clean",
        [VERDICT_BLOAT] = "bloat",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
    };
    return names[outcome];
}

size_t count_errors(const findings *list)
{
    size_t errors = 0;
    each (found, *list)
        errors += found->is_error;
    return errors;
}

verdict verdict_of(const report *result)
{
    if (count_errors(&result->findings) > 0)
        return VERDICT_BLOAT;
    return result->reasons.count > 0 ? VERDICT_INCONCLUSIVE : VERDICT_CLEAN;
}

void report_add_runtime(report *result, const char *runtime)
{
    each (known, result->runtimes)
        if (equals(*known, runtime))
            return;
    if (runtime != NULL)
        push(result->runtimes, pool_copy(&result->memory, runtime));
}

void op_counts_add(op_counts *ops, const char *op, int64_t count)
{
    each (known, *ops)
        if (equals(known->op, op)) {
            known->count += count;
            return;
        }
    push(*ops, {op, count});
}

void time_range_extend(time_range *during, int64_t process, int64_t time_ns)
{
    if (during->process == 0)
        *during = (time_range){process, time_ns, time_ns};
    if (during->process != process)
        return;
    during->begin_ns = time_ns < during->begin_ns ? time_ns : during->begin_ns;
    during->end_ns = time_ns > during->end_ns ? time_ns : during->end_ns;
}

void finding_free(finding *found)
{
    free(found->ops.items);
    free(found->related.items);
    free(found->former_locations.items);
    free(found->ranks.items);
}

static void findings_free(findings *list)
{
    each (found, *list)
        finding_free(found);
    free(list->items);
}

static void profile_free(profile *figures)
{
    free(figures->lines.items);
    free(figures->ops.items);
    free(figures->signatures.items);
    free(figures->processes.items);
    free(figures->samples.items);
    free(figures->over_time.live.items);
    free(figures->over_time.prepare.items);
    free(figures->over_time.execute.items);
    free(figures->over_time.gpu.items);
    free(figures->over_time.memory.items);
}

static void gpu_profile_free(gpu_profile *gpu)
{
    free(gpu->by_kernel.items);
    free(gpu->by_direction.items);
    free(gpu->by_op.items);
    free(gpu->by_line.items);
    free(gpu->samples.items);
}

void report_free(report *result)
{
    findings_free(&result->findings);
    findings_free(&result->suppressed);
    findings_free(&result->folded);
    free(result->runtimes.items);
    profile_free(&result->profile);
    training_profile_free(&result->training);
    gpu_profile_free(&result->gpu);
    each (graph, result->largest)
        free(graph->lines.items);
    free(result->largest.items);
    free(result->reasons.items);
    free(result->warnings.items);
    free(result->job.command.items);
    free(result->job.ranks.items);
    each (world, result->job.worlds)
        free(world->items);
    free(result->job.worlds.items);
    pool_free(&result->memory);
    *result = (report){0};
}
