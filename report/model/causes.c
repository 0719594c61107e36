#include "report/model/causes.h"

#include <stdio.h>

#include "report/base/strings.h"

/* In a sentence, {function}, {subject} and {detail} stand for the cause's values, and a part in
 * square brackets is left out if there is no detail. */
typedef struct wording {
    const char *code;
    const char *runtime; /* NULL for any */
    bool is_for_ops;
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
#define VALUE_CHANGED "{subject} changed value[: {detail}]"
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
            "static one"},
    {"value-changed", .sentence = VALUE_CHANGED,
     .fix = "pass a tensor instead of the Python value, or move its use out of the compiled "
            "function"},
    {"static-field-changed", .sentence = VALUE_CHANGED,
     .fix = "this field is static: hold it in an array that the function traces, such as a pytree "
            "leaf or an nnx.Variable, or pass it as an ordinary argument"},
    {"loop-bound-changed", .sentence = VALUE_CHANGED,
     .fix = "put jax.jit on the function that holds this loop, and pass the bound as an argument "
            "of it"},
    {"shape-changed", .is_for_ops = true,
     .fix = "each new shape compiles this op again: keep the array at a fixed size and update it "
            "in place, or do this part in NumPy"},
    {"shape-changed", "tensorflow",
     .fix = "give tf.function an input_signature with None for what varies, or pad the input to a "
            "few bucket sizes"},
    {"shape-changed", "pytorch",
     .fix = "compile with dynamic=True or mark the dimension dynamic, or pad the input to a few "
            "bucket sizes"},
    {"shape-changed", .sentence = "{subject} changed shape[: {detail}]",
     .fix = "pad the input to one size, or to a few bucket sizes, and mask the padding"},
    {"dtype-changed", .sentence = "{subject} changed dtype[: {detail}]",
     .fix = "cast the argument to one dtype before the call"},
    {"length-changed", "tensorflow", .fix = PASS_A_TENSOR},
    {"length-changed", .sentence = "{subject} changed length[: {detail}]", .fix = KEEP_THE_FORM},
    {"keys-changed", .sentence = "{subject} changed keys[: {detail}]", .fix = KEEP_THE_FORM},
    {"type-changed", .sentence = "{subject} changed type[: {detail}]"},
    {"placement-changed", .sentence = "{subject} changed placement or layout[: {detail}]"},

    /* An input is a new object. */
    {"new-object", "jax",
     .fix = "create the static argument once, or make it hashable by value, as a frozen dataclass "
            "is"},
    {"new-object", "tensorflow",
     .fix = "create the object once, or make it hashable by value, or pass its contents as "
            "tensors"},
    {"new-object", .sentence = IDENTITY_CHANGED,
     .fix = "create the object once, or pass its contents as tensors"},
    {"new-optimizer", .sentence = IDENTITY_CHANGED,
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
    {"new-instance",
     .sentence = "the object is a new one each time, and so is its method '{function}'",
     .fix = "create the object once, before the loop, or make the method a plain tf.function that "
            "takes the object's contents as tensors"},
    {"new-model", .sentence = "the model is a new one each time, and so are its traced steps",
     .fix = "build and compile the model once, before the loop; to start afresh, set its weights"},
    {"new-dataset", .sentence = "a new dataset traces '{function}' each time",
     .fix = "build the dataset once, before the loop, and iterate over it again; do not map the "
            "last iteration's dataset, or keep them all"},
    {"model-recompiled", "tensorflow",
     .sentence = "compile() is called again each time, and discards the model's traced steps",
     .fix = "call compile() once, before the loop; " ASSIGN_THE_RATE},
    {"model-recompiled",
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
    {"global-state-changed", .sentence = "{subject} changed between calls of {function}"},
    {"guard-failed", .sentence = "a guard of {function} failed: {detail}"},
    {"unknown", .sentence =
                    "{function} is compiled again though its arguments look the same: a setting of "
                    "JAX, a mesh or a transformation around it has changed"},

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
