/* Stores what is known of traces and compiles beyond their births. */
#include "src/collect/ingest/event.h"

bool on_build(const event *it)
{
    static const char *const roles[GB_BUILD_ROLES] = {
        [GB_ROLE_FUNCTION] = "function", [GB_ROLE_OP] = "op", [GB_ROLE_INTERNAL] = "internal"};
    static const char *const changes[GB_BUILD_CHANGES] = {
        [GB_CHANGE_VALUE] = "value",       [GB_CHANGE_SHAPE] = "shape",
        [GB_CHANGE_DTYPE] = "dtype",       [GB_CHANGE_IDENTITY] = "identity",
        [GB_CHANGE_FUNCTION] = "function", [GB_CHANGE_OTHER] = "other",
    };
    const gb_build_record *build = it->body;
    int64_t graph = row_of(it, build->graph);
    if (graph == 0 || build->role >= GB_BUILD_ROLES || build->change >= GB_BUILD_CHANGES)
        return false;
    store_do(it->capture, "add_build", INTEGER(graph), INTEGER(build->position),
             INTEGER(build->code), INTEGER(build->cache), nonzero((int64_t)build->occasion),
             TEXT(roles[build->role]), TEXT(changes[build->change]), nonzero((int64_t)build->held),
             INTEGER(build->time_ns));
    return true;
}

bool on_fate(const event *it)
{
    const gb_fate_record *fate = it->body;
    int64_t graph = row_of(it, fate->graph);
    if (fate->fate == GB_FATE_DROPPED) {
        store_do(it->capture, "drop_build", INTEGER(graph), INTEGER(fate->position),
                 INTEGER(fate->time_ns - it->state->started_ns));
    } else {
        store_do(it->capture, "limit_build", INTEGER(graph), INTEGER(fate->position));
        it->state->additions++;
    }
    return graph != 0 && fate->fate <= GB_FATE_LAST_ALLOWED;
}

bool on_fallback(const event *it)
{
    static const char *const kinds[GB_FALLBACK_KINDS] = {
        [GB_FALLBACK_BREAK] = "break", [GB_FALLBACK_SKIP] = "skip", [GB_FALLBACK_LIMIT] = "limit"};
    const gb_fallback_record *fallback = it->body;
    int64_t graph = row_of(it, fallback->graph);
    if (graph == 0 || fallback->kind >= GB_FALLBACK_KINDS)
        return false;
    pool memory = {0};
    const char *cause = ingest_cause(it, graph, it->texts, &memory);
    if (cause != NULL)
        store_do(it->capture, "add_fallback", INTEGER(graph), INTEGER(row_of(it, fallback->site)),
                 TEXT(kinds[fallback->kind]), INTEGER(fallback->position), TEXT(cause));
    pool_free(&memory);
    return cause != NULL;
}
