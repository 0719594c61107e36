"""Finds the line that makes a PyTorch, JAX or TensorFlow graph grow.

    with graphbloat.watch() as report:
        train()
    report.check()

Importing this package does nothing to the process. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from typing import Any

from graphbloat._block import watch
from graphbloat._command import Error
from graphbloat._report import Report, load

__all__ = ["Error", "Report", "load", "watch"]


def load_ipython_extension(shell: Any) -> None:
    """Makes `%load_ext graphbloat` add the cell magic `%%graphbloat`."""
    from graphbloat._notebook import register_magic

    register_magic(shell)
