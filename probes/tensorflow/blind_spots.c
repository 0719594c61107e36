/* Notices TensorFlow working where we cannot follow it, so that such a job is not called clean. */
#include <string.h>

#include "probes/base/strings.h"
#include "probes/loader/imports.h"
#include "probes/loader/modules.h"
#include "probes/recorder/block.h"
#include "probes/recorder/recorder.h"
#include "probes/tensorflow/api.h"

GB_EXPORT void *TF_NewDeprecatedSession(const void *options, TF_Status *status)
{
    void *session = TF_REAL(TF_NewDeprecatedSession)(options, status);
    if (session != NULL)
        gb_record_inconclusive(GB_REASON_UNOBSERVED, "TF_DeprecatedSession is not watched");
    return session;
}

static bool is_tensorflow(const struct dl_phdr_info *module)
{
    return starts_with(basename(module->dlpi_name), "libtensorflow");
}

static int note_tensorflow(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return is_tensorflow(module) && strstr(module->dlpi_name, "lite") == NULL;
}

static int note_hooked_caller(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    gb_import import;
    return !is_tensorflow(module) && gb_import_find(module, "TF_", &import);
}

/* ctypes, dlsym on a handle and the C++ API all go round the hooks. Their mark is a TensorFlow
 * library that no other module calls by its C names. One that was merely imported is no doubt. */
__attribute__((destructor)) static void check_for_bypass(void)
{
    static bool has_hooked_caller;
    if (has_hooked_caller || !gb_is_recording() || !gb_modules_visit(note_tensorflow, NULL))
        return;
    has_hooked_caller = gb_modules_visit(note_hooked_caller, NULL);
    if (!has_hooked_caller)
        gb_record_inconclusive(
            GB_REASON_UNOBSERVED,
            "TensorFlow was loaded but not observed: calls through dlsym, ctypes or "
            "its C++ API bypass LD_PRELOAD");
}

GB_BLOCK_LISTENER(.end = check_for_bypass);
