#include "probes/pytorch/arming.h"

#include <stdio.h>

#include "probes/base/guest.h"
#include "probes/cpython/objects.h"
#include "probes/pytorch/node_table.h"
#include "probes/pytorch/self_test.h"
#include "probes/recorder/block.h"

enum {
    MOST_TENSORS_OF_IMPORTS = 1000, /* past this many, a module is working as it is imported */
};

GB_HOT_DATA _Atomic torch_state torch_arming;
GB_HOT_DATA bool torch_is_native;

/* PyTorch makes a few tensors as it is imported, and so do libraries that build on it. */
static bool is_only_importing(void)
{
    static _Atomic int tensors;
    PY_SCOPE(scope);
    return ++tensors <= MOST_TENSORS_OF_IMPORTS && py_scope_open(&scope) &&
           py_count_import_frames() > 0;
}

static torch_state refuse(const char *why)
{
    char message[512];
    snprintf(message, sizeof message, "PyTorch worked, but its autograd was not watched: %s", why);
    gb_record_inconclusive(GB_REASON_UNOBSERVED, message);
    return TORCH_REFUSED;
}

/* Returns NULL, or why this build cannot be watched. */
static const char *open_table(void)
{
    const char *failure = self_test_failure(torch_is_native);
    if (failure == NULL && !node_table_open(false))
        failure = "its nodes are not laid out as in any version that graphbloat knows";
    return failure;
}

static torch_state arm(void)
{
    static bool is_decided;
    static const char *failure;
    if (self_test_is_this_process())
        return node_table_open(true) ? TORCH_ARMED : TORCH_REFUSED;
    if (!is_decided)
        failure = open_table();
    is_decided = true;
    if (failure != NULL)
        return refuse(failure);
    gb_record_use(TORCH_RUNTIME);
    return TORCH_ARMED;
}

/* Returns whether this call armed the hooks. Nothing here lets go of the GIL, so no thread waits
 * for the lock while it holds one. */
static bool consider(bool is_work, bool is_native)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_undecided = torch_arming < TORCH_ARMED;
    if (is_undecided) {
        torch_is_native = is_native;
        torch_arming = is_work ? arm() : TORCH_IMPORTED;
    }
    pthread_mutex_unlock(&lock);
    return is_undecided && torch_is_armed();
}

static const void *storage_of_object(py_object *object, uint64_t *bytes)
{
    const torch_tensor *tensor = torch_unwrap(object);
    return tensor != NULL ? torch_storage(tensor, bytes) : NULL;
}

static void consider_under_gil(bool is_node)
{
    py_object *type, *value, *traceback;
    py.PyErr_Fetch(&type, &value, &traceback);
    if (consider(is_node || !is_only_importing(), false) && !table.is_self_test)
        profile_open(storage_of_object);
    py.PyErr_Restore(type, value, traceback);
}

bool torch_consider_arming(bool is_node)
{
    if (torch_arming == TORCH_REFUSED || !gb_is_recording())
        return false;
    GB_KEEP_ERRNO;
    GB_NO_CANCELLATION;
    if (py_load() != PY_READY || !py.Py_IsInitialized()) {
        consider(true, true);
    } else if (!py.Py_IsFinalizing()) {
        int gil = py.PyGILState_Ensure();
        consider_under_gil(is_node);
        py.PyGILState_Release(gil);
    }
    return torch_is_armed();
}

void torch_disarm(void)
{
    torch_arming = TORCH_IMPORTED;
}
