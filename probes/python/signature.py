"""Describes a call's arguments as far as a compiler's cache looks at them.

A signature holds text and numbers only, so it keeps nothing alive. Making one reads no tensor's
data, and calls no `__repr__`, `__eq__`, `__hash__` or property of the program's. However large a
value is, only a bounded part of it is read.
"""

from __future__ import annotations

import enum
import sys
import types
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

MAX_PARTS = 4000  # of one argument
MAX_DEPTH = 16
MAX_VALUE = 40  # characters that are shown
MAX_READ = 256  # of the characters, bytes or digits of one value, and of items told apart
SCALARS: tuple[Any, ...] = (type(None), bool, int, complex, str, bytes)
SCALAR_IDS = {id(kind) for kind in (*SCALARS, float)}  # hashing a class could run its metaclass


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
    return issubclass(type(value), kinds)


def shortened(text: str, limit: int = MAX_VALUE) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}...{text[3 - limit // 2 :]}"


def first(items: Iterable[Any]) -> Iterator[Any]:
    return islice(items, MAX_PARTS)


def ends_of(value: Any, kind: Any, count: int) -> Any:
    """A str, bytes, tuple or list, less all but `count` items at each end."""
    if kind.__len__(value) <= 2 * count:
        return kind.__getitem__(value, slice(None))
    return kind.__getitem__(value, slice(count)) + kind.__getitem__(value, slice(-count, None))


def attributes(value: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for kind in type(value).__mro__[:-1]:
        for name, slot in vars(kind).items():
            is_dictionary = name == "__dict__" and is_a(
                slot, types.GetSetDescriptorType, types.MemberDescriptorType
            )
            try:
                if is_dictionary:
                    own = slot.__get__(value)
                    found.update(first(dict.items(own) if is_a(own, dict) else own.items()))
                elif type(slot) is types.MemberDescriptorType:
                    found[name] = slot.__get__(value)
            except AttributeError:
                continue
    return found


def literal(value: Any) -> str | None:
    """The text of a plain value, or None for anything else."""
    if is_a(value, enum.Enum):
        return f"{type(value).__name__}.{attributes(value).get('_name_')}"
    if is_a(value, int) and int.bit_length(value) > 4 * MAX_READ:
        return f"...{int.__and__(value, 16**MAX_READ - 1):x}"
    if type(value) is int and value.bit_length() > 128:
        return hex(value)
    if is_a(value, float):
        return repr(float(float.__format__(value, ".6g")))
    for kind in SCALARS:
        if is_a(value, kind):
            part = ends_of(value, kind, MAX_READ) if kind in (str, bytes) else value
            return str(kind.__repr__(part))
    numpy = sys.modules.get("numpy")
    if numpy is not None and type(value).__module__.startswith(("numpy", "ml_dtypes")):
        is_plain = is_a(value, numpy.generic, numpy.dtype) and value.itemsize <= MAX_READ
        return str(value) if is_plain else None
    return None


def token_of(value: Any) -> int:
    """Tells apart values that `literal` rounds or cuts. A text computes its hash only once."""
    kinds: tuple[Any, ...] = float, str, bytes
    return next((kind.__hash__(value) for kind in kinds if is_a(value, kind)), 0)


def key_text(key: object) -> str:
    return f"[{shortened(literal(key) or type(key).__name__)}]"


def items_of(value: Any) -> list[tuple[str, Any]]:
    """Names the first items of a list or tuple."""
    named = (vars(kind)["_fields"] for kind in type(value).__mro__ if "_fields" in vars(kind))
    fields = next(named, ())
    items = list.__iter__(value) if is_a(value, list) else tuple.__iter__(value)
    return [
        (f".{fields[index]}" if index < len(fields) else f"[{index}]", item)
        for index, item in enumerate(first(items))
    ]


def length_of(value: Any) -> int:
    return list.__len__(value) if is_a(value, list) else tuple.__len__(value)


def is_table(value: Any) -> bool:
    """Whether it is a long sequence of scalars, which is described as one value."""
    if type(value) not in (tuple, list) or len(value) <= MAX_READ:
        return False
    return SCALAR_IDS.issuperset(map(id, map(type, ends_of(value, type(value), MAX_PARTS))))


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
        texts = (key_text(key)[1:-1] for key in first(keys))
        self.note(path, Aspect.KEYS, "{" + ", ".join(texts) + "}")

    def note_table(self, path: str, table: Any) -> None:
        shown = [shortened(literal(item) or "") for item in ends_of(table, type(table), 2)]
        text = "({}, {}, ..., {}, {})".format(*shown)
        self.note(path, Aspect.LENGTH, str(len(table)))
        self.note(path, Aspect.VALUE, text, hash(tuple(ends_of(table, type(table), MAX_PARTS))))

    def add_static(self, path: str, value: Any, depth: int = 0) -> None:
        """For a value that the cache compares with `==`."""
        if not self.has_room(depth):
            return
        text, kind = literal(value), type(value)
        parts: Iterable[tuple[str, Any]] = ()
        if text is not None:
            self.note(path, Aspect.VALUE, text, token_of(value))
        elif kind is tuple and len(value) <= 8 and all(literal(item) for item in value):
            texts = ", ".join(literal(item) or "" for item in value)
            text = f"({texts},)" if len(value) == 1 else f"({texts})"
            self.note(path, Aspect.VALUE, text, hash(tuple(map(token_of, value))))
        elif is_table(value):
            self.note_table(path, value)
        elif is_named_pair(value):
            parts = [(f".{shortened(value[0])}", value[1])]
        elif is_a(value, tuple, list):
            parts = items_of(value)
            self.note(path, Aspect.LENGTH, str(length_of(value)))
        elif is_a(value, dict):
            self.note_keys(path, dict.keys(value))
            parts = ((key_text(key), item) for key, item in dict.items(value))
        elif kind is frozenset:
            texts = str(sorted(key_text(item)[1:-1] for item in first(value)))
            self.note(path, Aspect.VALUE, texts, len(value))
            self.parts_left -= len(value)
        elif kind is types.MethodType:
            self.note(path, Aspect.IDENTITY, "method", id(value.__self__) ^ id(value.__func__))
        elif not any("__eq__" in vars(base) for base in kind.__mro__[:-1]):
            self.note(path, Aspect.IDENTITY, kind.__name__, id(value))
        else:
            self.note(path, Aspect.TYPE, kind.__name__)
            fields = attributes(value).items()
            parts = ((f".{name}", item) for name, item in fields if name not in ("_id", "_state"))
        for name, item in islice(parts, max(self.parts_left, 0)):
            self.add_static(path + name, item, depth + 1)
