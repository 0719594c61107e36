#include "probes/pytorch/abi.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/loader/imports.h"
#include "probes/loader/modules.h"

enum {
    TENSOR_STORAGE = 16, /* in TensorImpl */
    TENSOR_AUTOGRAD = 24,
    STORAGE_DATA = 16, /* in StorageImpl */
    STORAGE_SIZE = 48,
    MOST_TYPES = 2048, /* PyTorch has about 700 */
    TYPE_SLOTS = 2 * MOST_TYPES,
};

/* Nodes were owned by std::shared_ptr at first, and later by c10::intrusive_ptr. */
static const struct layout {
    const char *base; /* of Node */
    size_t inputs;    /* the offset of next_edges_ */
    size_t edge_size;
} layouts[] = {
    {"St23enable_shared_from_this", 96, 24},
    {"N3c1020intrusive_ptr_targetE", 88, 16},
};

/* The Itanium ABI's std::type_info, for a class with one base. */
typedef struct type_info {
    const void *vtable;
    const char *name;
    const struct type_info *base;
} type_info;

static GB_HOT_DATA struct layout layout;
static const torch_node *(*grad_fn_of)(const torch_tensor *const *tensor);
static int64_t (*count_elements)(const torch_tensor *tensor);
static py_object *const *tensor_class;
static GB_HOT_DATA void (*note_death)(const torch_node *node);

/* Only ever added to, so that a dying node finds its destructor with no lock. */
static node_type types[MOST_TYPES];               /* the first stands for none */
static _Atomic uint16_t type_numbers[TYPE_SLOTS]; /* a hash table, by vtable */
static uint16_t type_count = 1;

/* A base that does not start its class, as one with no vtable cannot, is listed a word later. */
static const char *name_of_base(const type_info *type)
{
    const char *kind = ((const type_info *const *)type->vtable)[-1]->name;
    bool is_listed = strstr(kind, "__vmi_class_type_info") != NULL;
    if (!is_listed && strstr(kind, "__si_class_type_info") == NULL)
        return "";
    return (&type->base)[is_listed]->name;
}

bool torch_learn_layout(void (*on_death)(const torch_node *node))
{
    const type_info *node = gb_find_symbol("_ZTI" TORCH_NODE_TYPE);
    grad_fn_of = gb_find_symbol("_ZN5torch8autograd4impl14grad_fn_unsafeERKN2at6TensorE");
    count_elements = gb_find_symbol("_ZNK3c1010TensorImpl12numel_customEv");
    tensor_class = gb_find_symbol("THPVariableClass");
    note_death = on_death;
    if (node == NULL || grad_fn_of == NULL)
        return false;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (strstr(name_of_base(node), layouts[i].base) != NULL)
            layout = layouts[i];
    return layout.base != NULL;
}

static void **vtable_of(const torch_node *node)
{
    return *(void **const *)node;
}

static _Atomic uint16_t *slot_for(const void *vtable)
{
    size_t at = (uintptr_t)vtable / sizeof(void *) % TYPE_SLOTS;
    while (gb_unlikely(types[type_numbers[at]].vtable != vtable) && type_numbers[at] != 0)
        at = (at + 1) % TYPE_SLOTS;
    return &type_numbers[at];
}

static const node_type *known_type_of(const torch_node *node)
{
    return &types[*slot_for(vtable_of(node))];
}

/* These replace a vtable's first two slots. No exported function sees every node die. */
GB_HOT static void destroy(torch_node *node)
{
    note_death(node);
    known_type_of(node)->destructors[0](node);
}

GB_HOT static void destroy_and_free(torch_node *node)
{
    note_death(node);
    known_type_of(node)->destructors[1](node);
}

