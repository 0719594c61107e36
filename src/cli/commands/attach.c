/* graphbloat attach: watches a Python job that is already running, and reports on that time. */
#include "src/cli/commands/commands.h"

#include <limits.h>
#include <sys/wait.h>

#include "report/base/strings.h"
#include "src/attach/channel.h"
#include "src/attach/inject.h"
#include "src/cli/gate_options.h"
#include "src/cli/judge.h"
#include "src/cli/output.h"
#include "src/launch/block.h"
#include "src/launch/child.h"
#include "src/launch/collector_process.h"
#include "src/process/process.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static const char usage[] =
    "usage: graphbloat attach [--seconds N] [-o CAPTURE] PID\n"
    "\n"
    "Watches the running Python process PID until it ends or you press Ctrl-C, and then reports.\n"
    "The process goes on. It needs gdb, unless the process runs Python 3.14 or later.\n"
    "\n"
    "  --seconds N  stop after N seconds\n"
    "  -o CAPTURE   where to record (default: graphbloat.db)\n"
    "\n"
    "Exits 0 whatever it finds, or 2 if it cannot attach.\n";

typedef struct request {
    int pid;
    const char *capture;
    int64_t milliseconds;
} request;

static int report_on(const char *capture)
{
    problem trouble;
    report result;
    if (!judge_capture(capture, &(analysis_options){.depth = DEPTH_REPORT}, &result, &trouble))
        return complain(&trouble, STATUS_BAD_INPUT);
    bool ok = output_write(NULL, render_text, &result, &trouble);
    report_free(&result);
    say("the capture is in %s", capture);
    return ok ? STATUS_PASS : complain(&trouble, STATUS_BAD_INPUT);
}

/* Nothing is published until the job has answered, so a failure costs no earlier capture. */
static int attach(const request *asked)
{
    static gb_job_config config;
    char probe[PATH_MAX];
    problem trouble;
    claim taken;
    if (!check_attachable(asked->pid, &trouble) || !find_probe(probe, &trouble) ||
        !claim_block(&taken, &config, asked->pid, asked->capture, &trouble))
        return complain(&trouble, STATUS_BAD_INPUT);
    taken.events.job->sources_read_at_ns = process_started_at_ns(asked->pid);
    int channel = channel_open(asked->pid, probe, config.capture, &trouble);
    if (channel < 0 || !claim_publish(&taken, &trouble)) {
        if (channel >= 0)
            channel_close(channel);
        claim_abandon(&taken);
        return complain(&trouble, STATUS_BAD_INPUT);
    }
    pid_t collector = start_collector_process(&taken, &default_gate, NULL);
    say("watching process %d. Press Ctrl-C for the report.", asked->pid);
    channel_wait(channel, asked->milliseconds);
    if (!channel_close(channel))
        say("process %d has not answered yet, and stops recording once it does", asked->pid);
    else if (collector > 0)
        waitpid(collector, NULL, 0);
    return report_on(config.capture);
}

static bool parse_seconds(const char *text, int64_t *milliseconds)
{
    char *end;
    double seconds = strtod(text, &end);
    bool ok = *end == '\0' && seconds > 0 && seconds < INT_MAX;
    *milliseconds = ok ? (int64_t)(1000 * seconds) : 0;
    return ok;
}

int attach_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"seconds", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    request asked = {.milliseconds = -1};
    for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(usage, stdout) < 0;
        if (code != 'o' && code != 's')
            return complain_of_option(argv[0], code, argv, STATUS_BAD_INPUT);
        if (code == 'o') {
            asked.capture = optarg;
        } else if (!parse_seconds(optarg, &asked.milliseconds)) {
            say("--seconds needs a number above 0, not '%s'", optarg);
            return STATUS_BAD_INPUT;
        }
    }
    int64_t pid;
    if (optind + 1 != argc || !parse_count(argv[optind], &pid) || pid == 0 || pid > INT_MAX) {
        say("attach needs the id of one process, as in 'graphbloat attach 1234'");
        return STATUS_BAD_INPUT;
    }
    asked.pid = (int)pid;
    return attach(&asked);
}
