#include "report/analysis/report.h"

#include "report/base/map.h"
#include "report/base/strings.h"

bool finding_is_error(const finding *found)
{
    return found->kind == KIND_GROWTH || found->kind == KIND_CHURN;
}

const char *finding_kind_name(finding_kind kind)
{
    static const char *const names[] = {
        [KIND_GROWTH] = "growth",
        [KIND_CHURN] = "churn",
        [KIND_SESSION_USE] = "session-use",
        [KIND_LATE] = "late",
    };
    return names[kind];
}

const char *verdict_name(verdict outcome)
{
    static const char *const names[] = {
        [VERDICT_CLEAN] = "clean",
        [VERDICT_BLOAT] = "bloat",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
    };
    return names[outcome];
}

uint64_t frame_line_key(const frame *place)
{
    if (place->line > 0)
        return key_text((uint64_t)place->line, place->file);
    return key_text(key_text((uint64_t)place->offset, place->module), place->function);
}

void op_counts_add(op_counts *ops, const char *op, int64_t count)
{
    each (known, *ops)
        if (equals(known->op, op)) {
            known->count += count;
            return;
        }
    push(*ops, {op, count});
}

void report_free(report *result)
{
    each (found, result->findings) {
        free(found->ops.items);
        free(found->related.items);
    }
    free(result->findings.items);
    free(result->reasons.items);
    free(result->job.command.items);
    pool_free(&result->memory);
    *result = (report){0};
}
