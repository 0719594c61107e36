"""The corpus of JAX and torch.compile: each program's line, kind, cause, fix and count."""

from fnmatch import fnmatchcase

import pytest
from corpus import account_of, corpus, counter, disguised
from harness import errors, marked, query, watch

RUNTIMES = {"jax": "jax", "torch": "pytorch"}
NEW = "is a new function object each time"
WRAPPED = "is jitted through a new function object*"

# The kind, a pattern for the cause, and words of the fix.
JAX = {
    "appended_history": ("growth", "argument 1 of concatenate changed shape*(15,)", "fixed size"),
    "boolean_mask": ("growth", "argument * changed shape*", "fixed size"),
    "clear_caches_per_step": ("churn", "jax.clear_caches() threw away update", "do not call"),
    "config_by_identity": ("growth", "argument settings *identity*Settings*", "hashable by value"),
    "decorated_loop": ("churn", f"<lambda> * {NEW}", "hoist"),
    "fori_loop_bound": ("growth", "argument upper *value: 9 -> 10 -> 11 -> 12", "the bound"),
    "growing_list": ("growth", "argument states of blend changed length*11 -> 12", "its form"),
    "growing_prefix": ("growth", "argument prefix *shape*(24,) -> (25,)", "pad"),
    "jit_lambda_per_call": ("churn", f"<lambda> (*.py:13) {NEW}", "hoist"),
    "jit_of_grad_in_step": ("churn", f"loss * {WRAPPED}", "hoist"),
    "jit_of_a_pullback": ("churn", f"the jitted function {NEW}: the result of jax.vjp", "inside"),
    "kept_functions": ("growth", f"<lambda> * {NEW}", "hoist"),
    "lowered_per_request": ("churn", "argument 1 of score changed shape*(14,)", "pad"),
    "object_per_request": ("churn", f"Scorer.forward * {NEW}", "hoist"),
    "odeint_closure": ("growth", f"argument func of odeint {NEW}*", "once"),
    "partial_per_step": ("churn", f"soften * {WRAPPED}", "hoist"),
    "pmap_lambda": ("*", f"<lambda> * {NEW}", "hoist"),  # some releases never let go of it
    "pmap_static_step": ("growth", "argument step of decay changed value*11", "static"),
    "ragged_batches": ("growth", "argument batch?'mask'? *shape*(4, 136)", "pad"),
    "rate_per_epoch": ("growth", "argument rate of update changed value*0.130567", "static"),
    "scan_closure": ("churn", "scan runs outside jit*new function object*cell*", "jax.jit"),
    "scan_under_grad": ("churn", "scan runs outside jit*new function object*", "jax.jit"),
    "static_learning_rate": ("growth", "argument rate of update changed value*", "static"),
    "step_in_frozen_config": ("growth", "argument config.step *value*10 -> 11", "static"),
    "vmap_over_ragged_batches": ("growth", "argument x *shape*(12, 3) -> (13, 3)", "pad"),
    "while_loop_lambdas": ("churn", "while_loop runs outside jit*improve*", "jax.jit"),
}
JAX_LIBRARIES = {
    "eager_shard_map": ("growth", "shard_map runs outside jit*", "jax.jit"),
    "keras_compile_per_step": ("*", "*train_step is a new function object*", "compile() the"),
    "nnx_attribute": ("growth", "argument head.temperature *value*0.28243", "nnx.Variable"),
    "optimizer_per_epoch": ("growth", "argument state.tx.init *identity*", "optimizer once"),
    "shard_map_closure": ("churn", f"double * {WRAPPED}", "hoist"),
}
DYNAMO = {
    "accumulated_limit": ("churn", "argument name *value*'layer 4'", "tensor"),
    "after_graph_break": ("churn", "argument labels?'name'? of forward *'xxxxxxxx'", "tensor"),
    "backend_per_call": ("churn", "the backend of forward is a new object*", "backend once"),
    "class_per_batch": ("churn", "argument batch *class Batch is defined anew*", "class once"),
    "feature_dict": ("churn", "argument features of total changed length*", "its form"),
    "fullgraph_falls_back": ("churn", "argument name *value*'request 8'", "tensor"),
    "generated_code": ("churn", "<lambda> is *new *object*", "compile it once"),
    "global_tag": ("churn", "the global tag*value*'run-7' -> 'run-8'", "tensor"),
    "growing_list": ("churn", "argument states of attend changed length*8 -> 9", "its form"),
    "limit_hit_at_evaluation": ("churn", "8 modules share the cache of Block.*", "recompile_limit"),
    "module_attribute": ("churn", "self.phase in Net.forward changed value*'epoch 8'", "tensor"),
    "raised_limit": ("growth", "argument step of decay changed value*10 -> 11", "tensor"),
    "reset_per_step": ("churn", "forward is compiled from scratch*reset()*", "do not reset"),
    "static_shapes": ("churn", "argument tokens *shape*(2, 10) -> (2, 11)", "dynamic=True"),
    "step_label": ("churn", "argument label *value*'step-7' -> 'step-8'", "tensor"),
}
ITERATIONS = {"bloat_boolean_mask": 10}  # where one call compiles several ops


def assert_judged_rightly(python, framework, sources, expected, **options):
    copies = disguised(source.read_text() for source in sources)
    _, document = watch(python, counter("count_compiles.py"), framework, *copies, **options)
    counts = dict(
        query("""SELECT pid, count(*) FROM builds JOIN graphs ON graphs.id = graph
                 JOIN processes ON processes.id = process GROUP BY pid""")
    )
    assert document["reasons"] == []
    assert {error["file"] for error in errors(document)} <= set(map(str, copies))
    for source, copy in zip(sources, copies, strict=True):
        found = [error for error in errors(document) if error["file"] == str(copy)]
        assert [error["line"] for error in found] == marked(source, "BLOAT"), (source.name, found)
        own = account_of(copy)
        assert counts[own.pid] == own.compiles, source.name
        for error in found:
            kind, cause, fix = expected[source.stem.removeprefix("bloat_")]
            assert fnmatchcase(error["kind"], kind), source.name
            assert fnmatchcase(error["cause"], cause), source.name
            assert fix in error["fix"], source.name
            if source.stem in ITERATIONS:
                assert error["iterations"] == ITERATIONS[source.stem]
            assert (error["runtime"], error["unit"]) == (RUNTIMES[framework], "compiles")
            assert not any("probes." in frame["file"] for frame in error["stack"])


@pytest.mark.jax
@pytest.mark.parametrize("pattern", ["bloat_*", "clean_*"])
def test_jax(python, pattern):
    assert_judged_rightly(python, "jax", corpus(f"jax/{pattern}"), JAX)


@pytest.mark.wheel
def test_flax_optax_and_keras_on_jax(python):
    assert_judged_rightly(python, "jax", corpus("jax_libraries/*"), JAX_LIBRARIES)


@pytest.mark.torch
def test_dynamo(python):
    assert_judged_rightly(python, "torch", corpus("torch_compile/*"), DYNAMO)


@pytest.mark.wheel
def test_a_compiled_transformer_and_keras_on_pytorch(python):
    assert_judged_rightly(python, "torch", corpus("torch_compile_libraries/*"), {})


@pytest.mark.jax
def test_no_finding_depends_on_the_cycle_collector(python):
    names = ("bloat_object_per_request", "bloat_kept_functions", "clean_function_per_trial")
    sources = [source for name in names for source in corpus(f"jax/{name}")]
    assert_judged_rightly(python, "jax", sources, JAX, env={"NO_COLLECTOR": 1})
