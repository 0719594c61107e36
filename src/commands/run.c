/* graphbloat run: watches a command, and reports when it ends. Prints only to standard error. */
#include "src/commands/commands.h"

#include <getopt.h>
#include <sys/wait.h>

#include "probes/spool/phase.h"
#include "report/base/paths.h"
#include "report/base/strings.h"
#include "src/collect/process.h"
#include "src/judge.h"
#include "src/launch/child.h"
#include "src/launch/follower.h"
#include "src/output.h"
#include "src/status.h"
#include "src/terminal.h"

static const char usage[] =
    "usage: graphbloat run [-o CAPTURE] [--check] [--json FILE] [--profile-ops] [--quiet]\n"
    "                      [--] COMMAND [ARG...]\n"
    "\n"
    "Runs COMMAND unchanged, warns as soon as a line bloats a graph, and reports at the end.\n"
    "\n"
    "  -o CAPTURE   record into this file (default: graphbloat.db), keeping an earlier one as\n"
    "               CAPTURE.old; %p, %h and %r stand for process id, host and rank\n"
    "  --check      if the job succeeds, exit as 'graphbloat check' would\n"
    "  --json FILE  also write the report as JSON\n"
    "  --quiet      print no warnings and no report\n"
    "\n"
    "Exits as the job did (128 + N for signal N), or 125 for a failure of its own, 126 if COMMAND\n"
    "cannot be executed, 127 if it is not found.\n";

enum {
    POLL_MS = 100
};

typedef struct request {
    const char *capture;
    const char *json;
    bool is_gate;
    bool is_quiet;
    char **command;
} request;

static bool names_same_file(const char *first, const char *second)
{
    char first_folder[PATH_MAX], second_folder[PATH_MAX];
    return equals(basename(first), basename(second)) &&
           realpath(folder_of(first).text, first_folder) != NULL &&
           realpath(folder_of(second).text, second_folder) != NULL &&
           equals(first_folder, second_folder);
}

static bool prepare(const request *asked, const gb_ticket *ticket, claim *taken, problem *trouble)
{
    char directory[PATH_MAX];
    if (getcwd(directory, sizeof directory) == NULL)
        return fail(trouble, "cannot find the current directory: %m");
    if (asked->json != NULL && names_same_file(asked->json, ticket->capture))
        return fail(trouble, "cannot write both the capture and the JSON report to %s",
                    asked->json);
    return (asked->json == NULL || output_check(asked->json, trouble)) &&
           claim_capture(taken, ticket, asked->command, directory, getpid(), trouble) ==
               CLAIM_GRANTED;
}

/* Returns the job's wait status once the follower has stored all that it can. */
static int watch(child *job, claim *published, bool warns)
{
    gb_job_page *page = published->events.job;
    page->worker = process_mark(job->pid);
    pid_t follower = start_follower(published, warns);
    int wait_status = child_wait(job);
    gb_phase_end_job(page, wait_status);
    while (follower > 0 && !gb_phase_await(page, GB_JOB_SETTLED, POLL_MS))
        if (waitpid(follower, NULL, WNOHANG) != 0)
            break;
    spool_close(&published->events);
    return wait_status;
}

/* Returns the exit status for a job that succeeded. */
static int conclude(const request *asked, const char *capture)
{
    problem trouble;
    report result;
    if (!judge_capture(capture, &result, &trouble))
        return complain(&trouble, STATUS_RUN_FAILED);
    if (!asked->is_quiet) {
        fputc('\n', stderr);
        render_text(&result, &(render_target){stderr, wants_colour(stderr)});
        say("the capture is in %s", capture);
    }
    int status = asked->is_gate ? gate_status(result.verdict) : STATUS_PASS;
    if (asked->json != NULL && !output_write(asked->json, render_json, &result, &trouble))
        status = complain(&trouble, STATUS_RUN_FAILED);
    report_free(&result);
    return status;
}

static int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

static int run(const request *asked)
{
    static gb_ticket ticket;
    gb_ticket_issue(&ticket, asked->capture);
    problem trouble;
    claim taken;
    if (!prepare(asked, &ticket, &taken, &trouble))
        return complain(&trouble, STATUS_RUN_FAILED);
    child job;
    int failure = child_start(&job, asked->command, &ticket, &trouble);
    if (failure != 0) {
        claim_abandon(&taken);
        return complain(&trouble, failure);
    }
    signal(SIGPIPE,
           SIG_IGN); /* the job's status must get through even if no one reads our report */

    int job_status, own_status = STATUS_RUN_FAILED;
    if (claim_publish(&taken, &trouble)) {
        job_status = exit_status_of(watch(&job, &taken, !asked->is_quiet));
        own_status = conclude(asked, ticket.capture);
    } else {
        say("not recording: %s", trouble.text);
        job_status = exit_status_of(child_wait(&job));
        claim_abandon(&taken);
    }
    return job_status != 0 ? job_status : own_status;
}

int run_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"check", no_argument, NULL, 'c'},       {"json", required_argument, NULL, 'j'},
        {"profile-ops", no_argument, NULL, 'p'}, {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    request asked = {0};
    for (int code; (code = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1;) {
        switch (code) {
        case 'o':
            asked.capture = optarg;
            break;
        case 'c':
            asked.is_gate = true;
            break;
        case 'j':
            asked.json = optarg;
            break;
        case 'p':
            setenv(GB_PROFILE_VARIABLE, "1", true);
            break;
        case 'q':
            asked.is_quiet = true;
            break;
        case 'h':
            return fputs(usage, stdout) < 0;
        default:
            return complain_of_option(argv[0], code, argv, STATUS_RUN_FAILED);
        }
    }
    if (optind == argc || equals(asked.capture, "")) {
        say("run needs %s. See 'graphbloat run --help'.",
            optind == argc ? "a command to watch" : "a name after -o");
        return STATUS_RUN_FAILED;
    }
    asked.command = argv + optind;
    return run(&asked);
}
