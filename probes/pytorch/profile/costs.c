#include "probes/pytorch/profile/costs.h"

#include <stdlib.h>

#include "probes/base/index.h"
#include "probes/base/spin_lock.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/stacks/python.h"

enum {
    MOST_ENTRIES = 1 << 18 /* in each index: about 30 MB if it is full */
};

static spin_lock lock;

static struct sums {
    word_index costs;
    word_index by_stack; /* costs again, by gb_python_fast_stack_key and module */
    word_index ops;
    cost *newest;
    op_cost *newest_op;
} all;

static cost overflow = {.callers = CALLERS_PLAIN};
static op_cost op_overflow = {.place = &overflow, .name = "(other ops)"};

static uint64_t key_in(const module_name *module, uint64_t word)
{
    return gb_key(gb_hash(word, (uintptr_t)module));
}

/* Returns `size` zeroed bytes that `index` has under `key`, or NULL. */
GB_COLD static void *add_entry(word_index *index, uint64_t key, size_t size)
{
    GB_KEEP_ERRNO;
    void *entry = index->count < MOST_ENTRIES ? calloc(1, size) : NULL;
    if (entry != NULL && index_put(index, key, entry))
        return entry;
    free(entry);
    return NULL;
}

cost *cost_at(gb_site site, const module_name *module)
{
    if (site == GB_SITE_UNKNOWN && module == NULL)
        return &overflow;
    uint64_t key = key_in(module, site);
    spin_take_lock(&lock);
    cost *found = index_get(&all.costs, key);
    if (found == NULL && (found = add_entry(&all.costs, key, sizeof *found)) != NULL) {
        *found = (cost){.site = site, .module = module, .next = all.newest};
        all.newest = found;
    }
    spin_unlock(&lock);
    return found != NULL ? found : &overflow;
}

GB_COLD static cost *read_stack(const module_name *module, uint64_t stack)
{
    GB_KEEP_ERRNO;
    gb_site site = GB_SITE_UNKNOWN;
    gb_python_lines(&site);
    cost *found = cost_at(site, module);
    spin_take_lock(&lock);
    if (stack != 0 && all.by_stack.count < MOST_ENTRIES)
        index_put(&all.by_stack, key_in(module, stack), found);
    spin_unlock(&lock);
    return found;
}

cost *cost_here(const module_name *module)
{
    uint64_t stack = gb_python_fast_stack_key();
    spin_take_lock(&lock);
    cost *found = index_get(&all.by_stack, key_in(module, stack));
    spin_unlock(&lock);
    return found ?: read_stack(module, stack);
}

op_cost *op_cost_at(const cost *place, const op_cost *outermost, const char *name, bool is_backward)
{
    uint64_t caller = outermost != NULL ? gb_hash_text(0, outermost->name) : 0;
    uint64_t key = gb_key(gb_hash_text(gb_hash((uintptr_t)place + is_backward, caller), name));
    spin_take_lock(&lock);
    op_cost *found = index_get(&all.ops, key);
    size_t size = found == NULL ? strlen(name) + 1 : 0;
    if (found == NULL && (found = add_entry(&all.ops, key, sizeof *found + size)) != NULL) {
        *found = (op_cost){.place = place,
                           .outermost = outermost,
                           .is_backward = is_backward,
                           .next = all.newest_op};
        memcpy(found->name, name, size);
        all.newest_op = found;
    }
    spin_unlock(&lock);
    return found != NULL ? found : &op_overflow;
}

static uint64_t take(_Atomic uint64_t *sum)
{
    return *sum != 0 ? atomic_exchange(sum, 0) : 0;
}

static uint64_t take_increase(const counter *sum, uint64_t *flushed)
{
    uint64_t before = *flushed;
    *flushed = counter_read(sum);
    return *flushed - before;
}

static void record_cost(cost *sums)
{
    gb_cost_record record = {sums->site, 0, take_increase(&sums->nodes, &sums->flushed_nodes),
                             take_increase(&sums->saved_bytes, &sums->flushed_bytes),
                             take(&sums->time_ns)};
    if (record.nodes + record.saved_bytes + record.time_ns == 0)
        return;
    record.module = module_name_define(sums->module);
    GB_LOG(GB_RECORD_COST, GB_BODY(record));
}

static void record_op_cost(op_cost *sums)
{
    gb_op_cost_record record = {sums->place->site, 0, sums->is_backward, take(&sums->calls),
                                take(&sums->self_ns)};
    if (record.calls + record.self_ns == 0)
        return;
    record.module = module_name_define(sums->place->module);
    GB_LOG(GB_RECORD_OP_COST, GB_BODY(record), gb_text(sums->name),
           gb_text(sums->outermost != NULL ? sums->outermost->name : NULL));
}

GB_COLD bool costs_flush(void)
{
    if (!spin_try_lock(&lock))
        return false;
    for (cost *sums = all.newest; sums != NULL; sums = sums->next)
        record_cost(sums);
    for (op_cost *sums = all.newest_op; sums != NULL; sums = sums->next)
        record_op_cost(sums);
    record_cost(&overflow);
    record_op_cost(&op_overflow);
    spin_unlock(&lock);
    return true;
}

/* The old sums are not freed, since nodes and threads may still point to them. */
void costs_reset(bool is_forked_child)
{
    if (is_forked_child) {
        all = (struct sums){0};
        spin_unlock(&lock);
    }
    spin_take_lock(&lock);
    free(all.costs.slots);
    free(all.by_stack.slots);
    free(all.ops.slots);
    all = (struct sums){0};
    overflow = (cost){.callers = CALLERS_PLAIN};
    op_overflow.calls = op_overflow.self_ns = 0;
    spin_unlock(&lock);
}
