/* graphbloat run: watches a command, and reports when it ends. Prints only to standard error. */
#include "src/cli/commands/commands.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/analysis/findings.h"
#include "report/base/strings.h"
#include "report/merge/merge.h"
#include "src/cli/gate_options.h"
#include "src/cli/judge.h"
#include "src/cli/output.h"
#include "src/launch/gpu.h"
#include "src/launch/multi_rank.h"
#include "src/launch/program.h"
#include "src/launch/supervisor.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static const char usage[] =
    "usage: graphbloat run [-o CAPTURE] [--check [GATE]] [--html FILE] [--json FILE]\n"
    "                      [--finalize[=RUNS]] [--profile-ops] [--gpu] [--quiet]\n"
    "                      [--] COMMAND [ARG...]\n"
    "\n"
    "Runs COMMAND unchanged, warns as soon as a line bloats a graph, and reports at the end.\n"
    "\n"
    "  -o CAPTURE         record into this file (default: graphbloat.db), keeping an earlier one\n"
    "                     as CAPTURE.old; %p, %h and %r stand for process id, host and rank\n"
    "  --check            if the job succeeds, exit as 'graphbloat check' would\n"
    "  --html FILE        also write the report as a page\n"
    "  --json FILE        also write the report as JSON\n"
    "  --finalize[=RUNS]  end the job, with status 1, at the first addition to a graph that has\n"
    "                     had RUNS runs (default: 1)\n"
    "  --profile-ops      time each op, in runtimes that can (PyTorch, miniflow)\n"
    "  --gpu              time what the job's GPUs do, and watch its CUDA Graphs\n"
    "  --quiet            print no warnings of bloat and no report\n"
    "\n" GATE_HELP "\n"
    "Exits as the job did (128 + N for signal N), or 125 for a failure of its own, 126 if COMMAND\n"
    "cannot be executed, 127 if it is not found.\n";

typedef struct request {
    const char *capture;
    const char *html;
    const char *json;
    const char *finalize;
    gate_request gate;
    bool is_gate;
    bool is_quiet;
    bool profiles_ops;
    bool wants_gpu;
    char **command;
    sighandler_t on_oversize;
} request;

static bool check_outputs(const request *asked, const char *capture, problem *trouble)
{
    const char *files[] = {asked->html, asked->json, asked->gate.baseline, asked->gate.ignore,
                           capture};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (size_t j = 0; j < i; j++)
            if (names_same_file(files[i], files[j]))
                return fail(trouble, "%s is named for two things. Give each its own file.",
                            files[j]);
    return (asked->html == NULL || output_check(asked->html, trouble)) &&
           (asked->json == NULL || output_check(asked->json, trouble));
}

/* Checks the options and the files before the job starts, so that a mistake does not show up hours
 * later. */
static bool prepare(const request *asked, gb_job_config *config, gate *rules,
                    char directory[PATH_MAX], problem *trouble)
{
    int64_t runs = 0;
    if (asked->gate.is_given && !asked->is_gate)
        return fail(trouble, "the gate's options need --check. See 'graphbloat run --help'.");
    if (asked->finalize != NULL && !(parse_count(asked->finalize, &runs) && runs > 0))
        return fail(trouble, "--finalize needs a number of runs, 1 or more, not '%s'",
                    asked->finalize);
    if (getcwd(directory, PATH_MAX) == NULL)
        return fail(trouble, "cannot find the current directory: %m");
    gb_job_config_create(config, asked->capture);
    config->final_after_runs = (uint64_t)runs;
    config->profiles_ops = asked->profiles_ops;
    return check_outputs(asked, config->capture, trouble) &&
           gate_load(rules, &asked->gate, trouble);
}

/* Decides whether the GPU can be watched, and puts the cause in `obstacle` if not. A missing probe
 * is left for child_start to report. */
static void prepare_gpu(gb_job_config *config, problem *obstacle)
{
    char probe[PATH_MAX];
    problem ignored;
    config->watches_gpu = find_probe(probe, &ignored) && gpu_can_be_watched(probe, obstacle);
}

