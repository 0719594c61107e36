"""Runs each program, and counts the ops that each of its lines made, by TensorFlow's own account.

usage: count_operations.py PROGRAM...
"""

import collections
import sys

import tensorflow.compat.v1 as tf
from forking import fork_each

programs = sys.argv[1:]
graphs, lines = [], {}
construct = tf.Graph.__init__


def remember(graph):
    construct(graph)
    graphs.append(graph)


def note_line(op, *args, **kwargs):
    frame = sys._getframe()
    while frame is not None and frame.f_code.co_filename not in programs:
        frame = frame.f_back
    original(op, *args, **kwargs)
    lines[id(op.graph), op.name] = frame.f_lineno if frame is not None else 0


# Every way of making an op ends in this method, imports included.
hook = "_init" if hasattr(tf.Operation, "_init") else "__init__"
original = getattr(tf.Operation, hook)
setattr(tf.Operation, hook, note_line)
tf.Graph.__init__ = remember


def count():
    kept = [graph for graph in graphs if not graph.building_function]
    made = (lines[id(graph), op.name] for graph in kept for op in graph.get_operations())
    return {"ops_by_line": collections.Counter(made)}


fork_each(programs, count)
