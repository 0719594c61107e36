#include "report/analysis/retracing/advice.h"

#include <fnmatch.h>

#include "report/base/strings.h"

/* Each of the first three is an extended glob, or NULL for any. */
typedef struct remedy {
    const char *runtime;
    const char *change;
    const char *cause;
    const char *fix;
} remedy;

/* The first match wins. */
static const remedy remedies[] = {
    {"jax", NULL, "jax.clear_caches()*", "do not call jax.clear_caches() in the loop"},
    {"jax", "function", "* runs outside jit*",
     "put jax.jit on the function that holds this loop, or define the loop's body once and pass "
     "what it closes over in the carry"},
    {"jax", "value", "* of fori_loop *",
     "put jax.jit on the function that holds this loop, and pass the bound as an argument of it"},
    {"jax", "function", "* is lowered *",
     "lower and compile once, before the loop, and keep the result"},
    {"pytorch", "function", "*reset()*",
     "create and compile it once, before the loop, and do not reset the compiler in the loop"},
    {"pytorch", "identity", "the backend *", "create the backend once, and compile once with it"},
    {NULL, "other", "* is defined anew *", "define the class once, outside the loop or function"},
    {NULL, "other", "* changed @(length|keys)*",
     "pass a container that keeps its form, such as one array of a fixed size with a mask"},
    {"jax", "function", "*after each compile()*",
     "build and compile() the model once, before the loop; to change the learning rate, assign to "
     "the optimizer's learning_rate or give it a schedule"},
    {"jax", "identity", "argument *tx.@(init|update) of *",
     "create the optimizer once, before the loop; to change the learning rate, give it a schedule "
     "or use optax.inject_hyperparams"},
    {"jax", "value", "argument +([! .]).+([! ]) of *",
     "this field is static: hold it in an array that the function traces, such as a pytree leaf or "
     "an nnx.Variable, or pass it as an ordinary argument"},
    {"jax", "other", "shard_map runs outside jit*", "wrap the shard_map in jax.jit, once"},

    {"tensorflow", "function", "compile()*",
     "call compile() once, before the loop; to change the learning rate, assign to the "
     "optimizer's learning_rate or give it a schedule"},
    {"tensorflow", "function", "the model is a new one*",
     "build and compile the model once, before the loop; to start afresh, set its weights"},
    {"tensorflow", "function", "the object is a new one*",
     "create the object once, before the loop, or make the method a plain tf.function that takes "
     "the object's contents as tensors"},
    {"tensorflow", "function", "the SavedModel is loaded*",
     "load the model once, before the loop, and keep it"},
    {"tensorflow", "function", "@(vectorizing|Dataset.reduce)*",
     "put the step that holds this call in one tf.function, defined before the loop"},
    {"tensorflow", "function", "a new dataset*",
     "build the dataset once, before the loop, and iterate over it again; do not map the last "
     "iteration's dataset, or keep them all"},
    {"tensorflow", "function", NULL,
     "hoist the function: wrap it in tf.function once, before the loop, and pass what changes as "
     "tensors"},
    {"jax", "function", NULL,
     "hoist the function: define and jit it once, before the loop, and pass what it closes over "
     "as arguments"},
    {NULL, "function", NULL,
     "hoist the function: define and compile it once, before the loop, and pass what changes as "
     "tensors"},

    {"tensorflow", "value", NULL,
     "pass a tensor, as in tf.constant(value): every Python value gets a trace of its own"},
    {"jax", "value", NULL,
     "pass the value as an ordinary argument, which is traced as an array, and not as a static "
     "one"},
    {NULL, "value", NULL,
     "pass a tensor instead of the Python value, or move its use out of the compiled function"},

    {"tensorflow", "shape", NULL,
     "give tf.function an input_signature with None for what varies, or pad the input to a few "
     "bucket sizes"},
    {"jax", "shape", NULL,
     "pad the input to one size, or to a few bucket sizes, and mask the padding"},
    {NULL, "shape", NULL,
     "compile with dynamic=True or mark the dimension dynamic, or pad the input to a few bucket "
     "sizes"},

    {NULL, "dtype", NULL, "cast the argument to one dtype before the call"},

    {"jax", "identity", NULL,
     "create the static argument once, or make it hashable by value, as a frozen dataclass is"},
    {"tensorflow", "identity", NULL,
     "create the object once, or make it hashable by value, or pass its contents as tensors"},
    {NULL, "identity", NULL, "create the object once, or pass its contents as tensors"},
};

static bool matches(const char *pattern, const char *text)
{
    return pattern == NULL || (text != NULL && fnmatch(pattern, text, FNM_EXTMATCH) == 0);
}

const char *fix_for_builds(const char *runtime, const build *typical)
{
    if (typical->is_op && equals(typical->change, "shape"))
        return "each new shape compiles this op again: keep the array at a fixed size and update "
               "it in place, or do this part in NumPy";
    if (typical->is_op && equals(typical->change, "value"))
        return "each new size or Python value compiles this op again: keep sizes fixed, pass "
               "numbers as arrays, or do this part in NumPy";
    for (const remedy *one = remedies; one < remedies + COUNT_OF(remedies); one++)
        if (matches(one->runtime, runtime) && matches(one->change, typical->change) &&
            matches(one->cause, typical->cause))
            return one->fix;
    return "keep all that the function depends on the same from call to call, and pass what "
           "changes as tensors of one shape";
}