static void warn_of_gpu(const char *cause)
{
    say("--gpu cannot watch the GPU: %s", cause);
}

/* Under --quiet, says what the report would have said about a GPU that was not fully watched. */
static void tell_of_gpu_quietly(const gpu_profile *gpu)
{
    if (gpu->problem != NULL)
        warn_of_gpu(gpu->problem);
    else if (gpu->dropped_records > 0)
        say("--gpu lost %" PRId64 " records, so its figures are too low", gpu->dropped_records);
    else if (!gpu->has_work)
        say("--gpu measured nothing: no process of this job was seen to use a GPU");
}

/* Prints the text report. If a warning has said why the GPU is not watched, the report refers to
 * it. */
static void print_report(report result, bool has_warned_of_gpu)
{
    if (has_warned_of_gpu)
        result.gpu.problem = "see the warning above";
    fputc('\n', stderr);
    render_text_after_job(&result, &(render_target){stderr, wants_colour(stderr)});
}

static void tell_outcome(const request *asked, const gb_job_config *config, const report *result)
{
    /* A pattern that matches nothing on this rank may be for another. */
    if (!is_multi_rank())
        say_warnings(result);
    if (result->job.was_stopped || !(asked->is_quiet || is_secondary_rank())) {
        print_report(*result, asked->wants_gpu && !config->watches_gpu);
        if (asked->profiles_ops && !result->profile.has_op_times)
            say("--profile-ops measured nothing: no runtime of this job reports the times of its "
                "ops");
        say("the capture is in %s%s", config->capture,
            is_multi_rank() ? "; give every rank's to 'graphbloat check' to judge the whole job"
                            : "");
    } else if (!asked->is_quiet) {
        report_in_a_line(result, config->capture);
    } else if (config->watches_gpu) {
        tell_of_gpu_quietly(&result->gpu);
    }
}

static int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

/* Judges the capture, writes the reports, and returns the exit status. A failed job's status wins,
 * unless --finalize ended the job. */
static int conclude(const request *asked, const gate *rules, const gb_job_config *config,
                    int job_status)
{
    const char *capture = config->capture;
    problem trouble;
    report result;
    if (!judge_capture(capture,
                       &(analysis_options){rules, asked->html != NULL ? DEPTH_RUNS : DEPTH_REPORT},
                       &result, &trouble))
        return complain(&trouble, job_status != 0 ? job_status : STATUS_RUN_FAILED);
    if (!is_part_of_a_job(&result))
        doubt_missing_ranks_alone(&result);
    doubt_unused_budgets(rules, &result);
    tell_outcome(asked, config, &result);
    int status =
        asked->is_gate ? gate_conclude(&asked->gate, &result, STATUS_RUN_FAILED) : STATUS_PASS;
    if (asked->html != NULL && !output_write(asked->html, render_html, &result, &trouble))
        status = complain(&trouble, STATUS_RUN_FAILED);
    if (asked->json != NULL && !output_write(asked->json, render_json, &result, &trouble))
        status = complain(&trouble, STATUS_RUN_FAILED);
    status = result.job.was_stopped ? STATUS_BLOAT : job_status != 0 ? job_status : status;
    report_free(&result);
    return status;
}

/* Warns if the probe cannot be loaded into the program. The job runs anyway, since its children may
 * still be watched. */
static bool warn_if_unwatchable(const request *asked, const claim *taken, problem *trouble)
{
    problem obstacle;
    program_view view = view_of_program(asked->command[0], &obstacle);
    if (view != VIEW_WHOLE)
        say("warning: %s", obstacle.text);
    return view != VIEW_BLIND || claim_doubt(taken, "unobserved", obstacle.text, trouble);
}

/* Starts the job with the disposition of SIGXFSZ that this command inherited. The command then
 * ignores SIGXFSZ and SIGPIPE, so that a failed write of its own cannot lose the job's status. */
static int start(child *job, const request *asked, const gb_job_config *config, problem *trouble)
{
    signal(SIGXFSZ, asked->on_oversize);
    int status = child_start(job, asked->command, config, trouble);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    return status;
}

