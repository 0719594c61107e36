/* Applies the ignore file. */
#include "report/analysis/findings.h"
#include "report/base/strings.h"

/* Returns a report with the findings that an earlier release gave, one for each line. */
static report former_report(const findings *list)
{
    report former = {0};
    map lines = {0};
    each (found, *list)
        each (location, found->former_locations) {
            uint64_t line = key_text(frame_line_key(*location), found->unit);
            if (map_get(&lines, line) == 0)
                push(former.findings, {.kind = found->kind,
                                       .runtime = found->runtime,
                                       .unit = found->unit,
                                       .location = *location});
            map_put(&lines, line, true);
        }
    map_free(&lines);
    identify_findings(&former);
    return former;
}

static bool names(const char *pattern, const finding *found, const findings *former)
{
    each (location, found->former_locations)
        each (old, *former)
            if (frame_line_key(old->location) == frame_line_key(*location) &&
                equals(old->unit, found->unit) && ignore_matches(pattern, old))
                return true;
    return ignore_matches(pattern, found);
}

void suppress_findings(const ignore_file *ignored, report *result)
{
    report former = former_report(&result->findings);
    each (rule, ignored->patterns) {
        bool is_used = false;
        each (found, result->findings) {
            if (!names(rule->text, found, &former.findings))
                continue;
            is_used = true;
            if (found->suppressed_by == NULL)
                found->suppressed_by = rule->text;
        }
        if (!is_used)
            push(result->warnings,
                 pool_format(&result->memory, "%s:%d: the pattern '%s' matches no finding",
                             ignored->path, rule->line, rule->text));
    }
    report_free(&former);
    size_t kept = 0;
    each (found, result->findings) {
        if (found->suppressed_by != NULL)
            push(result->suppressed, *found);
        else
            result->findings.items[kept++] = *found;
    }
    result->findings.count = kept;
}
