#include "report/model/causes.h"

#include <stdio.h>

#include "report/base/strings.h"

/* In a sentence, {function}, {subject} and {detail} stand for the cause's values, and a part in
 * square brackets is left out if there is no detail. */
typedef struct wording {
    const char *code;
    const char *runtime; /* NULL for any */
    bool is_for_ops;
    bool comes_with_trials;
    const char *sentence;
    const char *fix;
} wording;

#define KEEP_THE_FORM \
    "pass a container that keeps its form, such as one array of a fixed size with a mask"
#define PASS_A_TENSOR \
    "pass a tensor, as in tf.constant(value): every Python value gets a trace of its own"
#define HOIST_THE_JIT                                                                            \
    "hoist the function: define and jit it once, before the loop, and pass what it closes over " \
    "as arguments"
#define WRAP_THE_STEP \
    "put the step that holds this call in one tf.function, defined before the loop"
#define ASSIGN_THE_RATE \
    "to change the learning rate, assign to the optimizer's learning_rate or give it a schedule"
#define IMPORT_ONCE                                                                         \
    "import the graph once, before the loop, and keep its tensors; to change checkpoints, " \
    "restore only the variables"
#define RAISE_THE_LIMIT "raise torch._dynamo.config.recompile_limit"
#define VALUE_CHANGED "{subject} changed value[: {detail}]"
#define SHAPE_CHANGED "{subject} changed shape[: {detail}]"
#define IDENTITY_CHANGED "{subject} changed identity: it is another [{detail} ]object each time"

/* A sentence or a fix comes from the first row that applies and has one, so a code's rows go from
 * the particular to the general. */
