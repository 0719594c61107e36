/* graphbloat collect: completes a capture, so that it can be copied or queried. */
#include "src/cli/commands/commands.h"

#include "probes/spool/job_config.h"
#include "src/cli/plain_command.h"
#include "src/collect/leftovers.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static const char usage[] =
    "usage: graphbloat collect [CAPTURE]\n"
    "\n"
    "Moves the events that a killed job left in CAPTURE.spool into CAPTURE (default:\n"
    "graphbloat.db), so that the one file can be copied or queried. report and check do the same.\n"
    "\n"
    "Exits 0, or 2 for bad usage or an unreadable file.\n";

static int collect(const char *path)
{
    problem trouble;
    store *capture = collect_leftovers(path, &trouble) ? store_open(path, &trouble) : NULL;
    if (capture == NULL)
        return complain(&trouble, STATUS_BAD_INPUT);
    bool is_complete = false;
    store_begin_reading(capture);
    for (rows row = store_query(capture, "job"); rows_next(&row);)
        is_complete = row_integer(&row, "is_complete") != 0;
    bool ok = store_commit(capture, &trouble);
    store_close(capture);
    if (ok && !is_complete)
        say("%s is not complete: its job is still running, or its spool is not at hand", path);
    return ok ? STATUS_PASS : complain(&trouble, STATUS_BAD_INPUT);
}

int collect_main(int argc, char **argv)
{
    return run_plain_command(&(plain_command){usage, "capture", GB_DEFAULT_CAPTURE, collect}, argc,
                             argv);
}
