/* graphbloat report: shows a capture's findings. */
#include "src/cli/commands/commands.h"

#include "src/cli/gate_options.h"
#include "src/cli/judge.h"

static const char usage[] =
    "usage: graphbloat report [GATE] [--format FORMAT] [-o FILE] [CAPTURE...]\n"
    "\n"
    "Shows the findings and the verdict of the CAPTUREs, taken together (default: graphbloat.db\n"
    "or, if there is none, every rank's graphbloat.N.db).\n"
    "\n"
    "  --format FORMAT  text (the default), json, html, markdown, sarif, junit or trace\n"
    "  -o FILE          write to FILE instead of standard output\n"
    "\n" GATE_HELP "\n"
    "Exits 0 whatever the verdict, and 2 for bad usage or an unreadable file.\n";

int report_main(int argc, char **argv)
{
    return report_on_captures(argc, argv, usage, false);
}
