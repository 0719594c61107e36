"""Remembers enough of earlier compiles to record the next with its cause."""

from __future__ import annotations

import collections
import itertools
import re
import types
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from probes.jax.arguments import settings, signature_of
from probes.jax.callee import Callee, definition, eager_shard_map, is_in_jax
from probes.jax.causes import Settings, changed_input, changed_setting, new_function, specialized
from probes.python import host
from probes.python.causes import REMEMBERED_BUILDS, difference
from probes.python.events import FIRST, Cause, Change, Fate, Role, record_build
from probes.python.signature import Signature

RUNTIME = host.runtime_number("jax")
COUNTS_OF_HELD = (8, 16, 32, 64, 128)  # each looks at many objects


# What is in these only labels or configures a call, which may hold the program's whole loop.
DECORATORS = ("config.py", "profiler.py", "source_info_util.py", "xla_metadata.py")

numbers = itertools.count(1)


class Cache:
    """The compiles that JAX keeps for one function object, or for one of its own ops."""

    def __init__(self, functions: Sequence[Any]) -> None:
        self.number = next(numbers)
        self.references = [weakref.ref(one) for one in functions if type(one).__weakrefoffset__]
        self.builds: list[int] = []
        self.digests: set[int] = set()
        self.last_signature = Signature()
        self.last_settings: Settings = {}

    def is_alive(self) -> bool:
        return all(reference() is not None for reference in self.references)


class Series:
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


class Build(NamedTuple):
    site: int
    name: str
    code: object
    role: Role
    cache: Cache
    cause: Cause
    held: int = 0


def normalized(name: str) -> str:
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


class History:
    def __init__(self) -> None:
        self.caches: dict[object, Cache] = {}
        self.series: dict[object, Series] = collections.defaultdict(Series)
        self.latest: dict[str, int] = {}
        self.clearings = 0
        self.occasion = 0
        self.built_on_occasion: dict[str, Build] = {}

    def clear(self) -> None:
        self.clearings += 1
        for key in list(self.caches):
            self.drop(key)

    def begin_block(self) -> None:
        """Functions that the program holds from before are not the block's."""
        for series in self.series.values():
            series.functions.clear()

    def drop(self, key: object) -> None:
        cache = self.caches.pop(key, None)
        for number in cache.builds if cache is not None else ():
            host.fate(RUNTIME, number, Fate.DROPPED)

    def cache_of(self, key: object) -> Cache | None:
        cache = self.caches.get(key)
        if cache is None or cache.is_alive():
            return cache
        self.drop(key)
        return None

    def latest_build(self, functions: Sequence[Any], name: str) -> int:
        """JAX does not say which of a function's builds it ran."""
        cache = self.cache_of(("", *map(id, functions)))
        return cache.builds[-1] if cache and cache.builds else self.latest.get(normalized(name), 0)

    def identify(self, callee: Callee, site: int) -> Build:
        code = (callee.name, *map(definition, callee.functions))
        key = (callee.operation, *map(id, callee.functions)) if callee.functions else callee.name
        series = self.series[code, site]
        signature = signature_of(callee.arguments, callee.static, callee.traces_only_arrays)
        self.cache_of(series.key)  # drops the last function's builds, if it has died
        cache, held = self.cache_of(key), 0
        if series.cache is not cache:
            series.signatures.clear()
            if cache is not None:
                series.signatures.append(cache.last_signature)
        series.signatures.append(signature)
        if cache is None:
            cause = self.why_from_scratch(callee, series)
            cache = self.caches[key] = Cache(callee.functions)
            held = series.count_held(cache) if series.clearings == self.clearings else 0
        else:
            cause = changed_input(callee, [*series.signatures]) or changed_setting(
                callee, cache.last_settings, settings()
            )
            if callee.functions and signature.digest() in cache.digests:  # so JAX let go of it
                cache = self.caches[key] = Cache(callee.functions)
        cache.digests.add(signature.digest())
        cache.last_signature, cache.last_settings = signature, settings()
        series.cache, series.key, series.clearings = cache, key, self.clearings
        role = Role.FUNCTION if callee.functions else Role.OP
        return Build(site, callee.name, code, role, cache, cause, held)

    def why_from_scratch(self, callee: Callee, series: Series) -> Cause:
        if series.cache is None:
            return FIRST
        if series.clearings != self.clearings or not callee.functions:
            return Cause(Change.OTHER, "cache-discarded", callee.name)
        return new_function(callee)

    def record(self, callee: Callee, label: str, frame: types.FrameType | None, ns: int) -> int:
        """`label` is what JAX calls the function."""
        occasion = occasion_of(frame)
        if occasion != self.occasion or occasion == 0:
            self.occasion, self.built_on_occasion = occasion, {}
        # An eager grad compiles a function's backward pass apart, for the same reason.
        build = None if callee.functions else self.built_on_occasion.get(label)
        mapping = None if callee.functions else eager_shard_map(frame)
        build = build or self.identify(callee, host.site(mapping or frame))
        if mapping is not None and build.cause.change is Change.OTHER:
            build = build._replace(cause=Cause(Change.OTHER, "eager-shard-map"))
        if callee.functions:
            self.built_on_occasion[label] = build._replace(held=0)
        return self.send(build, label, occasion, ns)

    def record_ahead_of_time(self, label: str, arguments: Any, site: int, ns: int) -> int:
        """The program holds the result, so each is a cache of its own."""
        series = self.series[label, site]
        series.signatures.append(signature_of(arguments, set()))
        relowered = Cause(Change.FUNCTION, "function-relowered", label)
        cause = specialized(difference(label, [*series.signatures]) or relowered)
        cause = cause if len(series.signatures) > 1 else FIRST
        build = Build(site, label, label, Role.FUNCTION, Cache(()), cause)
        return self.send(build, label, 0, ns)

    def send(self, build: Build, label: str, occasion: int, ns: int) -> int:
        number = record_build(
            RUNTIME,
            build.site,
            build.name,
            code=build.code,
            cache=build.cache.number,
            cause=build.cause,
            time_ns=ns,
            role=build.role,
            occasion=occasion,
            held=build.held,
        )
        build.cache.builds.append(number)
        self.latest[normalized(label)] = number
        return number
