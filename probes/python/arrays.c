#include "probes/python/arrays.h"

#include <sys/param.h>

#include "probes/holders/search.h"
#include "probes/python/isolated_call.h"
#include "probes/recorder/block.h"
#include "probes/recorder/log.h"
#include "probes/spool/phase.h"

enum {
    /* A sample takes 2 microseconds for each array, and a call takes at least 5. */
    SAMPLES_PER_DOUBLING = 6,
    ARRAYS_PER_CALL_BETWEEN_SAMPLES = 32,
    MOST_NEWER_ARRAYS = 100 * 1000,
};

typedef struct array_facts {
    gb_site site; /* 0 unless its line is due */
    uint64_t bytes;
    bool is_claimed;
} array_facts;

static py_object *sampler;
static uint64_t calls, next_sample = 2, peak;

/* The arrays of the last search, oldest first. Those that a watch meets later get higher numbers.
 */
static py_object *array_type;
static VECTOR(array_facts) arrays;
static word_index numbers;

static bool read_array(py_object *object, tensor_facts *facts)
{
    if (py_type_of(object) != array_type)
        return false;
    uint64_t number = (uintptr_t)index_get(&numbers, (uintptr_t)object);
    if (number == 0 && numbers.count < arrays.count + MOST_NEWER_ARRAYS) {
        number = MAX(numbers.count, arrays.count) + 1;
        index_put(&numbers, (uintptr_t)object, (void *)number);
    }
    bool is_known = number > 0 && number <= arrays.count;
    facts->site = is_known ? arrays.items[number - 1].site : 0;
    facts->number = is_known && facts->site == 0 ? 0 : number;
    facts->form = GB_FORM_TENSOR;
    return true;
}

static void learn_arrays(py_object *type, py_object *listed)
{
    free(numbers.slots);
    numbers = (word_index){0};
    arrays.count = 0;
    array_type = type;
    for (ssize_t i = 0; i < py.PyTuple_Size(listed); i++) {
        uint64_t address;
        array_facts one = {0};
        if (py.PyArg_ParseTuple(py.PyTuple_GetItem(listed, i), "KKK", &address, &one.site,
                                &one.bytes) &&
            vector_add(arrays, one) != NULL)
            index_put(&numbers, address, (void *)arrays.count);
    }
    py.PyErr_Clear();
}

static void claim(holder_search *search, uint32_t entry)
{
    const tensor_facts *facts = walk_tensor(&search->tree, entry);
    uint32_t number = holder_of_entry(search, entry);
    if (facts == NULL || number == 0 || facts->site == 0)
        return;
    array_facts *array = &arrays.items[facts->number - 1];
    gb_holding_record *kept = holding_of(search, number, array->site);
    if (kept == NULL)
        return;
    kept->tensors++;
    kept->own_bytes = kept->bytes += array->is_claimed ? 0 : array->bytes;
    array->is_claimed = holder_numbered(search, number)->is_due = true;
}

static void search_for_holders(py_object *type, py_object *listed)
{
    holder_search search;
    learn_arrays(type, listed);
    holder_search_begin(&search, read_array);
    holder_search_add_piles(&search);
    for (uint32_t i = 1; search.contents != NULL && i < search.tree.entries.count; i++)
        claim(&search, i);
    holder_search_end(&search, arrays.count + 1);
}

static void take_sample(bool may_search)
{
    py_object *type, *listed,
        *answer = gb_call_isolated(sampler, py.Py_BuildValue("(K)", calls), NULL);
    uint64_t count = 0;
    if (answer == NULL || !py.PyArg_ParseTuple(answer, "KOO", &count, &type, &listed))
        sampler = NULL;
    else if (type != py._Py_NoneStruct && may_search)
        search_for_holders(type, listed);
    py.PyErr_Clear();
    py.Py_DecRef(answer);
    next_sample =
        calls + 1 + MAX(calls / SAMPLES_PER_DOUBLING, count / ARRAYS_PER_CALL_BETWEEN_SAMPLES);
}

void arrays_count_call(void)
{
    if (sampler == NULL || !gb_is_recording() || ++calls < next_sample)
        return;
    next_sample = UINT64_MAX; /* for other threads, meanwhile */
    take_sample(true);
}

static void begin_block(void)
{
    calls = peak = 0;
    next_sample = 2;
}

static void take_last_sample(void)
{
    if (sampler != NULL && calls > 0 && gb_is_recording())
        take_sample(false);
}

GB_BLOCK_LISTENER(.begin = begin_block, .end = take_last_sample);

py_object *gb_host_sample_with(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    if (!py.PyArg_ParseTuple(arguments, "O", &sampler))
        return NULL;
    py.Py_IncRef(sampler);
    return py_none();
}

py_object *gb_host_last_sample(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)arguments;
    (void)keywords;
    take_last_sample();
    return py_none();
}

py_object *gb_host_array_bytes(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    uint64_t live;
    if (!py.PyArg_ParseTuple(arguments, "K", &live))
        return NULL;
    gb_tensor_bytes_record record = {gb_now_ns(), calls, calls, live, live};
    GB_LOG(GB_RECORD_TENSOR_BYTES, GB_BODY(record), gb_text("jax"));
    peak = MAX(peak, live);
    return py.Py_BuildValue("i", live == peak);
}

py_object *gb_host_site_bytes(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    gb_site_bytes_record record = {.peak = peak, .visits = calls};
    if (!py.PyArg_ParseTuple(arguments, "KKK", &record.site, &record.live, &record.at_peak))
        return NULL;
    GB_LOG(GB_RECORD_SITE_BYTES, GB_BODY(record));
    return py_none();
}

/* Samples see no steps, so each array stands for a forward step. */
py_object *gb_host_site_pile(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    gb_period_record record = {.clock = GB_CLOCK_FORWARD, .role = GB_PERIOD_CURRENT};
    gb_period *period = &record.period;
    int is_window, is_set_up;
    if (!py.PyArg_ParseTuple(arguments, "KKKpp", &record.site, &period->rises, &period->height,
                             &is_window, &is_set_up))
        return NULL;
    period->stall = is_window ? period->rises : 2;
    period->steps = period->rises + period->stall;
    period->freed = is_window ? period->height : 0;
    period->first_bytes = period->height / MAX(period->rises, 1);
    period->last_bytes = period->height;
    period->begin_ns = period->end_ns = gb_now_ns();
    period->last_run = is_set_up ? 0 : calls;
    GB_LOG(GB_RECORD_BYTE_PERIOD, GB_BODY(record));
    return py_none();
}
