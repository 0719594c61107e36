"""Just enough of miniflow, through ctypes, to make Python stacks with no framework installed."""

import ctypes
import os

_library = ctypes.CDLL(os.environ["MINIFLOW_LIBRARY"])
_pointer = ctypes.c_void_p


def _function(name, *arguments):
    function = getattr(_library, name)
    function.restype, function.argtypes = _pointer, arguments
    return function


graph = _function("mf_graph_new")()
one = _function("mf_scalar", _pointer, ctypes.c_float)(graph, 1)
session = _function("mf_session_new", _pointer)(graph)
add = _function("mf_add", _pointer, _pointer)
_run = _function("mf_run", _pointer, _pointer, ctypes.c_int, _pointer, ctypes.c_int, _pointer)


def run(node):
    _run(session, None, 0, ctypes.byref(_pointer(node)), 1, None)
