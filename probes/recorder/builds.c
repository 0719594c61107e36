#include "probes/recorder/builds.h"

#include "probes/recorder/finalize.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"

/* The keys come from the builder's address, so that threads which race here agree. */
static gb_session session_of(const gb_builder *builder)
{
    gb_session session = {.graph.runtime = builder->runtime};
    session.graph.key = gb_key(gb_hash((uintptr_t)builder, GB_RECORD_GRAPH));
    session.key = gb_key(gb_hash((uintptr_t)builder, GB_RECORD_SESSION));
    gb_record_graph_of(&session.graph, builder->unit);
    return session;
}

static void define_plan(const gb_graph *graph, uint64_t number, const char *label, gb_site site)
{
    gb_record_plan(graph, &(gb_plan){.key = number, .label = label, .newest = number}, site);
}

uint64_t gb_record_build(gb_builder *builder, gb_site site, const gb_build *build)
{
    gb_graph graph = session_of(builder).graph;
    uint64_t number = ++builder->builds;
    if (number == 1)
        gb_finalize_open(graph.key);
    gb_build_record record = {
        .graph = graph.key,
        .position = number,
        .code = build->code,
        .cache = build->cache,
        .occasion = build->occasion,
        .held = build->held,
        .time_ns = build->time_ns,
        .role = build->role,
        .change = build->change,
    };
    GB_LOG(GB_RECORD_BUILD, GB_BODY(record));
    define_plan(&graph, number, build->function, site);
    gb_record_addition(&graph, site, &(gb_node){.op = build->function, .position = number},
                       build->cause.code != NULL ? &build->cause : NULL);
    if (build->role == GB_ROLE_FUNCTION && build->change != GB_CHANGE_NONE)
        gb_stop_if_final(&graph, site);
    return number;
}

void gb_record_call(gb_builder *builder, uint64_t number, uint64_t begin_ns, uint64_t end_ns,
                    uint64_t build_ns)
{
    gb_session session = session_of(builder);
    if (!gb_plan_is_recorded(&session.graph, number))
        define_plan(&session.graph, number, "a function built elsewhere", GB_SITE_UNKNOWN);
    gb_run run = {&session, begin_ns, build_ns < end_ns - begin_ns ? build_ns : end_ns - begin_ns};
    gb_record_run(&run, end_ns, number, builder->builds);
}

void gb_record_fate(gb_builder *builder, uint64_t number, gb_build_fate fate)
{
    gb_fate_record record = {session_of(builder).graph.key, number, gb_now_ns(), fate};
    GB_LOG(GB_RECORD_FATE, GB_BODY(record));
}

void gb_record_fallback(gb_builder *builder, gb_site site, gb_fallback_kind kind, uint64_t number,
                        const gb_cause *cause)
{
    gb_fallback_record record = {session_of(builder).graph.key, site, number, kind};
    GB_LOG(GB_RECORD_FALLBACK, GB_BODY(record), gb_text(cause->code), gb_text(cause->function),
           gb_text(cause->scope), gb_text(cause->subject), gb_text(cause->detail));
}
