"""Sums the results of Check (TAP files) and pytest (JUnit files) into one closing line."""

from __future__ import annotations

import sys
from pathlib import Path
from xml.etree import ElementTree


def outcomes(path: Path) -> list[bool]:
    """Whether each test passed. A skipped test has not, and nor has a run that left no results."""
    if not path.exists():
        return [False]
    if path.suffix == ".tap":
        lines = path.read_text(errors="replace").splitlines()
        found = [line.startswith("ok ") for line in lines if line.startswith(("ok ", "not ok "))]
    else:
        bad = {"failure", "error", "skipped"}
        cases = ElementTree.parse(path).iter("testcase")
        found = [not any(part.tag in bad for part in case) for case in cases]
    return found or [False]


def main(names: list[str]) -> int:
    results = [passed for name in names for passed in outcomes(Path(name))]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
