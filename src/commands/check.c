/* graphbloat check: a report whose exit status is the verdict. */
#include "src/commands/commands.h"

#include "src/judge.h"

static const char usage[] =
    "usage: graphbloat check [--format text|json] [-o FILE] [CAPTURE]\n"
    "\n"
    "Reports on CAPTURE (default: graphbloat.db), and fails unless it is clean.\n"
    "\n"
    "  --format FORMAT  text (the default) or json\n"
    "  -o FILE          write to FILE instead of standard output\n"
    "\n"
    "Exits 0 for clean, 1 for bloat, 2 for bad usage or an unreadable file, 3 for inconclusive.\n";

int check_main(int argc, char **argv)
{
    return report_on_capture(argc, argv, usage, true);
}
