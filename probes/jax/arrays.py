"""Counts the bytes of JAX's live arrays by line, now and then, between two calls."""

from __future__ import annotations

import collections
import sys
import weakref
from typing import Any

from probes.python import host

BYTES_WORTH_A_SITE = 64 << 10
MOST_TRACEBACKS = 4096

# A line's holder is sought once it has risen in this many samples and to this many bytes, and again
# each time that it has four times as much.
RISES_BEFORE_SEARCH = 3
BYTES_BEFORE_SEARCH = 4 << 20

Array = Any


class Line:
    """The arrays that one site has made, from sample to sample."""

    def __init__(self) -> None:
        self.bytes = self.at_peak = self.most_bytes = self.most_arrays = 0
        self.rises = self.stalls = self.last_rise = 0  # in samples, and the last in calls
        self.oldest: weakref.ref[Array] | None = None
        self.next_search = BYTES_BEFORE_SEARCH

    def update(self, arrays: list[Array], size: int, calls: int) -> None:
        self.bytes = size
        if size <= self.most_bytes:
            self.stalls += 1
            return
        self.most_bytes, self.most_arrays, self.last_rise = size, len(arrays), calls
        self.rises, self.stalls = self.rises + 1, 0
        self.oldest = weakref.ref(arrays[0])

    def is_window(self) -> bool:
        """It has stopped rising, and has as much as before in newer arrays."""
        is_oldest_gone = self.oldest is not None and self.oldest() is None
        return self.stalls > 0 and self.bytes == self.most_bytes and is_oldest_gone

    def is_due(self) -> bool:
        return self.rises >= RISES_BEFORE_SEARCH and self.bytes >= self.next_search


sites: dict[Any, int] = {}  # by traceback
lines: dict[int, Line] = collections.defaultdict(Line)
parameter_sites: set[int] = set()


def forget_arrays() -> None:
    sites.clear()
    lines.clear()


def site_of(traceback: Any) -> int:
    """JAX's own frames are left out: a function's first call has more of them than later ones."""
    if traceback not in sites:
        if len(sites) == MOST_TRACEBACKS:
            sites.clear()
        frames = traceback.frames
        site = sites[traceback] = host.site_of_lines(
            *(
                (frame.file_name, frame.function_name.rpartition(".")[2], frame.line_num)
                for frame in frames
                if "/jax/_src/" not in frame.file_name
            )
        )
        if any(frame.file_name.endswith("/initializers.py") for frame in frames):
            parameter_sites.add(site)
    return sites[traceback]


def live_arrays() -> list[Array]:
    """Oldest first. Asking for a back end would start it."""
    bridge: Any = sys.modules.get("jax._src.xla_bridge")
    arrays = bridge.get_backend().live_arrays() if getattr(bridge, "_backends", None) else []
    return [array for array in reversed(arrays) if not array.is_deleted()]


def by_site(arrays: list[Array], sizes: dict[int, int]) -> dict[int, list[Array]]:
    by_traceback = collections.defaultdict(list)
    for array in arrays:
        by_traceback[array.traceback].append(array)
    grouped: dict[int, list[Array]] = collections.defaultdict(list)
    for traceback, group in by_traceback.items():
        if traceback is not None and sum(sizes[id(one)] for one in group) >= BYTES_WORTH_A_SITE:
            grouped[site_of(traceback)] += group
    return grouped


def sample(calls: int) -> tuple[int, type | None, tuple[tuple[int, int, int], ...]]:
    """Records what is live. `host.sample_with` describes the result."""
    arrays = live_arrays()
    sizes = {id(array): array.nbytes for array in arrays}
    grouped = by_site(arrays, sizes)
    is_peak = host.array_bytes(sum(sizes.values()))
    held = (site for site, line in lines.items() if line.bytes + line.at_peak > 0)
    for site in {*grouped, *held}:
        line, group = lines[site], grouped.get(site, [])
        line.update(group, sum(sizes[id(array)] for array in group), calls)
        line.at_peak = line.bytes if is_peak else line.at_peak
        host.site_bytes(site, line.bytes, line.at_peak)
    for site, line in lines.items():
        if line.rises >= RISES_BEFORE_SEARCH and site not in parameter_sites:
            is_set_up = 2 * line.last_rise < calls and line.bytes > 0
            host.site_pile(site, line.most_arrays, line.most_bytes, line.is_window(), is_set_up)
    due = {site for site in grouped if lines[site].is_due() and site not in parameter_sites}
    if not due:
        return len(arrays), None, ()
    for site in due:
        lines[site].next_search = 4 * lines[site].bytes
    site_by_id = {id(array): site for site in due for array in grouped[site]}
    facts = [(key, site_by_id.get(key, 0), size) for key, size in sizes.items()]
    return len(arrays), type(arrays[0]), tuple(facts)
