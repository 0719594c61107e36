/* graphbloat diff: compares two captures, line by line. */
#include "src/cli/commands/commands.h"

#include <getopt.h>

#include "src/cli/judge.h"
#include "src/cli/output.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static const char usage[] =
    "usage: graphbloat diff [--format FORMAT] [-o FILE] OLD NEW\n"
    "\n"
    "Shows each line's units, runs and latency in two captures, and the findings that are new or\n"
    "fixed. Lines are matched by their text, so they may have moved.\n"
    "\n"
    "  --format FORMAT  text (the default), json or markdown\n"
    "  -o FILE          write to FILE instead of standard output\n"
    "\n"
    "Exits 0 whatever the difference, and 2 for bad usage or an unreadable file.\n";

static int write_diff(char *const captures[2], const format *chosen, const char *path)
{
    problem trouble;
    report before = {0}, after = {0};
    analysis_options asked = {.depth = chosen->depth};
    output to;
    bool ok = judge_capture(captures[0], &asked, &before, &trouble) &&
              judge_capture(captures[1], &asked, &after, &trouble) &&
              output_open(&to, path, &trouble);
    if (ok) {
        comparison changes = compare_reports(&before, &after);
        chosen->render_diff(&changes, &to.target);
        comparison_free(&changes);
        ok = output_close(&to, &trouble);
    }
    report_free(&before);
    report_free(&after);
    return ok ? STATUS_PASS : complain(&trouble, STATUS_BAD_INPUT);
}

int diff_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *format_name = "text", *path = NULL;
    for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(usage, stdout) < 0;
        if (code != 'o' && code != 'f')
            return complain_of_option(argv[0], code, argv, STATUS_BAD_INPUT);
        *(code == 'o' ? &path : &format_name) = optarg;
    }
    const format *chosen = find_format(format_name, true);
    if (chosen != NULL && argc - optind == 2)
        return write_diff(argv + optind, chosen, path);
    if (chosen != NULL)
        say("diff needs two captures, OLD and NEW, and was given %d", argc - optind);
    return STATUS_BAD_INPUT;
}
