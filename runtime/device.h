/* The seam between a session and the hardware that it runs on. Nothing else in the session or the
 * plan knows where a kernel runs or what memory it uses. */
#ifndef MF_DEVICE_H
#define MF_DEVICE_H

#include "runtime/ops/op.h"

enum {
    MF_ALIGNMENT = 64 /* a cache line, and the widest vector */
};

typedef struct mf_device {
    /* Memory for variables, queues, feeds and results, which the host can use too between `finish`
     * and the next kernel. Constants stay in the graph's memory. A failure is described. */
    void *(*allocate)(size_t bytes);
    void (*release)(void *memory); /* takes NULL */

    /* Asked once for each node of a plan whose op computes. The op's own `compute` runs on the
     * host, so it serves for any op that the device lacks, after a `finish`. */
    mf_kernel *(*kernel_for)(const mf_node *node);

    /* Waits for the kernels so far, and describes any failure of theirs. */
    bool (*finish)(void);
} mf_device;

extern const mf_device mf_cpu;

mf_session *mf_session_on(mf_graph *graph, const mf_device *device);

#endif
