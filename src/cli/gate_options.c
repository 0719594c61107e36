#include "src/cli/gate_options.h"

#include <ctype.h>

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

/* Parses a percentage into millionths. It avoids strtod, since 0.7 percent of 1,000 must be exactly
 * 7. */
static bool parse_percent(const char *text, int64_t *growth)
{
    *growth = 0;
    if (strpbrk(text, "0123456789") == NULL || !take_digits(&text, growth) ||
        __builtin_mul_overflow(*growth, GROWTH_PER_PERCENT, growth))
        return false;
    if (*text == '.') {
        int64_t weight = GROWTH_PER_PERCENT;
        for (text++; isdigit((unsigned char)*text) && (weight /= 10) > 0; text++)
            if (__builtin_add_overflow(*growth, (*text - '0') * weight, growth))
                return false;
    }
    return *text == '\0' || equals(text, "%");
}

void gate_leave_update_to_rank_0(gate_request *asked)
{
    if (!asked->updates || asked->baseline == NULL || !is_multi_rank())
        return;
    if (is_secondary_rank()) {
        asked->updates = false;
        asked->baseline = asked->max_growth = NULL;
    } else {
        say("warning: the baseline will be of rank 0 alone. For one of all ranks, use 'graphbloat "
            "check --update'.");
    }
}

bool gate_load(gate *rules, const gate_request *asked, problem *trouble)
{
    *rules = default_gate;
    rules->is_strict = asked->is_strict;
    if (asked->max_nodes != NULL && !parse_count(asked->max_nodes, &rules->max_nodes))
        return fail(trouble, "--max-nodes needs a whole number, such as 5000, not '%s'",
                    asked->max_nodes);
    if (asked->max_growth != NULL && !parse_percent(asked->max_growth, &rules->max_growth))
        return fail(trouble,
                    "--max-growth needs a percentage of 0 or more, such as 5 or 0.25, not '%s'",
                    asked->max_growth);
    if (asked->baseline == NULL && (asked->updates || asked->max_growth != NULL))
        return fail(trouble, "%s needs --baseline FILE",
                    asked->updates ? "--update" : "--max-growth");
    if (asked->ignore != NULL && !ignore_read(&rules->ignored, asked->ignore, trouble))
        return false;
    if (asked->updates)
        return output_check(asked->baseline, trouble) &&
               baseline_is_replaceable(asked->baseline, trouble);
    return asked->baseline == NULL || baseline_read(&rules->baseline, asked->baseline, trouble);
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
