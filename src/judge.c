#include "src/judge.h"

#include <getopt.h>

#include "probes/spool/ticket.h"
#include "report/analysis/analysis.h"
#include "report/base/strings.h"
#include "src/collect/leftovers.h"
#include "src/output.h"
#include "src/status.h"
#include "src/terminal.h"

static const struct format {
    const char *name;
    renderer *render;
} formats[] = {{"text", render_text}, {"json", render_json}};

bool judge_capture(const char *path, report *result, problem *trouble)
{
    problem uncollected;
    bool is_collected = collect_leftovers(path, &uncollected);
    store *capture = store_open(path, trouble);
    bool ok = capture != NULL && analyse(capture, result, trouble);
    store_close(capture);
    if (ok && !is_collected && !result->job.is_complete)
        say("the capture could not be completed: %s", uncollected.text);
    return ok;
}

int gate_status(verdict outcome)
{
    return outcome == VERDICT_CLEAN   ? STATUS_PASS
           : outcome == VERDICT_BLOAT ? STATUS_BLOAT
                                      : STATUS_INCONCLUSIVE;
}

static renderer *find_format(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (equals(formats[i].name, name))
            return formats[i].render;
    say("unknown format '%s'. The formats are text and json.", name);
    return NULL;
}

static int write_report(const char *capture, const char *output, renderer *render, bool is_gate)
{
    problem trouble;
    report result;
    if (!judge_capture(capture, &result, &trouble))
        return complain(&trouble, STATUS_BAD_INPUT);
    int status = is_gate ? gate_status(result.verdict) : STATUS_PASS;
    if (!output_write(output, render, &result, &trouble))
        status = complain(&trouble, STATUS_BAD_INPUT);
    report_free(&result);
    return status;
}

int report_on_capture(int argc, char **argv, const char *usage, bool is_gate)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    renderer *render = render_text;
    const char *output = NULL;
    for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(usage, stdout) < 0;
        if (code == 'o')
            output = optarg;
        else if (code != 'f')
            return complain_of_option(argv[0], code, argv, STATUS_BAD_INPUT);
        else if ((render = find_format(optarg)) == NULL)
            return STATUS_BAD_INPUT;
    }
    if (argc - optind > 1) {
        say("%s reads one capture, and was given %d", argv[0], argc - optind);
        return STATUS_BAD_INPUT;
    }
    return write_report(optind < argc ? argv[optind] : GB_DEFAULT_CAPTURE, output, render, is_gate);
}
