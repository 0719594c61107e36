"""Remembers enough of earlier compiles to record the next with its cause."""

from __future__ import annotations

import collections
import itertools
import os
import re
import types
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from probes.jax.arguments import signature_of
from probes.jax.callee import Callee, code_of, eager_shard_map, is_in_jax, name_of
from probes.python import host
from probes.python.causes import REMEMBERED_BUILDS, difference
from probes.python.events import FIRST, Cause, Change, Fate, Role, Runtime, record_build
from probes.python.signature import Signature

COUNTS_OF_HELD = (8, 16, 32, 64, 128)  # each may take a pass over the heap


# What is in these only labels or configures a call, which may hold the program's whole loop.
DECORATORS = ("config.py", "profiler.py", "source_info_util.py", "xla_metadata.py")

EAGER_SHARD_MAP = Cause(
    Change.OTHER, "shard_map runs outside jit, and so compiles each of its ops again at every call"
)

numbers = itertools.count(1)


class Cache:
    """The compiles that JAX keeps for one function object, or for one of its own ops."""

    def __init__(self, functions: Sequence[Any]) -> None:
        self.number = next(numbers)
        self.references = [weakref.ref(one) for one in functions if type(one).__weakrefoffset__]
        self.builds: list[int] = []
        self.digests: set[int] = set()
        self.last_signature = Signature()

    def is_alive(self) -> bool:
        return all(reference() is not None for reference in self.references)


class Place:
    """The last few compiles of one piece of code at one site."""

    def __init__(self) -> None:
        self.signatures: collections.deque[Signature] = collections.deque(maxlen=REMEMBERED_BUILDS)
        self.cache: Cache | None = None
        self.key: object = None
        self.clearings = 0
        self.functions: list[weakref.ref[Any]] = []

    def count_held(self, new: Cache) -> int:
        """Takes note of a new function. Returns how many the program holds, or 0 for unknown."""
        if not new.references or len(self.functions) == COUNTS_OF_HELD[-1]:
            return 0
        self.functions.append(new.references[-1])
        count = len(self.functions)
        if count not in COUNTS_OF_HELD:
            return 0
        alive = sum(reference() is not None for reference in self.functions)
        return max(1, host.count_reachable(*self.functions) if 2 * alive > count else alive)


class Identity(NamedTuple):
    site: int
    name: str
    code: object
    role: Role
    cache: Cache
    cause: Cause
    held: int = 0


def plain(name: str) -> str:
    """The same for a function and for the module that it is lowered to."""
    return re.sub(r"^(jit|pmap)(?=[_(])|[\W_]", "", name.rpartition(".")[2])


def occasion_of(frame: types.FrameType | None) -> int:
    """Numbers the outermost call into JAX. A frame has no weak reference, so it gets a local."""
    outermost = None
    while frame is not None:
        if is_in_jax(frame.f_code) and not frame.f_code.co_filename.endswith(DECORATORS):
            outermost = frame
        frame = frame.f_back
    return int(outermost.f_locals.setdefault("<occasion>", next(numbers))) if outermost else 0


def definition(function: Any) -> tuple[str, int, str]:
    code = code_of(function)
    if code is None:
        return "", 0, type(function).__name__
    return code.co_filename, code.co_firstlineno, code.co_name


def new_function(callee: Callee) -> Cause:
    function = callee.functions[-1]
    file, line, _ = definition(function)
    subject = f"{name_of(function, callee.name)} ({os.path.basename(file)}:{line})"
    if callee.operation:
        sentence = f"{callee.operation} runs outside jit, and gets a new function object each time"
        return Cause(Change.FUNCTION, f"{sentence}: {subject}")
    if f"{os.sep}keras{os.sep}" in file:
        sentence = f"{callee.name} is a new function object after each compile(), or for each model"
    elif getattr(function, "__code__", None) is code_of(function):
        sentence = f"{subject} is a new function object each time"
    else:
        sentence = f"{subject} is jitted through a new function object each time, such as a "
        sentence += "partial, a bound method, an instance or the result of grad"
    return Cause(Change.FUNCTION, sentence)


def unexplained(callee: Callee) -> Cause:
    return Cause(
        Change.OTHER,
        f"{callee.name} is compiled again though its arguments look the same: a setting of JAX, a "
        "mesh or a transformation around it has changed",
    )


