#include "probes/pytorch/tensors.h"

#include "probes/cpython/objects.h"
#include "probes/pytorch/site_stats.h"
#include "probes/spool/hash.h"

enum {
    WIDEST_ELEMENT = 8
};

static gb_tensor_form form_of(py_object *object, const torch_tensor *tensor, uint64_t bytes)
{
    /* A subclass may count its elements in Python. */
    int64_t elements = py_is(object, "Tensor") && bytes > 0 ? torch_element_count(tensor) : -1;
    if (elements == 1)
        return GB_FORM_NUMBER;
    return elements > 0 && (uint64_t)elements * WIDEST_ELEMENT < bytes ? GB_FORM_VIEW
                                                                       : GB_FORM_TENSOR;
}

static void take_facts_of_node(tensor_facts *facts, const node *maker)
{
    facts->number = maker->number;
    facts->step =
        gb_hash_pair(maker->stamps[GB_CLOCK_BACKWARD].tick, maker->stamps[GB_CLOCK_FORWARD].tick) |
        1;
    facts->site = maker->site->record.site;
    facts->has_graph = true;
    facts->is_backpropagated = maker->is_backpropagated;
    facts->is_used = maker->references > 1;
}

bool read_torch_tensor(py_object *object, tensor_facts *facts)
{
    const torch_tensor *tensor = torch_unwrap(object);
    if (tensor == NULL)
        return false;
    uint64_t bytes;
    const void *address = torch_storage(tensor, &bytes);
    const torch_node *function = torch_grad_fn(tensor);
    facts->is_parameter = py_is_kind_of(object, "Parameter");
    facts->form = form_of(object, tensor, address != NULL ? bytes : 0);
    facts->node = function;
    facts->storage = address;
    LOCK_TABLE;
    const node *maker = node_table_find(function);
    const storage *held = storages_find(address);
    if (maker != NULL && !maker->type->is_leaf && site_has_old_nodes(maker->site)) {
        take_facts_of_node(facts, maker);
    } else if (held != NULL && site_has_piled_bytes(held->site) && !facts->is_parameter) {
        facts->number = held->number;
        facts->site = held->site->record.site;
    }
    return true;
}

node *node_of_tensor(const tensor_facts *facts)
{
    node *maker = facts->has_graph ? node_table_find(facts->node) : NULL;
    return maker != NULL && maker->number == facts->number ? maker : NULL;
}

storage *storage_of_tensor(const tensor_facts *facts)
{
    return storages_find(facts->storage);
}
