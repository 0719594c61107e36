/* Native stacks, as addresses within modules. The collector turns them into lines. */
#ifndef GB_STACKS_NATIVE_H
#define GB_STACKS_NATIVE_H

#include "probes/recorder/recorder.h"
#include "probes/stacks/native_key.h"

/* `from` is GB_CALLER. `runtime` is any address in the watched runtime's library, or NULL. */
gb_site gb_native_site(const gb_caller *from, const void *runtime);

#endif
