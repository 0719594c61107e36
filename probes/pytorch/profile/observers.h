/* Registers callbacks with PyTorch's RecordFunction, the mechanism under torch.profiler. */
#ifndef GB_PYTORCH_PROFILE_OBSERVERS_H
#define GB_PYTORCH_PROFILE_OBSERVERS_H

#include <stdbool.h>

/* An at::RecordFunction. Its address tells it from the others that are open. */
typedef struct torch_event torch_event;

typedef struct observer {
    void (*begin)(const torch_event *event, const char *name);
    void (*end)(const torch_event *event); /* may come with no `begin`, and on another thread */
} observer;

/* Each may be called once. They do nothing if the library lacks what they need. */
void observe_ranges(observer told); /* those of record_function */
void observe_ops(observer told);    /* and backward nodes */

#endif