static const wording wordings[] = {
    /* An input changed. */
    {"value-changed", .is_for_ops = true,
     .fix = "each new size or Python value compiles this op again: keep sizes fixed, pass numbers "
            "as arrays, or do this part in NumPy"},
    {"value-changed", "tensorflow", .fix = PASS_A_TENSOR},
    {"value-changed", "jax",
     .fix = "pass the value as an ordinary argument, which is traced as an array, and not as a "
            "static one; if it sets a shape, round it up to a few sizes"},
    {"value-changed", .sentence = VALUE_CHANGED,
     .fix = "pass a tensor instead of the Python value, or move its use out of the compiled "
            "function"},
    {"string-changed", .sentence = VALUE_CHANGED,
     .fix = "a string cannot be traced: work out what it decides before the call, and pass that as "
            "a flag or a tensor"},
    {"non-array-changed", .sentence = VALUE_CHANGED,
     .fix = "Equinox traces only arrays, and compiles for each Python value: make it an array, as "
            "in jnp.asarray(value); if it sets a shape, round it up to a few sizes"},
    {"static-field-changed", "pytorch",
     .fix = "hold it in a tensor, such as a buffer, or move its use out of the compiled function"},
    {"static-field-changed", .sentence = VALUE_CHANGED,
     .fix = "this field is static: hold it in an array that the function traces, such as a pytree "
            "leaf or an nnx.Variable, or pass it as an ordinary argument"},
    {"loop-bound-changed", .sentence = VALUE_CHANGED,
     .fix = "put jax.jit on the function that holds this loop, and pass the bound as an argument "
            "of it"},
    {"shape-changed", .is_for_ops = true,
     .fix = "each new shape compiles this op again: keep the array at a fixed size, by padding or "
            "by updating it in place, or do this part in NumPy"},
    {"shape-changed", "tensorflow",
     .fix = "give tf.function an input_signature with None for what varies, or pad the input to a "
            "few bucket sizes"},
    {"shape-changed", "pytorch",
     .fix = "compile with dynamic=True or mark the dimension dynamic, or pad the input to a few "
            "bucket sizes"},
    {"shape-changed", .sentence = SHAPE_CHANGED,
     .fix = "pad the input to one size, or to a few bucket sizes, and mask the padding"},
    {"shape-specialized", .sentence = SHAPE_CHANGED,
     .fix = "dynamic shapes are on, but the code needs the exact size, as a Python loop over a "
            "dimension does: use tensor ops instead, or pad the input to a few bucket sizes"},
    {"break-result-changed", .sentence = VALUE_CHANGED,
     .fix = "the code after a graph break is compiled for the Python value that the break gave it: "
            "keep that value a tensor, or work it out before the call and pass a tensor"},
    {"dtype-changed", .sentence = "{subject} changed dtype[: {detail}]",
     .fix = "cast the argument to one dtype before the call"},
    {"length-changed", "tensorflow", .fix = PASS_A_TENSOR},
    {"length-changed", .sentence = "{subject} changed length[: {detail}]", .fix = KEEP_THE_FORM},
    {"keys-changed", .sentence = "{subject} changed keys[: {detail}]", .fix = KEEP_THE_FORM},
    {"type-changed", .sentence = "{subject} changed type[: {detail}]",
     .fix = "pass the same type at every call, such as an array with a neutral value in place of "
            "None"},
    {"placement-changed", "pytorch",
     .fix = "move the tensor to one device, and make it contiguous(), before the call"},
    {"placement-changed", .sentence = "{subject} changed placement or layout[: {detail}]",
     .fix = "give the argument one sharding before the call, with jax.device_put"},

    /* An input is a new object. */
    {"new-object", "jax",
     .fix = "create the static argument once, or make it hashable by value, as a frozen dataclass "
            "is"},
    {"new-object", "tensorflow",
     .fix = "create the object once, or make it hashable by value, or pass its contents as "
            "tensors"},
    {"new-object", .sentence = IDENTITY_CHANGED,
     .fix = "create the object once, or pass its contents as tensors"},
    {"new-function-argument",
     .sentence = "{subject} is a new function object each time[: {detail}]",
     .fix = "define that function once, before the loop, and pass what it closes over as "
            "arguments that are arrays, such as a solver's args"},
    {"new-optimizer", .comes_with_trials = true, .sentence = IDENTITY_CHANGED,
     .fix = "create the optimizer once, before the loop; to change the learning rate, give it a "
            "schedule or use optax.inject_hyperparams"},
    {"new-class",
     .sentence = "{subject} changed type: its class {detail} is defined anew each time",
     .fix = "define the class once, outside the loop or function"},
    {"new-backend", .sentence = "the backend of {function} is a new object each time",
     .fix = "create the backend once, and compile once with it"},

    /* The function is a new object. */
    {"new-function", "tensorflow", .sentence = "'{function}' is a new tf.function object each time",
     .fix = "hoist the function: wrap it in tf.function once, before the loop, and pass what "
            "changes as tensors"},
    {"new-function", "pytorch",
     .sentence = "{function} is a new function object, with new code, each time"},
    {"new-function", "jax", .fix = HOIST_THE_JIT},
    {"new-function", .sentence = "{function}[ ({detail})] is a new function object each time",
     .fix = "hoist the function: define and compile it once, before the loop, and pass what "
            "changes as tensors"},
    {"new-wrapper",
     .sentence = "{function} ({detail}) is jitted through a new function object each time, such as "
                 "a partial, a bound method, an instance or the result of grad",
     .fix = HOIST_THE_JIT},
    {"new-linearization",
     .sentence = "{subject} is a new function object each time: the result of {detail}",
     .fix = "define one function that takes the input and the vector, and makes and applies the "
            "linearization inside; jit that once, before the loop"},
    {"new-instance",
     .sentence = "the object is a new one each time, and so is its method '{function}'",
     .fix = "create the object once, before the loop, or make the method a plain tf.function that "
            "takes the object's contents as tensors"},
    {"new-model", .comes_with_trials = true,
     .sentence = "the model is a new one each time, and so are its traced steps",
     .fix = "build and compile the model once, before the loop; to start afresh, set its weights"},
    {"new-dataset", .sentence = "a new dataset traces '{function}' each time",
     .fix = "build the dataset once, before the loop, and iterate over it again; do not map the "
            "last iteration's dataset, or keep them all"},
    {"model-recompiled", "tensorflow",
     .sentence = "compile() is called again each time, and discards the model's traced steps",
     .fix = "call compile() once, before the loop; " ASSIGN_THE_RATE},
    {"model-recompiled", .comes_with_trials = true,
     .sentence = "{function} is a new function object after each compile(), or for each model",
     .fix = "build and compile() the model once, before the loop; " ASSIGN_THE_RATE},
    {"model-reloaded", .sentence = "the SavedModel is loaded again each time, with new functions",
     .fix = "load the model once, before the loop, and keep it"},
    {"function-relowered",
     .sentence = "{function} is lowered and compiled anew each time, as a new function object or "
                 "with a new static argument",
     .fix = "lower and compile once, before the loop, and keep the result"},

    /* An operation builds at every call, unless it is inside a compiled function. */
    {"eager-control-flow",
     .sentence = "{subject} runs outside jit, and gets a new function object each time: "
                 "{function} ({detail})",
     .fix = "put jax.jit on the function that holds this loop, or define the loop's body once and "
            "pass what it closes over in the carry"},
    {"library-recompiles", .comes_with_trials = true,
     .sentence = "{function} compiles anew at every call: it makes a new function for JAX each "
                 "time[, {detail}]",
     .fix = "make this call inside a function that you jit once, before the loop, with what "
            "changes as its arguments and any progress bar off"},
    {"eager-shard-map",
     .sentence = "shard_map runs outside jit, and so compiles each of its ops again at every call",
     .fix = "wrap the shard_map in jax.jit, once"},
    {"eager-vectorization",
     .sentence = "vectorizing, as tf.vectorized_map and a tape's jacobian do, makes a new "
                 "tf.function at every eager call",
     .fix = WRAP_THE_STEP},
    {"eager-dataset-reduce",
     .sentence = "Dataset.reduce traces '{function}' at every eager call, and keeps each trace",
     .fix = WRAP_THE_STEP},

    /* Something outside the call changed. */
    {"cache-discarded", "jax", .sentence = "jax.clear_caches() threw away {function}",
     .fix = "do not call jax.clear_caches() in the loop"},
    {"cache-discarded", "pytorch",
     .sentence = "{function} is compiled from scratch each time: torch.compiler.reset() was "
                 "called, or its module or function is a new object",
     .fix = "create and compile it once, before the loop, and do not reset the compiler in the "
            "loop"},
    {"global-state-changed",
     .sentence = "{subject} changed between calls of {function}[: {detail}]",
     .fix = "keep this setting the same for all calls of the function"},
    {"guard-failed", .sentence = "a guard of {function} failed: {detail}",
     .fix = "keep what this guard tests the same from call to call"},
    {"unknown", .sentence = "{function} is compiled again, and graphbloat cannot tell what differs",
     .fix = "none is known. To have JAX say why its cache missed, run the job with "
            "JAX_EXPLAIN_CACHE_MISSES=1"},

    /* Many things filled one cache, up to the recompile limit. */
    {"shared-forward",
     .sentence = "{subject} modules share the cache of {function}, and filled it. The guards that "
                 "failed: {detail}",
     .fix = RAISE_THE_LIMIT " to the number of these modules times the modes that they run in, "
                            "or compile the model that holds them as a whole"},
    {"replaced-module",
     .sentence = "{subject} modules, one after another, filled the cache of {function}. The guards "
                 "that failed: {detail}",
     .fix = "if each is a trial, call torch.compiler.reset() between them; if not, create the "
            "module once, and pass what changes as tensors"},
    {"many-variants",
     .sentence = "{function} needs a compile for each of many combinations. The guards that "
                 "failed: {detail}",
     .fix = RAISE_THE_LIMIT " to the number of combinations, or use fewer of them"},

    /* A line cannot be traced. The detail is in the compiler's own words. */
    {"break-on-branch", .sentence = "{function} branches on a tensor's value ({detail})",
     .fix = "compute both sides and choose with torch.where, or use torch.cond"},
    {"break-on-scalar", .sentence = "{function} turns a tensor into a Python value ({detail})",
     .fix = "keep the value a tensor, and read it after the compiled function has returned"},
    {"break-on-shape",
     .sentence = "{function} makes a tensor whose shape depends on the data ({detail})",
     .fix = "keep the shape fixed and use a mask, as with torch.where, or set "
            "torch._dynamo.config.capture_dynamic_output_shape_ops = True"},
    {"break-on-logging", .sentence = "{function} prints or logs ({detail})",
     .fix = "print or log outside the compiled function, and return what that needs"},
    {"break-requested", .sentence = "{function} asks for a graph break ({detail})",
     .fix = "if the break is not meant, remove the call of graph_break() or the use of "
            "torch.compiler.disable"},
    {"break-on-unsupported", .sentence = "{function} does what Dynamo cannot trace ({detail})",
     .fix = "move this out of the compiled function, and pass in or return what it needs"},

    /* Tensors are kept. analysis/tensors/advice.c fits each fix to the user's own line. */
    {"tensor-stored", .sentence = "a stored tensor keeps the whole graph that made it",
     .fix = "store its .item() for a number, or its .detach() for a tensor"},
    {"graph-accumulated",
     .sentence =
         "this line joins each iteration's graph to the one before, so none of them is freed",
     .fix =
         "accumulate a value with no graph: .item() for a number, as in total += loss.item(), or "
         ".detach() for a tensor"},
    {"tensor-filled",
     .sentence = "the tensor that this line fills keeps the graph of every value that was ever put "
                 "in it",
     .fix = "put in its .detach()"},
    {"state-carried",
     .sentence = "the tensor is carried into the next iteration, and all its history with it",
     .fix = "cut the history where the value is carried over, as in state = state.detach()"},
    {"closure-stored", .sentence = "a stored function keeps the tensors that it closes over",
     .fix = "compute what the function needs now and store that, or let it close over a .detach() "
            "of only what it needs"},
    {"exception-stored",
     .sentence = "a stored exception keeps its traceback, and so every variable of the frames that "
                 "it passed through",
     .fix = "store its text, as in str(error) or traceback.format_exc()"},
    {"hook-not-removed",
     .sentence =
         "this line registers a new hook each time, and the module keeps every hook and all "
         "that it refers to",
     .fix =
         "keep the handle that it returns and call handle.remove() when you are done, or register "
         "the hook once"},
    {"graph-in-grad",
     .sentence = "backward(create_graph=True) gives each .grad a graph that refers back to its own "
                 "tensor, and that cycle is inside PyTorch, where nothing frees it",
     .fix =
         "get the gradients from torch.autograd.grad(output, inputs, create_graph=True) instead, "
         "or set every .grad to None once you have used it"},
    {"held-outside-python",
     .sentence =
         "no Python variable leads to these graphs, so PyTorch itself or an extension holds "
         "them, as when a hook on a tensor or its grad_fn refers back to that tensor or its "
         "owner",
     .fix = "let the hook refer to them through weakref.ref, or call remove() on its handle"},
    {"library-buffer", .sentence = "a library keeps these for itself, and frees them",
     .fix = "none is needed"},
    {"tensors-piled", .sentence = "they have no graph, but each keeps its memory",
     .fix = "if you do not need them all, keep a summary or the last few, or write them to disk"},
    {"view-stored",
     .sentence = "each is a view, and keeps the whole of the tensor that it is cut from",
     .fix = "store its .clone()"},

    /* Nodes were added to a graph. */
    {"graph-imported", .sentence = "a whole graph definition is imported", .fix = IMPORT_ONCE},
    {"saved-model-imported", .sentence = "a whole saved model is imported", .fix = IMPORT_ONCE},
};

