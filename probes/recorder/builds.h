/* The events of a runtime that traces or compiles functions. Each trace or compile is a build. All
 * of a runtime's builds are the units of one graph, and a call of one is a run. Any thread may call
 * these, as it may those of recorder.h. */
#ifndef GB_RECORDER_BUILDS_H
#define GB_RECORDER_BUILDS_H

#include "probes/recorder/recorder.h"
#include "probes/spool/format.h"

/* One for each runtime, static, with the first two set. */
typedef struct gb_builder {
    const char *runtime;
    const char *unit;
    _Atomic uint64_t builds;
} gb_builder;

typedef struct gb_build {
    const char *function; /* its name, for people */
    uint64_t code;        /* equal for functions that come from the same definition in the source */
    uint64_t cache;    /* equal for builds that one function object keeps together; never reused */
    uint64_t occasion; /* equal for builds of one outermost call into the runtime, or 0 */
    gb_build_role role;
    gb_build_change change;
    gb_cause cause;   /* of the change; its code is NULL if that is not known */
    uint64_t held;    /* how many builds of `code` are known to be in the program's reach, or 0 */
    uint64_t time_ns; /* what it took */
} gb_build;

/* Call it when an outermost build is done. Returns its number, which counts from 1. */
uint64_t gb_record_build(gb_builder *builder, gb_site site, const gb_build *build);

/* A call of that build has returned. `build_ns` of it went to building. The number is 0 where the
 * adapter cannot tell which build ran. */
void gb_record_call(gb_builder *builder, uint64_t number, uint64_t begin_ns, uint64_t end_ns,
                    uint64_t build_ns);

void gb_record_fate(gb_builder *builder, uint64_t number, gb_build_fate fate);

/* For GB_FALLBACK_LIMIT, `number` is that of the last build that was allowed. */
void gb_record_fallback(gb_builder *builder, gb_site site, gb_fallback_kind kind, uint64_t number,
                        const gb_cause *cause);

#endif
