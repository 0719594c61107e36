#include "src/cli/judge.h"

#include "report/analysis/findings.h"
#include "report/base/strings.h"
#include "report/merge/merge.h"
#include "src/cli/captures.h"
#include "src/cli/gate_options.h"
#include "src/cli/output.h"
#include "src/collect/leftovers.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static const format formats[] = {
    {"text", render_text, DEPTH_REPORT, render_text_diff},
    {"json", render_json, DEPTH_REPORT, render_json_diff},
    {"html", render_html, DEPTH_RUNS, NULL},
    {"markdown", render_markdown, DEPTH_REPORT, render_markdown_diff},
    {"sarif", render_sarif, DEPTH_REPORT, NULL},
    {"junit", render_junit, DEPTH_REPORT, NULL},
    {"trace", render_trace, DEPTH_RUNS, NULL},
};

typedef struct request {
    capture_names captures;
    const char *output;
    const format *format;
    gate_request gate;
    bool is_gate;
} request;

const format *find_format(const char *name, bool is_for_diff)
{
    char names[128], *end = names;
    for (const format *known = formats; known < formats + COUNT_OF(formats); known++) {
        if (is_for_diff && known->render_diff == NULL)
            continue;
        if (equals(known->name, name))
            return known;
        end = stpcpy(stpcpy(end, end > names ? ", " : ""), known->name);
    }
    say("unknown format '%s'. The formats are %s.", name, names);
    return NULL;
}

bool judge_capture(const char *path, const analysis_options *asked, report *result,
                   problem *trouble)
{
    problem uncollected;
    bool is_collected = collect_leftovers(path, &uncollected);
    store *capture = store_open(path, trouble);
    bool ok = capture != NULL && analyse(capture, asked, result, trouble);
    store_close(capture);
    if (!ok)
        return false;
    if (!is_collected && !result->job.is_complete)
        say("the capture could not be completed: %s", uncollected.text);
    return true;
}

void say_warnings(const report *result)
{
    each (warning, result->warnings)
        say("warning: %s", *warning);
}

/* Analyses every capture, and merges the reports. The caller frees `result`, even after a
 * failure. */
static bool judge_all(const request *asked, const gate *rules, report *result, problem *trouble)
{
    merger *all = merger_open(rules);
    bool ok = true;
    for (size_t i = 0; ok && i < asked->captures.count; i++) {
        const char *path = asked->captures.items[i];
        report part;
        ok = judge_capture(path, &(analysis_options){rules, asked->format->depth}, &part, trouble);
        if (ok)
            merger_add(all, path, &part);
    }
    *result = merger_close(all);
    doubt_unused_budgets(rules, result);
    if (ok)
        say_warnings(result);
    return ok;
}

static bool check_request(const request *asked, problem *trouble)
{
    if (asked->gate.updates && !asked->is_gate)
        return fail(trouble, "report does not change a baseline. Use 'graphbloat check --update'.");
    if (names_same_file(asked->output, asked->gate.baseline) ||
        names_same_file(asked->output, asked->gate.ignore))
        return fail(trouble, "will not write the report over %s, which the gate uses",
                    asked->output);
    return true;
}

static int write_report(const request *asked)
{
    problem trouble;
    gate rules = default_gate;
    report result = {0};
    renderer *render = asked->format->render;
    render = asked->is_gate && render == render_text ? render_text_of_gate : render;
    bool ok = check_request(asked, &trouble) && gate_load(&rules, &asked->gate, &trouble) &&
              judge_all(asked, &rules, &result, &trouble) &&
              output_write(asked->output, render, &result, &trouble);
    int status = STATUS_PASS;
    if (!ok)
        status = complain(&trouble, STATUS_BAD_INPUT);
    else if (asked->is_gate)
        status = gate_conclude(&asked->gate, &result, STATUS_BAD_INPUT);
    report_free(&result);
    gate_free(&rules);
    return status;
}

int report_on_captures(int argc, char **argv, const char *usage, bool is_gate)
{
    static const struct option options[] = {
        GATE_OPTIONS,
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    request asked = {.format = formats, .is_gate = is_gate};
    for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(usage, stdout) < 0;
        if (code == 'o')
            asked.output = optarg;
        else if (code == 'f' && (asked.format = find_format(optarg, false)) == NULL)
            return STATUS_BAD_INPUT;
        else if (code != 'f' && !gate_take_option(&asked.gate, code))
            return complain_of_option(argv[0], code, argv, STATUS_BAD_INPUT);
    }
    pool memory = {0};
    for (int i = optind; i < argc; i++)
        push(asked.captures, argv[i]);
    if (asked.captures.count == 0)
        asked.captures = default_captures(&memory);
    int status = write_report(&asked);
    free(asked.captures.items);
    pool_free(&memory);
    return status;
}
