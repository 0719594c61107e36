/* The graphbloat command: picks the subcommand. */
#include <signal.h>
#include <stdio.h>

#include "report/base/memory.h"
#include "report/base/strings.h"
#include "report/version.h"
#include "src/cli/commands/commands.h"
#include "src/launch/descriptors.h"
#include "src/launch/signal_sentinel.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static subcommand help_main, version_main;

static const struct entry {
    const char *name;
    subcommand *main;
    const char *summary; /* NULL keeps it out of the list */
} entries[] = {
    {"run", run_main, "run a command, and name the lines that bloat its graphs"},
    {"attach", attach_main, "watch a Python job that is already running"},
    {"report", report_main, "show a capture's findings, as text, a page or for other programs"},
    {"check", check_main, "the same, and fail unless the capture is clean"},
    {"diff", diff_main, "compare two captures, line by line"},
    {"collect", collect_main, "complete the capture of a job that was killed"},
    {"doctor", doctor_main, "say whether the frameworks of a Python are observed"},
    {"--help", help_main, NULL},
    {"-h", help_main, NULL},
    {"--version", version_main, NULL},
    {"--try-libtorch", try_libtorch_main, NULL},
    {"--start-block", start_block_main, NULL},
    {"--start-collector", start_collector_main, NULL},
    {"--attach", start_collector_main, NULL}, /* the name that released probes use for it */
};

static int help_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    puts("usage: graphbloat COMMAND [OPTION...]\n"
         "       graphbloat --help | --version\n\n"
         "Finds the line that keeps adding nodes to a dataflow graph.\n");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (entries[i].summary != NULL)
            printf("  %-9s %s\n", entries[i].name, entries[i].summary);
    puts("\nStart with 'graphbloat run -- python train.py'. Each command has its own --help.");
    return STATUS_PASS;
}

static int version_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    puts("graphbloat " GRAPHBLOAT_VERSION);
    return STATUS_PASS;
}

int main(int argc, char **argv)
{
    if (equals(argv[0], SENTINEL_NAME))
        return sentinel_main();
    reserve_standard_descriptors();
    /* Standard error is buffered so that a warning is one write, which the job's own output cannot
     * cut in two. */
    static char buffer[BUFSIZ];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);

    /* A write past `ulimit -f` is then an error like any other, and leaves no half file. */
    if (!equals(argv[1], "run"))
        signal(SIGXFSZ, SIG_IGN);

    if (argc < 2) {
        say("a command is needed, as in 'graphbloat run -- python train.py'. See 'graphbloat "
            "--help'.");
        return STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (equals(argv[1], entries[i].name))
            return entries[i].main(argc - 1, argv + 1);
    say("unknown %s '%s'. See 'graphbloat --help'.", argv[1][0] == '-' ? "option" : "command",
        argv[1]);
    return STATUS_BAD_INPUT;
}