/* How a sentence names its subject, by where the subject is. */
static const struct {
    const char *scope;
    const char *phrase;
} subjects[] = {
    {"", "{subject}"},
    {"argument", "argument {subject} of {function}"},
    {"attribute", "{subject} in {function}"},
    {"closure", "{subject}, which {function} closes over,"},
    {"global", "the global {subject}, which {function} reads,"},
    {"jitted", "the jitted function"},
    {"graph-break", "the result of the graph break in {function}"},
};

static wording look_up(const char *code, const char *runtime, bool is_op)
{
    wording found = {0};
    for (const wording *row = wordings; row < wordings + COUNT_OF(wordings); row++) {
        if (!equals(row->code, code) || (row->is_for_ops && !is_op) ||
            (row->runtime != NULL && !equals(row->runtime, runtime)))
            continue;
        found.sentence = found.sentence != NULL ? found.sentence : row->sentence;
        found.fix = found.fix != NULL ? found.fix : row->fix;
        found.comes_with_trials |= row->comes_with_trials;
    }
    return found;
}

static const char *value_at(const char *placeholder, const cause *given)
{
    if (starts_with(placeholder, "{function}"))
        return given->function;
    return starts_with(placeholder, "{subject}") ? given->subject : given->detail;
}

static const char *fill_in(const char *pattern, const cause *given, pool *memory)
{
    char *text = NULL;
    size_t size;
    FILE *stream = checked(open_memstream(&text, &size));
    for (const char *at = pattern; *at != '\0'; at++) {
        if (*at == '{') {
            fputs(value_at(at, given), stream);
            at = strchr(at, '}');
        } else if (*at == '[' && given->detail[0] == '\0') {
            at = strchr(at, ']');
        } else if (*at != '[' && *at != ']') {
            putc(*at, stream);
        }
    }
    fclose(stream);
    return pool_adopt(memory, checked(text));
}

const char *cause_sentence(const cause *given, const char *runtime, pool *memory)
{
    const char *sentence = look_up(given->code, runtime, false).sentence;
    for (size_t i = 0; sentence != NULL && i < COUNT_OF(subjects); i++)
        if (equals(subjects[i].scope, given->scope)) {
            cause named = *given;
            named.subject = fill_in(subjects[i].phrase, given, memory);
            return fill_in(sentence, &named, memory);
        }
    return NULL;
}

const char *cause_plain_sentence(const char *code)
{
    return look_up(code, NULL, false).sentence;
}

const char *cause_fix(const char *code, const char *runtime, bool is_op)
{
    return look_up(code, runtime, is_op).fix;
}

bool cause_comes_with_trials(const char *code)
{
    return look_up(code, NULL, false).comes_with_trials;
}
