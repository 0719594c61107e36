"""The cell magic `%%graphbloat`."""

from __future__ import annotations

import ast
import shlex
import sys
import traceback
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from graphbloat._block import watch

USAGE = "%%graphbloat takes no argument but '-o CAPTURE'"


def running_cell(shell: Any) -> int:
    """The number that the notebook shows beside the cell."""
    numbers = getattr(shell.compile, "_filename_map", {})
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    return int(next((numbers[file] for file in files if file in numbers), shell.execution_count))


def compile_cell(shell: Any, body: str) -> list[Any]:
    """Returns code for the statements and, if the cell ends in one, for the expression."""
    source = shell.transform_cell(body)
    skipped = (
        1 + len(body) - len(body.lstrip("\n"))
    )  # the magic's line, and those that IPython drops
    source = "\n" * skipped + source
    file = shell.compile.cache(source, running_cell(shell))
    tree = shell.transform_ast(shell.compile.ast_parse(source, filename=file))
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    parts = [shell.compile(tree, file, "exec")]
    return parts + [shell.compile(ast.Expression(last.value), file, "eval")] if last else parts


def register_magic(shell: Any) -> None:
    def graphbloat(line: str, cell: str) -> object:
        """Runs the cell, and shows which of its lines bloat a graph.

        %%graphbloat [-o CAPTURE]
        """
        words = shlex.split(line, comments=True)
        if words and (len(words) != 2 or words[0] != "-o"):
            raise UsageError(USAGE)
        parts, report = compile_cell(shell, cell), None
        try:
            with watch(words[1] if words else None) as report:
                for code in parts:
                    result = eval(code, shell.user_global_ns, shell.user_ns)
        finally:
            if report is not None:
                display(report)
        return result

    shell.register_magic_function(graphbloat, "cell")
