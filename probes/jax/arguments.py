"""Makes the signature of a call in JAX, whose arguments are trees of arrays, or static."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from probes.python.signature import (
    MAX_PARTS,
    Aspect,
    Signature,
    attributes,
    first,
    is_a,
    items_of,
    key_text,
    length_of,
    literal,
)


def array_in(leaf: Any) -> Any:
    """Under an eager vmap or grad, what is compiled for is the array that the tracer stands for."""
    fields = attributes(leaf) if type(leaf).__name__.endswith("Tracer") else {}
    inner = fields.get("val", fields.get("primal"))
    return leaf if inner is None else array_in(inner)


def add_leaf(signature: Signature, path: str, leaf: Any) -> None:
    is_number = type(leaf) in (bool, int, float, complex)
    dtype = f"Python {type(leaf).__name__}" if is_number else str(getattr(leaf, "dtype", "?"))
    if getattr(getattr(leaf, "aval", None), "weak_type", False):
        dtype = f"weak {dtype}"
    signature.note(path, Aspect.SHAPE, str(tuple(getattr(leaf, "shape", ()))))
    signature.note(path, Aspect.DTYPE, dtype)
    if type(leaf).__name__ == "ArrayImpl":
        placement = getattr(leaf.sharding, "spec", "one device")
        signature.note(path, Aspect.PLACEMENT, str(placement) if leaf.committed else "uncommitted")


def named_children(node: Any, children: list[Any]) -> Iterator[tuple[str, Any]]:
    if is_a(node, tuple, list):
        names = [name for name, _ in items_of(node)]
    elif (
        is_a(node, dict)
        and len(children) < MAX_PARTS
        and all(type(key) is str for key in dict.keys(node))
    ):
        names = [key_text(key) for key in (sorted(node) if type(node) is dict else dict.keys(node))]
    else:
        by_identity = {id(value): f".{name}" for name, value in attributes(node).items()}
        names = [by_identity.get(id(child), f"[{index}]") for index, child in enumerate(children)]
    if len(names) != len(children):
        names = [f"[{index}]" for index in range(len(children))]
    return zip(names, children)


def add_metadata(signature: Signature, path: str, node: Any, metadata: Any) -> None:
    """A node's static part, such as the `apply_fn` and `tx` of Flax's TrainState."""
    names = {id(value): name for name, value in attributes(node).items()}
    if type(metadata) is tuple and any(id(part) in names for part in first(metadata)):
        for index, part in enumerate(first(metadata)):
            signature.add_static(f"{path}.{names.get(id(part), index)}", part)
    elif any("equinox" in kind.__module__ for kind in type(node).__mro__):
        fields = vars(type(node)).get("__dataclass_fields__", {})
        for name, value in attributes(node).items():
            if name in fields and fields[name].metadata.get("static"):
                signature.add_static(f"{path}.{name}", value)
    elif metadata is not None:
        signature.add_static(path, metadata)


def is_array(leaf: Any) -> bool:
    return is_a(
        leaf, sys.modules["jax"].Array, sys.modules["numpy"].ndarray, sys.modules["numpy"].generic
    ) or type(leaf).__name__.endswith(("Tracer", "ArrayImpl"))


def add_tree(signature: Signature, path: str, tree: Any, only_arrays: bool, depth: int = 0) -> None:
    if not signature.has_room(depth):
        return
    level = sys.modules["jax.tree_util"].default_registry.flatten_one_level(tree)
    if level is None and only_arrays and not is_array(tree):
        signature.add_static(path, tree, depth)
        return
    if level is None:
        add_leaf(signature, path, array_in(tree))
        return
    children = list(first(level[0]))
    if is_a(tree, dict):
        signature.note_keys(path, sorted(first(dict.keys(tree)), key=key_text))
    elif is_a(tree, tuple, list):
        signature.note(path, Aspect.LENGTH, str(length_of(tree)))
    else:
        signature.note(path, Aspect.TYPE, type(tree).__name__)
        add_metadata(signature, path, tree, level[1])
    for name, child in islice(named_children(tree, children), max(signature.parts_left, 0)):
        add_tree(signature, path + name, child, only_arrays, depth + 1)


def signature_of(
    arguments: dict[str, Any], static: set[str], only_arrays: bool = False
) -> Signature:
    signature = Signature()
    for name, value in arguments.items():
        signature.begin_argument()
        if name in static:
            signature.add_static(name, value)
        else:
            add_tree(signature, name, value, only_arrays)
    return signature


def settings() -> dict[str, str | None]:
    """JAX's options, as they are in this thread now. Some of them are part of its cache key."""
    options = getattr(getattr(sys.modules["jax"], "config", None), "values", {})
    return {name: literal(value) for name, value in options.items()}
