#include "src/launch/multi_rank.h"

#include <unistd.h>

#include "probes/spool/job_config.h"
#include "probes/spool/rank.h"
#include "report/base/figures.h"
#include "report/base/paths.h"
#include "report/base/strings.h"
#include "report/render/wording/phrases.h"
#include "src/terminal/terminal.h"

bool is_multi_rank(void)
{
    return gb_own_rank().world_size > 1U;
}

bool is_secondary_rank(void)
{
    return is_multi_rank() && gb_own_rank().number > 0U;
}

static const char *name_finding(phrase_context *words, const finding *found)
{
    return pool_format(&words->memory, "%s at %s", finding_kind_name(found->kind),
                       phrase_frame(words, found->location));
}

void warn_in_a_line(const report *result, const finding *found)
{
    phrase_context words = {.result = result};
    say("rank %u: warning: %s", (unsigned)gb_own_rank().number, name_finding(&words, found));
    pool_free(&words.memory);
}

void report_in_a_line(const report *result, const char *capture)
{
    if (result->verdict == VERDICT_CLEAN)
        return;
    phrase_context words = {.result = result};
    size_t errors = count_errors(&result->findings);
    const char *gist = errors > 0 ? name_finding(&words, &result->findings.items[0])
                                  : result->reasons.items[0].message;
    if (errors > 1)
        gist = pool_format(&words.memory, "%s, and %s", gist,
                           figure_amount((double)errors - 1, "more errors").text);
    say("rank %u: %s: %s; see %s", (unsigned)gb_own_rank().number, verdict_name(result->verdict),
        gist, path_from(result->job.directory, capture));
    pool_free(&words.memory);
}

const char *name_for_rank(const char *name, pool *memory)
{
    char path[PATH_MAX];
    if (name == NULL || !is_multi_rank())
        return name;
    if (!is_secondary_rank() && !contains(name, "%r") && !contains(name, "%p"))
        say("warning: every rank writes its own report to %s. Put %%r in the name, or make one of "
            "them all with 'graphbloat report'.",
            name);
    return gb_expand_name(name, getpid(), path) ? pool_copy(memory, path) : name;
}

/* A wrapper around mpirun or srun starts the whole job, so it must see every rank. */
bool is_part_of_a_job(const report *result)
{
    return gb_own_rank().word != 0 || result->job.is_launched_by_host;
}
