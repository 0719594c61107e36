/* A library that uses CUPTI as torch.profiler's does: it subscribes, takes the buffers, and turns
 * the records of kernels on and off. */
#include <cupti.h>
#include <stdlib.h>

enum {
    BUFFER_SIZE = 1 << 20
};

static int kernels;

static void provide(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *most_records = 0;
}

static void take(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
        kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    free(buffer);
}

/* Returns whether it could subscribe. It takes the records in any case. */
int start(void)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, NULL, NULL);
    cuptiActivityRegisterCallbacks(provide, take);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    return result == CUPTI_SUCCESS;
}

/* Returns how many kernels it has seen. */
int stop(void)
{
    cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return kernels;
}