class History:
    def __init__(self) -> None:
        self.caches: dict[object, Cache] = {}
        self.places: dict[object, Place] = collections.defaultdict(Place)
        self.latest: dict[str, int] = {}
        self.clearings = 0
        self.occasion = 0
        self.built_on_occasion: dict[str, Identity] = {}

    def clear(self) -> None:
        self.clearings += 1
        for key in list(self.caches):
            self.drop(key)

    def drop(self, key: object) -> None:
        cache = self.caches.pop(key, None)
        for number in cache.builds if cache is not None else ():
            host.fate(Runtime.JAX, number, Fate.DROPPED)

    def cache_of(self, key: object) -> Cache | None:
        cache = self.caches.get(key)
        if cache is None or cache.is_alive():
            return cache
        self.drop(key)
        return None

    def latest_build(self, functions: Sequence[Any], name: str) -> int:
        """JAX does not say which of a function's builds it ran."""
        cache = self.cache_of(("", *map(id, functions)))
        return cache.builds[-1] if cache and cache.builds else self.latest.get(plain(name), 0)

    def identify(self, callee: Callee, site: int) -> Identity:
        code = (callee.name, *map(definition, callee.functions))
        key = (callee.operation, *map(id, callee.functions)) if callee.functions else callee.name
        place = self.places[code, site]
        signature = signature_of(callee.arguments, callee.static)
        self.cache_of(place.key)  # drops the last function's builds, if it has died
        cache, held = self.cache_of(key), 0
        if place.cache is not cache:
            place.signatures.clear()
            if cache is not None:
                place.signatures.append(cache.last_signature)
        place.signatures.append(signature)
        if cache is None:
            cause = self.why_from_scratch(callee, place)
            cache = self.caches[key] = Cache(callee.functions)
            held = place.count_held(cache) if place.clearings == self.clearings else 0
        else:
            cause = difference(callee.name, [*place.signatures]) or unexplained(callee)
            if callee.functions and signature.digest() in cache.digests:  # so JAX let go of it
                cache = self.caches[key] = Cache(callee.functions)
        cache.digests.add(signature.digest())
        cache.last_signature = signature
        place.cache, place.key, place.clearings = cache, key, self.clearings
        role = Role.FUNCTION if callee.functions else Role.OP
        return Identity(site, callee.name, code, role, cache, cause, held)

    def why_from_scratch(self, callee: Callee, place: Place) -> Cause:
        if place.cache is None:
            return FIRST
        if place.clearings != self.clearings or not callee.functions:
            return Cause(Change.OTHER, f"jax.clear_caches() threw away {callee.name}")
        return new_function(callee)

    def record(self, callee: Callee, label: str, frame: types.FrameType | None, ns: int) -> int:
        """`label` is what JAX calls the function."""
        occasion = occasion_of(frame)
        if occasion != self.occasion or occasion == 0:
            self.occasion, self.built_on_occasion = occasion, {}
        # An eager grad compiles a function's backward pass apart, for the same reason.
        which = None if callee.functions else self.built_on_occasion.get(label)
        mapping = None if callee.functions else eager_shard_map(frame)
        which = which or self.identify(callee, host.site(mapping or frame))
        if mapping is not None and which.cause.change is Change.OTHER:
            which = which._replace(cause=EAGER_SHARD_MAP)
        if callee.functions:
            self.built_on_occasion[label] = which._replace(held=0)
        return self.announce(which, label, occasion, ns)

    def record_ahead_of_time(self, label: str, arguments: Any, site: int, ns: int) -> int:
        """The program holds the result, so each is a cache of its own."""
        place = self.places[label, site]
        place.signatures.append(signature_of(arguments, set()))
        anew = f"{label} is lowered and compiled anew each time, as a new function object or with "
        anew += "a new static argument"
        cause = difference(label, [*place.signatures]) or Cause(Change.FUNCTION, anew)
        cause = cause if len(place.signatures) > 1 else FIRST
        which = Identity(site, label, label, Role.FUNCTION, Cache(()), cause)
        return self.announce(which, label, 0, ns)

    def announce(self, which: Identity, label: str, occasion: int, ns: int) -> int:
        number = record_build(
            Runtime.JAX,
            which.site,
            which.name,
            code=which.code,
            cache=which.cache.number,
            cause=which.cause,
            time_ns=ns,
            role=which.role,
            occasion=occasion,
            held=which.held,
        )
        which.cache.builds.append(number)
        self.latest[plain(label)] = number
        return number
