/* Applies the ignore file. */
#include "report/analysis/findings.h"

void suppress_findings(const ignore_file *ignored, report *result)
{
    each (rule, ignored->patterns) {
        bool is_used = false;
        each (found, result->findings) {
            if (!ignore_matches(rule->text, found))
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
    size_t kept = 0;
    each (found, result->findings) {
        if (found->suppressed_by != NULL)
            push(result->suppressed, *found);
        else
            result->findings.items[kept++] = *found;
    }
    result->findings.count = kept;
}