/* Runs the job with no probe, because there is no room to record it. A full disk must not keep a
 * job from running. */
static int run_unwatched(const request *asked, problem *trouble)
{
    say("not recording: %s", trouble->text);
    child job;
    int status = start(&job, asked, NULL, trouble);
    if (status != 0)
        return complain(trouble, status);
    status = exit_status_of(child_wait(&job));
    if (status == 0 && (asked->html != NULL || asked->json != NULL))
        return STATUS_RUN_FAILED;
    return status == 0 && asked->is_gate ? STATUS_INCONCLUSIVE : status;
}

static int run(const request *asked, gate *rules)
{
    static gb_job_config config;
    char directory[PATH_MAX];
    problem trouble, gpu_obstacle = {""};
    if (!prepare(asked, &config, rules, directory, &trouble))
        return complain(&trouble, STATUS_RUN_FAILED);
    claim taken;
    claim_outcome outcome =
        claim_capture(&taken, &config, asked->command, directory, getpid(), &trouble);
    if (outcome == CLAIM_NO_ROOM)
        return run_unwatched(asked, &trouble);
    if (outcome != CLAIM_GRANTED)
        return complain(&trouble, STATUS_RUN_FAILED);
    if (asked->wants_gpu)
        prepare_gpu(&config, &gpu_obstacle);
    if (gpu_obstacle.text[0] != '\0' && !is_secondary_rank())
        warn_of_gpu(gpu_obstacle.text);
    child job;
    int status = warn_if_unwatchable(asked, &taken, &trouble)
                     ? start(&job, asked, &config, &trouble)
                     : STATUS_RUN_FAILED;
    if (status != 0) {
        claim_abandon(&taken);
        return complain(&trouble, status);
    }
    if (claim_publish(&taken, &trouble)) {
        status = exit_status_of(supervise(&job, &taken, asked->is_quiet ? NULL : rules,
                                          asked->wants_gpu ? gpu_obstacle.text : NULL));
        return conclude(asked, rules, &config, status);
    }
    say("not recording: %s", trouble.text);
    status = exit_status_of(child_wait(&job));
    claim_abandon(&taken);
    return status != 0 ? status : STATUS_RUN_FAILED;
}

static bool take_option(request *asked, int code)
{
    asked->is_gate |= code == 'c';
    asked->is_quiet |= code == 'q';
    asked->profiles_ops |= code == 'p';
    asked->wants_gpu |= code == 'g';
    if (code == 'o')
        asked->capture = optarg;
    if (code == 'H')
        asked->html = optarg;
    if (code == 'j')
        asked->json = optarg;
    if (code == 'F')
        asked->finalize = optarg != NULL ? optarg : "1";
    return gate_take_option(&asked->gate, code) || (code != '?' && code != ':');
}

int run_main(int argc, char **argv)
{
    static const struct option options[] = {
        GATE_OPTIONS,
        {"check", no_argument, NULL, 'c'},
        {"html", required_argument, NULL, 'H'},
        {"json", required_argument, NULL, 'j'},
        {"finalize", optional_argument, NULL, 'F'},
        {"profile-ops", no_argument, NULL, 'p'},
        {"gpu", no_argument, NULL, 'g'},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    request asked = {0};
    for (int code; (code = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(usage, stdout) < 0;
        if (!take_option(&asked, code))
            return complain_of_option(argv[0], code, argv, STATUS_RUN_FAILED);
    }
    if (optind == argc || equals(asked.capture, "")) {
        say("run needs %s. See 'graphbloat run --help'.",
            optind == argc ? "a command to watch" : "a name after -o");
        return STATUS_RUN_FAILED;
    }
    asked.command = argv + optind;
    pool memory = {0};
    asked.html = name_for_rank(asked.html, &memory);
    asked.json = name_for_rank(asked.json, &memory);
    gate_leave_update_to_rank_0(&asked.gate);
    asked.on_oversize = signal(SIGXFSZ, SIG_IGN);
    gate rules = default_gate;
    int status = run(&asked, &rules);
    gate_free(&rules);
    pool_free(&memory);
    return status;
}
