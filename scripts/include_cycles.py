"""Fails if C files, or the folders that hold them, include each other in a cycle.

usage: include_cycles.py FOLDER...

Run it from the top of the tree, since includes are written from there. Within each folder, a
subfolder with all that is below it (`a/b/`) is one part, and the folder's own files (`a/*`) are
another. The parts must not form a cycle.
"""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

C_SUFFIXES = {".c", ".h", ".cc", ".cu"}
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')


class Include(NamedTuple):
    file: Path
    line: int
    header: Path


# For each file or part, those that it depends on, each with one include that shows it.
Graph = dict[str, dict[str, Include]]
Cycle = dict[str, Include]


def includes_in(file: Path) -> Iterator[Include]:
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
        if match := INCLUDE.match(line):
            beside = file.parent / match[1]
            header = beside if beside.exists() else Path(match[1])
            yield Include(file, number, Path(os.path.relpath(header)))


def part_of(file: Path, other: Path) -> str:
    """The part that holds `file`, in the deepest folder that also holds `other`."""
    apart = [folder for folder in file.parents if folder not in other.parents]
    return f"{apart[-1]}/" if apart else f"{file.parent}/*"


def shortest_cycle(graph: Graph, start: str) -> Cycle:
    """The members of a shortest cycle through `start`, in order. It is empty if there is none."""
    paths: deque[tuple[str, Cycle]] = deque([(start, {})])
    seen = {start}
    while paths:
        node, path = paths.popleft()
        for target, include in graph.get(node, {}).items():
            if target == start:
                return {**path, node: include}
            if target not in seen:
                seen.add(target)
                paths.append((target, {**path, node: include}))
    return {}


def cycles_in(graph: Graph) -> list[Cycle]:
    cycles = [cycle for node in graph if (cycle := shortest_cycle(graph, node))]
    return list({frozenset(cycle): cycle for cycle in reversed(cycles)}.values())


def main(roots: list[Path]) -> int:
    if not roots or not all(root.is_dir() for root in roots):
        print("usage: include_cycles.py FOLDER...", file=sys.stderr)
        return 2
    graph: Graph = {}
    for file in sorted(f for root in roots for f in root.rglob("*") if f.suffix in C_SUFFIXES):
        for include in includes_in(file):
            header = include.header
            graph.setdefault(str(file), {}).setdefault(str(header), include)
            if header.parent != file.parent:
                targets = graph.setdefault(part_of(file, header), {})
                targets.setdefault(part_of(header, file), include)

    cycles = cycles_in(graph)
    for cycle in cycles:
        print("include cycle:", " -> ".join([*cycle, next(iter(cycle))]))
        for include in cycle.values():
            print(f"  {include.file}:{include.line} includes {include.header}")
    return 1 if cycles else 0


if __name__ == "__main__":
    sys.exit(main([Path(os.path.relpath(word)) for word in sys.argv[1:]]))
