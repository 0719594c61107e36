#include "probes/stacks/site.h"

#include "probes/base/guest.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/log.h"
#include "probes/stacks/native.h"
#include "probes/stacks/python.h"

gb_site gb_site_here(const void *runtime)
{
    GB_KEEP_ERRNO;
    gb_site site;
    return gb_python_site(&site) ? site : gb_native_site(GB_CALLER, runtime);
}

gb_site gb_site_define(uint64_t key, const uint64_t *frames, size_t depth)
{
    gb_site_record record = {key, depth};
    if (!GB_LOG(GB_RECORD_SITE, GB_BODY(record), {frames, depth * sizeof *frames, false}))
        return GB_SITE_UNKNOWN;
    gb_mark_defined(key);
    return key;
}
