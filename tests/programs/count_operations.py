"""Runs a program, and writes how many ops each of its lines made, by TensorFlow's own account.

usage: count_operations.py PROGRAM OUTPUT
"""

import collections
import json
import runpy
import sys

import tensorflow.compat.v1 as tf

program, output = sys.argv[1:]
graphs, lines = [], {}
construct = tf.Graph.__init__


def remember(graph):
    construct(graph)
    graphs.append(graph)


def note_line(op, *args, **kwargs):
    frame = sys._getframe()
    while frame is not None and frame.f_code.co_filename != program:
        frame = frame.f_back
    original(op, *args, **kwargs)
    lines[id(op.graph), op.name] = frame.f_lineno if frame is not None else 0


# Every way of making an op ends in this method, imports included.
hook = "_init" if hasattr(tf.Operation, "_init") else "__init__"
original = getattr(tf.Operation, hook)
setattr(tf.Operation, hook, note_line)
tf.Graph.__init__ = remember

runpy.run_path(program, run_name="__main__")

counts = collections.Counter(
    lines[id(graph), op.name]
    for graph in graphs
    if not graph.building_function
    for op in graph.get_operations()
)
with open(output, "w") as stream:
    json.dump(counts, stream)