/* Takes AddBackward0 out of N5torch8autograd9generated12AddBackward0E. */
static void name_type(node_type *type, const char *mangled)
{
    for (mangled += strspn(mangled, "*N"); *mangled >= '1' && *mangled <= '9';) {
        char *word;
        size_t length = strtoul(mangled, &word, 10);
        length = strnlen(word, length);
        snprintf(type->name, sizeof type->name, "%.*s", (int)length, word);
        mangled = word + length;
    }
    type->is_leaf = strcmp(type->name, "AccumulateGrad") == 0;
    type->is_cast = strcmp(type->name, "ToCopyBackward0") == 0;
    type->is_clone = strcmp(type->name, "CloneBackward0") == 0;
    type->is_copy_slices = strcmp(type->name, "CopySlices") == 0;
    if (strcmp(type->name, "PyNode") == 0)
        strcpy(type->name, "autograd.Function");
}

static bool replace_slot(void **slot, void (*replacement)(torch_node *node))
{
    gb_import import;
    return gb_import_at(slot, &import) && gb_import_redirect(&import, replacement);
}

GB_COLD static const node_type *watch_type(void **vtable)
{
    GB_KEEP_ERRNO;
    _Atomic uint16_t *number = slot_for(vtable);
    if (*number == 0 && type_count < MOST_TYPES) {
        node_type *type = &types[type_count];
        *type = (node_type){.vtable = vtable, .destructors = {vtable[0], vtable[1]}};
        name_type(type, vtable[-1] != NULL ? ((const type_info *)vtable[-1])->name : "");
        *number = type_count++;
    }
    bool is_watched = *number != 0 && replace_slot(&vtable[0], destroy) &&
                      replace_slot(&vtable[1], destroy_and_free);
    return is_watched ? &types[*number] : NULL;
}

const node_type *torch_type_of(const torch_node *node)
{
    void **vtable = vtable_of(node);
    return vtable[1] == destroy_and_free ? known_type_of(node) : watch_type(vtable);
}

const torch_vector *torch_inputs(const torch_node *node)
{
    return (const torch_vector *)((const char *)node + layout.inputs);
}

size_t torch_edge_count(const torch_vector *edges)
{
    return (size_t)(edges->end - edges->begin) / layout.edge_size;
}

torch_edge torch_next_edge(torch_edge edge)
{
    return (torch_edge)((const char *)edge + layout.edge_size);
}

const torch_node *torch_edge_at(const torch_vector *edges, size_t index)
{
    return *(const torch_node *const *)(edges->begin + index * layout.edge_size);
}

/* A size that is symbolic, as under torch.compile, looks negative. */
const void *torch_storage(const torch_tensor *tensor, uint64_t *bytes)
{
    const char *storage = *(const char *const *)((const char *)tensor + TENSOR_STORAGE);
    int64_t size = storage != NULL ? *(const int64_t *)(storage + STORAGE_SIZE) : 0;
    *bytes = (uint64_t)size;
    return size > 0 ? *(const void *const *)(storage + STORAGE_DATA) : NULL;
}

bool torch_is_fake(const torch_tensor *tensor)
{
    uint64_t bytes;
    return torch_storage(tensor, &bytes) == NULL && bytes != 0;
}

/* In older versions, a flag for a borrowed tensor comes first. */
const torch_tensor *torch_unwrap(const py_object *object)
{
    const torch_tensor *const *words = (const torch_tensor *const *)object + py_header_words();
    if (tensor_class == NULL || *tensor_class == NULL ||
        !py.PyType_IsSubtype(py_type_of(object), *tensor_class))
        return NULL;
    return (uintptr_t)words[0] > 1 ? words[0] : words[1];
}

/* PyTorch's function throws for an undefined tensor, which has no autograd part either. */
const torch_node *torch_grad_fn(const torch_tensor *tensor)
{
    bool has_autograd = *(const void *const *)((const char *)tensor + TENSOR_AUTOGRAD) != NULL;
    return has_autograd ? grad_fn_of(&tensor) : NULL;
}

int64_t torch_element_count(const torch_tensor *tensor)
{
    return count_elements != NULL ? count_elements(tensor) : -1;
}
