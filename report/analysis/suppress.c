/* Applies the ignore file. */
#include "report/analysis/findings.h"
#include "report/base/strings.h"

/* The findings that an earlier release gave, one for each line. */
typedef struct former_findings {
    report all;
    map by_line; /* indexes plus one */
} former_findings;

static uint64_t line_key(const frame *location, const char *unit)
{
    return key_text(frame_line_key(location), unit);
}

static former_findings list_former(const findings *list)
{
    former_findings former = {0};
    each (found, *list)
        each (location, found->former_locations) {
            if (map_get(&former.by_line, line_key(*location, found->unit)) == 0)
                push(former.all.findings, {.kind = found->kind,
                                           .runtime = found->runtime,
                                           .unit = found->unit,
                                           .location = *location});
            map_put(&former.by_line, line_key(*location, found->unit), true);
        }
    identify_findings(&former.all); /* which sorts them */
    each (old, former.all.findings)
        map_put(&former.by_line, line_key(old->location, old->unit),
                old - former.all.findings.items + 1);
    return former;
}

static bool names(const char *pattern, const finding *found, const former_findings *former)
{
    each (location, found->former_locations) {
        int64_t number = map_get(&former->by_line, line_key(*location, found->unit));
        if (ignore_matches(pattern, &former->all.findings.items[number - 1]))
            return true;
    }
    return ignore_matches(pattern, found);
}

void suppress_findings(const ignore_file *ignored, report *result)
{
    former_findings former = list_former(&result->findings);
    each (rule, ignored->patterns) {
        bool is_used = false;
        each (found, result->findings) {
            if (!names(rule->text, found, &former))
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
    report_free(&former.all);
    map_free(&former.by_line);
    size_t kept = 0;
    each (found, result->findings) {
        if (found->suppressed_by != NULL)
            push(result->suppressed, *found);
        else
            result->findings.items[kept++] = *found;
    }
    result->findings.count = kept;
}
