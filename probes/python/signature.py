"""Describes a call's arguments as far as a compiler's cache looks at them.

A signature holds text and numbers only, so it keeps nothing alive. Making one reads no tensor's
data, and calls no `__repr__`, `__eq__`, `__hash__` or property of the program's.
"""

from __future__ import annotations

import enum
import sys
import types
from collections.abc import Iterable
from typing import Any, NamedTuple

MAX_PARTS = 4000  # of one argument
MAX_DEPTH = 16
MAX_VALUE = 40  # characters
SCALARS: tuple[Any, ...] = (type(None), bool, int, complex, str, bytes)


class Aspect(enum.Enum):
    """Where several have changed, the first is likely to be the reason for the others."""

    LENGTH = enum.auto()
    KEYS = enum.auto()
    TYPE = enum.auto()
    SHAPE = enum.auto()
    VALUE = enum.auto()
    IDENTITY = enum.auto()
    DTYPE = enum.auto()
    PLACEMENT = enum.auto()


class Trait(NamedTuple):
    text: str
    token: int = 0  # tells apart what `text` does not


def is_a(value: object, *kinds: type) -> bool:
    """Unlike `isinstance`, this does not ask the object."""
    return any(base is kind for base in type(value).__mro__ for kind in kinds)


def shortened(text: str, limit: int = MAX_VALUE) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}...{text[3 - limit // 2 :]}"


def attributes(value: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for kind in type(value).__mro__[:-1]:
        for name, slot in vars(kind).items():
            is_dictionary = name == "__dict__" and is_a(
                slot, types.GetSetDescriptorType, types.MemberDescriptorType
            )
            try:
                if is_dictionary:
                    found.update(slot.__get__(value))
                elif type(slot) is types.MemberDescriptorType:
                    found[name] = slot.__get__(value)
            except AttributeError:
                continue
    return found


def literal(value: Any) -> str | None:
    """The text of a plain value, or None for anything else."""
    if is_a(value, enum.Enum):
        return f"{type(value).__name__}.{attributes(value).get('_name_')}"
    if type(value) is int and value.bit_length() > 128:
        return hex(value)
    if is_a(value, float):
        return repr(float(float.__format__(value, ".6g")))
    for kind in SCALARS:
        if is_a(value, kind):
            return str(kind.__repr__(value))
    numpy = sys.modules.get("numpy")
    if numpy is not None and type(value).__module__.startswith(("numpy", "ml_dtypes")):
        return str(value) if is_a(value, numpy.generic, numpy.dtype) else None
    return None


def key_text(key: object) -> str:
    return f"[{shortened(literal(key) or type(key).__name__)}]"


def items_of(value: Any) -> list[tuple[str, Any]]:
    """Names the items of a list or tuple."""
    named = (vars(kind)["_fields"] for kind in type(value).__mro__ if "_fields" in vars(kind))
    fields = next(named, ())
    items = list.__iter__(value) if is_a(value, list) else tuple.__iter__(value)
    return [
        (f".{fields[index]}" if index < len(fields) else f"[{index}]", item)
        for index, item in enumerate(items)
    ]


def is_named_pair(value: Any) -> bool:
    """Libraries that flatten an object often keep its attributes so."""
    return type(value) is tuple and len(value) == 2 and type(value[0]) is str


class Signature:
    def __init__(self) -> None:
        self.traits: dict[tuple[str, Aspect], Trait] = {}
        self.parts_left = MAX_PARTS

    def digest(self) -> int:
        return hash(tuple(self.traits.items()))

    def begin_argument(self) -> None:
        self.parts_left = MAX_PARTS

    def has_room(self, depth: int) -> bool:
        self.parts_left -= 1
        return self.parts_left >= 0 and depth < MAX_DEPTH

    def note(self, path: str, aspect: Aspect, text: str, token: int = 0) -> None:
        earlier = self.traits.get((path, aspect), Trait(""))
        self.traits[path, aspect] = Trait(shortened(text), hash((earlier, text, token)))

    def note_keys(self, path: str, keys: Iterable[object]) -> None:
        self.note(path, Aspect.KEYS, "{" + ", ".join(key_text(key)[1:-1] for key in keys) + "}")

    def add_static(self, path: str, value: Any, depth: int = 0) -> None:
        """For a value that the cache compares with `==`."""
        if not self.has_room(depth):
            return
        text, kind = literal(value), type(value)
        parts: Iterable[tuple[str, Any]] = ()
        if text is not None:
            self.note(path, Aspect.VALUE, text, float.__hash__(value) if is_a(value, float) else 0)
        elif kind is tuple and len(value) <= 8 and all(literal(item) for item in value):
            texts = ", ".join(literal(item) or "" for item in value)
            self.note(path, Aspect.VALUE, f"({texts},)" if len(value) == 1 else f"({texts})")
        elif is_named_pair(value):
            parts = [(f".{shortened(value[0])}", value[1])]
        elif is_a(value, tuple, list):
            parts = items_of(value)
            self.note(path, Aspect.LENGTH, str(len(parts)))
        elif is_a(value, dict):
            self.note_keys(path, dict.keys(value))
            parts = ((key_text(key), item) for key, item in dict.items(value))
        elif kind is frozenset:
            self.note(path, Aspect.VALUE, str(sorted(key_text(item)[1:-1] for item in value)))
        elif kind is types.MethodType:
            self.note(path, Aspect.IDENTITY, "method", id(value.__self__) ^ id(value.__func__))
        elif not any("__eq__" in vars(base) for base in kind.__mro__[:-1]):
            self.note(path, Aspect.IDENTITY, kind.__name__, id(value))
        else:
            self.note(path, Aspect.TYPE, kind.__name__)
            fields = attributes(value).items()
            parts = ((f".{name}", item) for name, item in fields if name not in ("_id", "_state"))
        for name, item in parts:
            self.add_static(path + name, item, depth + 1)
