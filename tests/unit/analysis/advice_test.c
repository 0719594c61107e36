/* Fixes and limits. */
#include "report/analysis/nodes/advice.h"
#include "report/base/strings.h"
#include "tests/unit/unit.h"

static const struct {
    const char *ops[4];
    int64_t bytes;
    const char *cause_code;
    const char *fix;
} cases[] = {
    {{"Const", "AssignVariableOp"}, 4, NULL, "assign op once"},
    {{"Const", "Assign"}, 1000000, NULL, "assign op once"},
    {{"Const", "QueueEnqueueManyV2"}, 100000, NULL, "as a constant"},
    {{"Const", "Assign", "SaveV2"}, 300, NULL, "Saver"},
    {{"VariableV2", "Assign", "ApplyAdam"}, 4, NULL, "optimizer"},
    {{"ResourceApplyGradientDescent", "NoOp"}, 4, NULL, "optimizer"},
    {{"NoOp"}, 0, NULL, "initializer"},
    {{"Const", "StridedSlice"}, 12, NULL, "slice"},
    {{"Const", "ScalarSummary"}, 12, NULL, "summary"},
    {{"IteratorGetNext"}, 0, NULL, "get_next"},
    {{"Const", "TensorSliceDataset"}, 100000, NULL, "get_next"},
    {{"VarHandleOp", "AssignVariableOp", "MatMul"}, 8, NULL, "model once"},
    {{"SaveV2", "ApplyAdam"}, 8, "graph-imported", "import the graph once"},
    {{"Softmax"}, 0, NULL, "these ops once"},
};

TEST_EACH(the_fix_follows_the_op_types, cases)
{
    finding found = {.kind = KIND_GROWTH,
                     .iterations = 10,
                     .bytes = 10 * cases[_i].bytes,
                     .cause_code = cases[_i].cause_code};
    for (const char *const *op = cases[_i].ops; *op != NULL; op++)
        op_counts_add(&found.ops, *op, 10);
    ck_assert_msg(contains(fix_for_additions(&found), cases[_i].fix), "%s",
                  fix_for_additions(&found));
    free(found.ops.items);
}

TEST(a_stray_slice_and_many_small_constants_do_not_choose_the_fix)
{
    finding gradients = {.kind = KIND_GROWTH, .iterations = 10, .bytes = 30000};
    op_counts_add(&gradients.ops, "Const", 3000);
    op_counts_add(&gradients.ops, "StridedSlice", 100);
    ck_assert(contains(fix_for_additions(&gradients), "these ops once"));
    free(gradients.ops.items);
}

TEST(the_limit_is_given_only_for_tensorflow_and_within_reach)
{
    graph_mass half_full = {0, 1 << 30}, mebibyte = {1, (1 << 20) - 100}, scalar = {3, 4};
    ck_assert_int_eq(iterations_to_limit("tensorflow", half_full, mebibyte), 1023);
    ck_assert_int_eq(iterations_to_limit("tensorflow", (graph_mass){1, 3e9}, mebibyte), 0);
    ck_assert_int_eq(iterations_to_limit("tensorflow", half_full, scalar), UNKNOWN);
    ck_assert_int_eq(iterations_to_limit("miniflow", half_full, mebibyte), UNKNOWN);
}
