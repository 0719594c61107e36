/* The functions of PyTorch that we stand in for. Each is called through the dynamic linker in the
 * wheels and in conda-forge's builds. A name fixes the arguments, so a changed function is merely
 * not hooked, which the self-test notices. */
#include "probes/base/guest.h"
#include "probes/loader/hook.h"
#include "probes/pytorch/arming.h"
#include "probes/pytorch/births.h"
#include "probes/pytorch/passes.h"
#include "probes/pytorch/search.h"

#define EXECUTE                                                                                \
    "_ZN5torch8autograd6Engine7executeERKSt6vectorINS0_4EdgeESaIS3_EERKS2_IN2at6TensorESaIS9_" \
    "EEbbbS7_"
#define EVALUATE                                                                         \
    "_ZN5torch8autograd6Engine17evaluate_functionERSt10shared_ptrINS0_9GraphTaskEEPNS0_" \
    "4NodeERNS0_11InputBufferERKS2_INS0_10ReadyQueueEE"
#define SAVE "_ZN5torch8autograd13SavedVariableC1E"
#define WRAP "_Z16THPVariable_Wrap"

/* Every node calls it as it is constructed, which is before its op computes. */
GB_HOT_HOOK(uint64_t, number_node, "_ZN2at15sequence_number17get_and_incrementEv", void)
{
    births_note_construction();
    profile_note_construction();
    return real_number_node()();
}

/* An Edge starts with its node. It is called once for each of the node's outputs. */
GB_HOT_HOOK(void, set_edge, TORCH_SET_EDGE, const torch_tensor *const *output,
            const torch_node **edge)
{
    if (*edge != NULL && (torch_is_armed() || torch_consider_arming(true))) {
        site_stats *in_pass = pass_site();
        if (torch_is_native && in_pass == NULL) /* no result is ever wrapped for Python */
            search_if_due();
        births_add(*edge, *output, in_pass);
    }
    real_set_edge()(output, edge);
}

/* A SavedVariable starts with the tensor that it holds. */
GB_HOT_HOOK(void, save, SAVE "RKN2at6TensorEbb", const torch_tensor **saved,
            const torch_tensor *const *tensor, bool is_output, bool on_view)
{
    uint64_t work = table.work;
    real_save()(saved, tensor, is_output, on_view);
    if (torch_is_armed())
        births_add_saved(*tensor, *saved, work);
}

GB_HOT_HOOK(void, evaluate, EVALUATE, void *engine, void *task, const torch_node *function,
            void *inputs, void *queue)
{
    if (torch_is_armed())
        pass_visit(function);
    real_evaluate()(engine, task, function, inputs, queue);
}

GB_HOT_HOOK(torch_vector, execute, EXECUTE, void *engine, const torch_vector *roots,
            void *gradients, bool keeps_graph, bool builds_graph, bool accumulates,
            const torch_vector *wanted)
{
    __attribute__((cleanup(pass_end))) pass_scope scope = {0};
    if (torch_is_armed())
        pass_begin(&scope, keeps_graph, builds_graph, accumulates ? NULL : wanted);
    torch_vector results =
        real_execute()(engine, roots, gradients, keeps_graph, builds_graph, accumulates, wanted);
    pass_visit_if_compiled(&scope, roots, wanted);
    return results;
}

/* 2.16 has one more argument. */
GB_HOT_HOOK(torch_vector, execute_2, EXECUTE "b", void *engine, const torch_vector *roots,
            void *gradients, bool keeps_graph, bool builds_graph, bool accumulates,
            const torch_vector *wanted, bool strict)
{
    __attribute__((cleanup(pass_end))) pass_scope scope = {0};
    if (torch_is_armed())
        pass_begin(&scope, keeps_graph, builds_graph, accumulates ? NULL : wanted);
    torch_vector results = real_execute_2()(engine, roots, gradients, keeps_graph, builds_graph,
                                            accumulates, wanted, strict);
    pass_visit_if_compiled(&scope, roots, wanted);
    return results;
}

/* Every result passes here on its way to Python, in inference mode too, and with the GIL held. */
static void before_wrapping(void)
{
    if (!torch_is_armed() && !torch_consider_arming(false))
        return;
    site_stats *in_pass = pass_site();
    storages_end_op(in_pass);
    if (in_pass == NULL)
        search_if_due();
}

GB_HOT_HOOK(void *, wrap_value, WRAP "N2at10TensorBaseE", void *tensor)
{
    before_wrapping();
    return real_wrap_value()(tensor);
}

GB_HOT_HOOK(void *, wrap_reference, WRAP "RKN2at10TensorBaseE", void *tensor)
{
    before_wrapping();
    return real_wrap_reference()(tensor);
}

GB_HOT_HOOK(void *, wrap_temporary, WRAP "ON2at10TensorBaseE", void *tensor)
{
    before_wrapping();
    return real_wrap_temporary()(tensor);
}
