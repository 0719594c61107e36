#include "src/cli/gate_options.h"

#include <ctype.h>
#include <strings.h>

#include "report/base/strings.h"
#include "src/cli/output.h"
#include "src/launch/multi_rank.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

bool gate_take_option(gate_request *asked, int code)
{
    asked->updates |= code == OPTION_UPDATE;
    asked->is_strict |= code == OPTION_STRICT;
    if (code == OPTION_BASELINE)
        asked->baseline = optarg;
    if (code == OPTION_MAX_GROWTH)
        asked->max_growth = optarg;
    if (code == OPTION_MAX_NODES)
        asked->max_nodes = optarg;
    if (code == OPTION_MAX_COMPILES)
        asked->max_compiles = optarg;
    if (code == OPTION_MAX_MEMORY)
        asked->max_memory = optarg;
    if (code == OPTION_MAX_MEMORY_GROWTH)
        asked->max_memory_growth = optarg;
    if (code == OPTION_IGNORE)
        asked->ignore = optarg;
    asked->is_given |= code >= OPTION_BASELINE;
    return code >= OPTION_BASELINE;
}

/* Takes digits off `text`, and returns false if they overflow. */
static bool take_digits(const char **text, int64_t *number)
{
    for (; isdigit((unsigned char)**text); ++*text)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    return true;
}

bool parse_count(const char *text, int64_t *count)
{
    *count = 0;
    return text[0] != '\0' && take_digits(&text, count) && *text == '\0';
}

/* Takes a decimal number off `text`, in millionths. It avoids strtod, since 0.7 percent of 1,000
 * must be exactly 7. */
static bool take_millionths(const char **text, int64_t *number)
{
    *number = 0;
    if (!isdigit((unsigned char)(*text)[**text == '.']) || !take_digits(text, number) ||
        __builtin_mul_overflow(*number, GROWTH_PER_PERCENT, number))
        return false;
    if (**text != '.')
        return true;
    int64_t weight = GROWTH_PER_PERCENT;
    for (++*text; isdigit((unsigned char)**text) && (weight /= 10) > 0; ++*text)
        if (__builtin_add_overflow(*number, (**text - '0') * weight, number))
            return false;
    return true;
}

static bool parse_percent(const char *text, int64_t *growth)
{
    return take_millionths(&text, growth) && (*text == '\0' || equals(text, "%"));
}

/* "2G" is refused, since Docker means 2 GiB by it and Kubernetes 2 GB. */
static bool parse_size(const char *text, int64_t *bytes)
{
    static const struct {
        const char *name;
        int64_t bytes;
    } units[] = {
        {"", 1},           {"B", 1},           {"kB", 1000},
        {"MB", 1000000},   {"GB", 1000000000}, {"TB", 1000000000000},
        {"KiB", 1L << 10}, {"MiB", 1L << 20},  {"GiB", 1L << 30},
        {"TiB", 1L << 40},
    };
    int64_t millionths;
    if (!take_millionths(&text, &millionths))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(text + (*text == ' '), units[i].name) == 0) {
            __int128 size = (__int128)millionths * units[i].bytes / GROWTH_PER_PERCENT;
            *bytes = (int64_t)size;
            return size <= INT64_MAX;
        }
    return false;
}

void gate_leave_update_to_rank_0(gate_request *asked)
{
    if (!asked->updates || asked->baseline == NULL || !is_multi_rank())
        return;
    if (is_secondary_rank()) {
        asked->updates = false;
        asked->baseline = asked->max_growth = asked->max_memory_growth = NULL;
    } else {
        say("warning: the baseline will be of rank 0 alone. For one of all ranks, use 'graphbloat "
            "check --update'.");
    }
}

static bool read_percent(const char *option, const char *text, const gate_request *asked,
                         int64_t *growth, problem *trouble)
{
    if (text != NULL && !parse_percent(text, growth))
        return fail(trouble, "%s needs a percentage of 0 or more, such as 5 or 0.25, not '%s'",
                    option, text);
    return text == NULL || asked->baseline != NULL ||
           fail(trouble, "%s needs --baseline FILE", option);
}

static bool read_limits(gate *rules, const gate_request *asked, problem *trouble)
{
    if (asked->max_nodes != NULL && !parse_count(asked->max_nodes, &rules->max_nodes))
        return fail(trouble, "--max-nodes needs a whole number, such as 5000, not '%s'",
                    asked->max_nodes);
    if (asked->max_compiles != NULL && !parse_count(asked->max_compiles, &rules->max_compiles))
        return fail(trouble, "--max-compiles needs a whole number, such as 3, not '%s'",
                    asked->max_compiles);
    if (asked->max_memory != NULL && !parse_size(asked->max_memory, &rules->max_memory))
        return fail(trouble, "--max-memory needs a size, such as 70MB, 1.5GB or 2GiB, not '%s'",
                    asked->max_memory);
    if (asked->updates && asked->baseline == NULL)
        return fail(trouble, "--update needs --baseline FILE");
    return read_percent("--max-growth", asked->max_growth, asked, &rules->max_growth, trouble) &&
           read_percent("--max-memory-growth", asked->max_memory_growth, asked,
                        &rules->max_memory_growth, trouble);
}

bool gate_load(gate *rules, const gate_request *asked, problem *trouble)
{
    *rules = default_gate;
    rules->is_strict = asked->is_strict;
    if (!read_limits(rules, asked, trouble) ||
        (asked->ignore != NULL && !ignore_read(&rules->ignored, asked->ignore, trouble)))
        return false;
    if (asked->updates)
        return output_check(asked->baseline, trouble) &&
               baseline_is_replaceable(asked->baseline, trouble);
    if (asked->baseline != NULL && !baseline_read(&rules->baseline, asked->baseline, trouble))
        return false;
    return asked->max_memory_growth == NULL || rules->baseline.peak_tensor_bytes > 0 ||
           fail(trouble,
                "--max-memory-growth does not apply: %s has no \"peak_tensor_bytes\". Write it "
                "again "
                "with --update.",
                asked->baseline);
}

int gate_conclude(const gate_request *asked, const report *result, int failure_status)
{
    problem trouble;
    if (asked->updates && result->reasons.count > 0)
        say("%s was not updated, since the capture is inconclusive: %s", asked->baseline,
            result->reasons.items[0].message);
    else if (asked->updates && !output_write(asked->baseline, render_baseline, result, &trouble))
        return complain(&trouble, failure_status);
    else if (asked->updates)
        say("wrote the baseline %s%s", asked->baseline,
            result->verdict == VERDICT_BLOAT
                ? ", with this job's bloat in it. Write it again once that is mended."
                : "");
    return result->verdict == VERDICT_CLEAN   ? STATUS_PASS
           : result->verdict == VERDICT_BLOAT ? STATUS_BLOAT
                                              : STATUS_INCONCLUSIVE;
}
