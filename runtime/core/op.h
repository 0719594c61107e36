/* The definition of an op. Each op has one MF_OP entry, beside its kernel, its gradient and its
 * public function. The linker gathers the entries into a table, so nothing else lists them. */
#ifndef MF_CORE_OP_H
#define MF_CORE_OP_H

#include "runtime/core/error.h"
#include "runtime/core/shape.h"

/* A tensor as the runtime holds it. In a graph, only a constant has data. */
typedef struct mf_value {
    mf_type type;
    mf_shape shape;
    size_t count; /* of elements */
    void *data;
} mf_value;

/* The arguments of an op that are not nodes. Saved files hold them in this layout. */
typedef struct mf_attributes {
    mf_type type;
    mf_shape shape;
    int32_t axis, other_axis;
    int32_t start, size;
    uint32_t seed;
    uint32_t flags;
    float reals[3];
} mf_attributes;

/* What a session keeps for a node from one run to the next. */
typedef struct mf_state {
    mf_value value; /* of a variable; the ring of a queue */
    bool is_set;    /* whether a variable has been assigned */
    size_t first;   /* the oldest item in a queue */
    size_t length;  /* the items in a queue; the random numbers drawn so far */
} mf_state;

typedef struct mf_device mf_device;

typedef struct mf_call {
    const mf_node *node;
    mf_value *const *inputs;
    mf_value *output;
    mf_state *state;   /* the node's own, or that of the input that it acts on. NULL in `infer`. */
    mf_device *device; /* that holds the values' data. NULL while the node is being built. */
} mf_call;

typedef bool mf_kernel(const mf_call *call);

typedef enum mf_trait {
    MF_GLOBAL = 1 << 0,        /* belongs to no loop, wherever it is built */
    MF_HAS_STATE = 1 << 1,     /* with MF_GLOBAL, the state holds its value too */
    MF_CHANGES_STATE = 1 << 2, /* of the variable or queue that it acts on */
    MF_MUTABLE = 1 << 3,       /* its value can change while a run goes on */
    MF_ENDS_LOOP = 1 << 4,     /* may take inputs from inside a loop */
    MF_PORTABLE = 1 << 5, /* its kernel touches data only by the device's copies, so suits any */
} mf_trait;

enum {
    MF_SOME = -1, /* as an arity: `infer` checks the number of inputs */
};

/* Sets of inputs. Those from the 32nd on share its bit. */
#define MF_INPUT(index) (1U << ((index) < 31 ? (index) : 31))
#define MF_ALL_INPUTS (~0U)

typedef struct mf_op {
    const char *name;
    int arity;

    /* Checks the inputs and attributes, which may come from a file, and sets the output's type and
     * shape. It is called when the node is built, with sizes that may be MF_ANY, and again whenever
     * a run brings new sizes. */
    bool (*infer)(const mf_call *call);

    /* Fills the output on the CPU. NULL if it is from a feed, the graph, the session or a loop. */
    mf_kernel *compute;

    /* Builds the gradient for one input from that for the output. NULL if there is none. */
    mf_node *(*gradient)(mf_node *node, int input, mf_node *upstream);

    unsigned traits;
    unsigned flat_inputs;    /* those to which no gradient flows */
    unsigned control_inputs; /* those that it only waits for */
    unsigned shared_input;   /* the one whose buffer can be its output, if their sizes are equal */
    const struct mf_op *acts_on; /* what its first input must be: a variable or a queue */
} mf_op;

#define MF_OP(symbol, ...)                      \
    const mf_op symbol = {.name = __VA_ARGS__}; \
    static const mf_op *const symbol##_entry __attribute__((used, section("mf_op_table"))) = &symbol

extern const mf_op *const mf_ops[] __asm__("__start_mf_op_table");
extern const mf_op *const mf_ops_end[] __asm__("__stop_mf_op_table");

/* The ops that other files must know. */
extern const mf_op mf_placeholder_op, mf_constant_op, mf_variable_op, mf_assign_op, mf_queue_op,
    mf_group_op, mf_scope_op;

/* Pieces that many ops share. A check that fails names the value by its `role`. */

bool mf_gives(const mf_call *call, mf_type type, mf_shape shape); /* returns true */
bool mf_gives_nothing(const mf_call *call);
bool mf_infer_declared(const mf_call *call); /* the attributes' type and shape, which are known */
bool mf_infer_same(const mf_call *call);     /* those of the first input */

bool mf_check_type(const mf_value *value, const char *role, mf_type type);
bool mf_check_form(const mf_value *value, const char *role, mf_type type, mf_shape shape);

/* Copies as many elements as `to` has, unless the two share a buffer. */
bool mf_copy(const mf_call *call, const mf_value *to, const mf_value *from);
bool mf_compute_copy(const mf_call *call); /* of the first input */

mf_node *mf_pass_gradient(mf_node *node, int input, mf_node *upstream); /* unchanged */

#endif
