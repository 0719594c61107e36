"""Runs each program in a forked child, inside graphbloat.watch().

usage: in_block.py MODULE PROGRAM...     MODULE is imported first. Each capture is PROGRAM.db.
"""

import importlib
import os
import runpy
import sys

import graphbloat

importlib.import_module(sys.argv[1])
for program in sys.argv[2:]:
    if os.fork() == 0:
        sys.argv[:] = [program]
        with graphbloat.watch(f"{program}.db"):
            variables = runpy.run_path(program, run_name="__main__")
        os._exit(0)
    assert os.wait()[1] == 0, program
