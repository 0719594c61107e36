/* The sentence and fix of each cause, and the codes of captures that have only sentences. */
#include "report/base/strings.h"
#include "report/model/causes.h"
#include "report/store/births.h"
#include "tests/unit/unit.h"

#define ARGUMENT(code, path, detail)        \
    {                                       \
        code, "f", "argument", path, detail \
    }
#define OF_FUNCTION(code, detail) \
    {                             \
        code, "f", "", "", detail \
    }

/* Each sentence and change is as version 2 of the capture has it. */
static const struct example {
    const char *runtime;
    const char *change;
    cause sent;
    const char *sentence;
    const char *fix; /* some of its words */
} examples[] = {
    {"jax", "value", ARGUMENT("value-changed", "x", "0.1 -> 0.2"),
     "argument x of f changed value: 0.1 -> 0.2", "not as a static one"},
    {"tensorflow", "value", ARGUMENT("value-changed", "a['b.c']", "'{subject}' -> '['"),
     "argument a['b.c'] of f changed value: '{subject}' -> '['", "tf.constant"},
    {"pytorch",
     "value",
     {"value-changed", "f", "global", "tag", ""},
     "the global tag, which f reads, changed value",
     "pass a tensor instead"},
    {"jax", "value", ARGUMENT("static-field-changed", "c.step", "1 -> 2"),
     "argument c.step of f changed value: 1 -> 2", "nnx.Variable"},
    {"jax",
     "value",
     {"loop-bound-changed", "fori_loop", "argument", "upper", "1 -> 2"},
     "argument upper of fori_loop changed value: 1 -> 2",
     "pass the bound"},
    {"pytorch",
     "shape",
     {"shape-changed", "f", "attribute", "self.x", "(1,) -> (2,)"},
     "self.x in f changed shape: (1,) -> (2,)",
     "dynamic=True"},
    {"pytorch",
     "dtype",
     {"dtype-changed", "f", "closure", "x", ""},
     "x, which f closes over, changed dtype",
     "cast"},
    {"tensorflow", "value", ARGUMENT("length-changed", "x", "1 -> 2"),
     "argument x of f changed length: 1 -> 2", "tf.constant"},
    {"jax", "other", ARGUMENT("length-changed", "x", "1 -> 2"),
     "argument x of f changed length: 1 -> 2", "keeps its form"},
    {"jax", "other", ARGUMENT("keys-changed", "x", ""), "argument x of f changed keys",
     "keeps its form"},
    {"pytorch",
     "other",
     {"type-changed", "f", "graph-break", "___stack0", ""},
     "the result of the graph break in f changed type",
     "the same type"},
    {"jax", "other", ARGUMENT("placement-changed", "x", ""),
     "argument x of f changed placement or layout", "device_put"},
    {"jax", "identity", ARGUMENT("new-object", "x", ""),
     "argument x of f changed identity: it is another object each time", "hashable by value"},
    {"jax", "identity", ARGUMENT("new-optimizer", "s.tx.init", "function"),
     "argument s.tx.init of f changed identity: it is another function object each time",
     "optimizer once"},
    {"pytorch", "other", ARGUMENT("new-class", "x", "B"),
     "argument x of f changed type: its class B is defined anew each time", "class once"},
    {"pytorch", "identity", OF_FUNCTION("new-backend", ""),
     "the backend of f is a new object each time", "backend once"},
    {"jax", "function", OF_FUNCTION("new-function", "a.py:1"),
     "f (a.py:1) is a new function object each time", "jit it once"},
    {"pytorch", "function", OF_FUNCTION("new-function", ""),
     "f is a new function object, with new code, each time", "compile it once"},
    {"tensorflow", "function", OF_FUNCTION("new-instance", ""),
     "the object is a new one each time, and so is its method 'f'", "object once"},
    {"tensorflow", "function", OF_FUNCTION("eager-dataset-reduce", ""),
     "Dataset.reduce traces 'f' at every eager call, and keeps each trace", "one tf.function"},
    {"jax", "other", OF_FUNCTION("cache-discarded", ""), "jax.clear_caches() threw away f",
     "do not call"},
    {"pytorch",
     "other",
     {"global-state-changed", "f", "", "grad_mode", ""},
     "grad_mode changed between calls of f",
     "this setting"},
    {"pytorch", "other", OF_FUNCTION("guard-failed", "x < 1"), "a guard of f failed: x < 1",
     "this guard"},
    {"tensorflow", NULL, OF_FUNCTION("saved-model-imported", ""), "a whole saved model is imported",
     "import the graph once"},
};

TEST_EACH(a_code_and_its_values_give_the_sentence_and_the_fix, examples)
{
    const struct example *one = &examples[_i];
    pool memory = {0};
    ck_assert_str_eq(cause_sentence(&one->sent, one->runtime, &memory), one->sentence);
    ck_assert(contains(cause_fix(one->sent.code, one->runtime, false), one->fix));
    pool_free(&memory);
}

TEST_EACH(the_sentence_of_an_old_capture_gives_its_code, examples)
{
    const struct example *one = &examples[_i];
    problem trouble;
    store *capture = store_create(scratch_path("old.db").text, &trouble);
    int64_t graph = store_do(capture, "add_graph", INTEGER(1), TEXT(one->runtime), TEXT("compiles"),
                             NOTHING, NOTHING, INTEGER(0), INTEGER(0));
    birth born = {{graph, 0, "f", one->sentence}, {.count = 1, .position = 1}};
    store_do(capture, "add_birth", BIRTH_VALUES(born.kind, born.is));
    store_do(capture, "add_build", INTEGER(graph), INTEGER(1), INTEGER(0), INTEGER(0), NOTHING,
             TEXT("function"), TEXT(one->change), NOTHING, INTEGER(0));
    rows row = store_query(capture, "old_cause_code", INTEGER(graph), TEXT(one->sentence));
    ck_assert(rows_next(&row));
    ck_assert_str_eq(row_text(&row, "code"), one->sent.code);
    rows_close(&row);
    store_close(capture);
    remove(scratch_path("old.db").text);
}

TEST(an_eager_op_has_a_fix_of_its_own)
{
    ck_assert(contains(cause_fix("shape-changed", "jax", true), "in NumPy"));
    ck_assert(contains(cause_fix("shape-changed", "jax", false), "pad the input"));
}

TEST(an_unknown_code_or_scope_has_no_sentence)
{
    pool memory = {0};
    ck_assert_ptr_null(cause_sentence(&(cause)OF_FUNCTION("no-such-code", ""), "jax", &memory));
    ck_assert_ptr_null(
        cause_sentence(&(cause){"new-object", "f", "nowhere", "x", ""}, "jax", &memory));
    pool_free(&memory);
}
