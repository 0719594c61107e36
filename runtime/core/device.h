/* The interface between a session and the hardware that it runs on. Each session has a device of
 * its own, which owns the memory of all its values. A device may be asynchronous, but it works in
 * the order of the calls. A function that fails sets mf_error. */
#ifndef MF_CORE_DEVICE_H
#define MF_CORE_DEVICE_H

#include "runtime/core/op.h"

enum {
    MF_ALIGNMENT = 64 /* a cache line, and the widest vector */
};

struct mf_device {
    void *(*allocate)(mf_device *device, size_t bytes);
    void (*release)(mf_device *device, void *memory); /* takes NULL */

    /* The data of a constant, in memory that lasts as long as the device. */
    void *(*constant)(mf_device *device, const mf_node *node);

    /* Returns the kernel for a node. It is called once for each node of a plan whose op computes
     * and is not MF_PORTABLE. */
    mf_kernel *(*kernel_for)(const mf_node *node);

    /* These copy from the host, within the device, and to the host. The host's buffer is no longer
     * in use when they return. */
    bool (*upload)(mf_device *device, void *to, const void *from, size_t bytes);
    bool (*copy)(mf_device *device, void *to, const void *from, size_t bytes);
    bool (*download)(mf_device *device, void *to, const void *from, size_t bytes);

    void (*close)(mf_device *device);

    /* The remaining members are only for an asynchronous device. */
    bool is_asynchronous;

    /* Whether the calling thread can use the device. */
    bool (*is_at_hand)(mf_device *device);

    /* Waits for all the work so far. */
    bool (*wait)(mf_device *device);

    /* A kernel that finds a fault, such as a bad label, stops all later kernels. This reports it,
     * with the name of its node, and lets them run again. It waits only if there may be one.
     * `download` and `finish` report faults too. */
    bool (*settle)(mf_device *device);

    /* Waits, and points the results at copies on the host, which stand until the next finish. */
    bool (*finish)(mf_device *device, mf_tensor *results, int count);
};

static inline bool mf_is_at_hand(mf_device *device)
{
    return !device->is_asynchronous || device->is_at_hand(device);
}

extern mf_device mf_cpu; /* which has no state, so all sessions share it */

/* Opens "cpu" or "cuda". */
mf_device *mf_device_open(const char *name);

/* The session takes over the device, and closes it even if this fails. */
mf_session *mf_session_on(mf_graph *graph, mf_device *device);

/* A device in a library of its own exports one function, of the type below. It sees the inside of
 * nodes and calls, so change the number in its name when they or this file change. */
#define MF_DEVICE_OPENER mf_open_device_1

typedef struct mf_host {
    bool (*fail)(const char *format, ...) __attribute__((format(printf, 1, 2)));
    mf_text (*label)(const mf_node *node);
} mf_host;

typedef mf_device *mf_device_opener(const mf_host *host);

#endif
