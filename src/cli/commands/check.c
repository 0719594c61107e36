/* graphbloat check: a report whose exit status is the verdict. */
#include "src/cli/commands/commands.h"

#include "src/cli/gate_options.h"
#include "src/cli/judge.h"

static const char usage[] =
    "usage: graphbloat check [GATE] [--format FORMAT] [-o FILE] [CAPTURE...]\n"
    "\n"
    "Reports on the CAPTUREs, taken together (default: graphbloat.db or, if there is none, every\n"
    "rank's graphbloat.N.db), and fails unless they are clean and no rank is missing.\n"
    "\n"
    "  --format FORMAT  text (the default), json, html, markdown, sarif, junit or trace\n"
    "  -o FILE          write to FILE instead of standard output\n"
    "\n" GATE_HELP "\n"
    "Exits 0 for a pass, 1 for bloat or a broken budget, 2 for bad usage or an unreadable file,\n"
    "and 3 for inconclusive.\n";

int check_main(int argc, char **argv)
{
    return report_on_captures(argc, argv, usage, true);
}
