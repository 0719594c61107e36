/* graphbloat doctor: whether each framework of an interpreter is observed. */
#include "src/cli/commands/commands.h"

#include "report/base/unicode.h"
#include "src/cli/plain_command.h"
#include "src/doctor/trial.h"
#include "src/runtimes/runtimes.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static const char usage[] =
    "usage: graphbloat doctor [PYTHON]\n"
    "\n"
    "Watches a small program for each framework that PYTHON (default: python3) has, and says\n"
    "whether its work was observed, and what to do if not.\n"
    "\n"
    "Exits 0 if all were observed, 3 if one was not or there is none, and 2 for bad usage or an\n"
    "interpreter that does not work.\n";

typedef enum health {
    HEALTH_ABSENT,
    HEALTH_OBSERVED,
    HEALTH_BLIND,
    HEALTH_UNKNOWN, /* the trial could not be made */
    HEALTHS
} health;

static void write_row(const char *title, const char *version, const char *state)
{
    char *safe = printable(version);
    printf("%-20s %-16s %s\n", title, safe, state);
    free(safe);
}

static void write_remark(const char *label, const char *text)
{
    printf("   = %s: ", label);
    write_printable(stdout, text);
    putchar('\n');
}

/* A second trial, unwatched, tells whose fault it is. */
static bool explain_failure(const char *python, const feature *subject, const trial *watched,
                            problem *trouble)
{
    trial bare;
    if (!trial_run(python, subject->trial, false, &bare, trouble))
        return false;
    const trial *failed = bare.status != 0 ? &bare : watched;
    write_row(subject->title, watched->version,
              failed == &bare ? "broken, even without graphbloat" : "fails under graphbloat");
    printf("   = because: its program ended with status %d\n", failed->status);
    if (failed->last_words[0] != '\0')
        write_remark("it said", failed->last_words);
    write_remark("fix", failed == &bare ? "install it again, in a new environment"
                                        : "see to what it said, or report this as a bug");
    return true;
}

static health examine(const char *python, const known_runtime *runtime, const feature *subject,
                      problem *trouble)
{
    trial result;
    if (!trial_run(python, subject->trial, true, &result, trouble))
        return HEALTH_UNKNOWN;
    if (result.status == TRIAL_ABSENT) {
        write_row(subject->title, result.version,
                  result.version[0] != '\0' ? "not in this version" : "not installed");
        return HEALTH_ABSENT;
    }
    if (result.status != 0)
        return explain_failure(python, subject, &result, trouble) ? HEALTH_BLIND : HEALTH_UNKNOWN;
    const int64_t *units = (const void *)((const char *)&result.seen.totals + subject->total);
    bool is_observed = *units > 0 && result.seen.reasons.count == 0;
    write_row(subject->title, result.version, is_observed ? "observed" : "not observed");
    each (doubt, result.seen.reasons)
        write_remark("because", doubt->message);
    if (!is_observed)
        printf("   = fix: install a recent %s from PyPI or conda-forge\n", runtime->name);
    report_free(&result.seen);
    return is_observed ? HEALTH_OBSERVED : HEALTH_BLIND;
}

static int doctor(const char *python)
{
    problem trouble;
    trial greeting;
    if (!trial_run(python, "python", false, &greeting, &trouble))
        return complain(&trouble, STATUS_BAD_INPUT);
    if (greeting.status != 0 || greeting.version[0] == '\0') {
        say("%s is not a working Python 3: it ended with status %d%s%s", python, greeting.status,
            greeting.last_words[0] != '\0' ? ", and said: " : "", greeting.last_words);
        return STATUS_BAD_INPUT;
    }
    char *name = printable(python);
    write_row("Python", greeting.version, name);
    free(name);
    int counts[HEALTHS] = {0};
    for (const known_runtime *runtime = known_runtimes; runtime->name != NULL; runtime++)
        for (const feature *subject = runtime->features; subject->title != NULL; subject++) {
            fflush(stdout);
            health found = examine(python, runtime, subject, &trouble);
            if (found == HEALTH_UNKNOWN)
                return complain(&trouble, STATUS_BAD_INPUT);
            counts[found]++;
        }
    if (counts[HEALTH_OBSERVED] + counts[HEALTH_BLIND] == 0)
        puts("\nThis interpreter has no framework. Name the one that your jobs use.");
    return counts[HEALTH_OBSERVED] > 0 && counts[HEALTH_BLIND] == 0 ? STATUS_PASS
                                                                    : STATUS_INCONCLUSIVE;
}

int doctor_main(int argc, char **argv)
{
    return run_plain_command(&(plain_command){usage, "interpreter", "python3", doctor}, argc, argv);
}
