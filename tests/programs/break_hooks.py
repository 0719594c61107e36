"""Imitates releases of a framework in which a private function has changed.

    break_hooks.py jax|torch HOW:MODULE:NAME...

For each change, forks in the middle of the import, just before the adapter would be armed. The
child makes the change, and prints what a healthy program computes. HOW is one of these:

    renamed     the name is gone, and its callers use another
    bypassed    the name is still there, but its callers use another
    repacked    the function takes its arguments in another form
"""

import gc
import importlib
import importlib.machinery
import os
import sys
import types

framework, *changes = sys.argv[1:]
AWAITED = {"jax": "jax.numpy", "torch": "torch._dynamo"}[framework]
CALLERS = ("torch._dynamo.convert_frame", "jax._src.interpreters.pxla", "jax._src.api")


def with_other_name(code, name):
    inner = (
        with_other_name(c, name) if isinstance(c, types.CodeType) else c for c in code.co_consts
    )
    names = (one + "_2" if one == name else one for one in code.co_names)
    return code.replace(co_names=tuple(names), co_consts=tuple(inner))


def redirect_callers(name):
    for one in gc.get_objects():
        if type(one) is types.FunctionType and one.__globals__.get("__name__") in CALLERS:
            one.__code__ = with_other_name(one.__code__, name)


def change(how, module, name):
    scope = vars(sys.modules[module])
    name = next(one for one in name.split("|") if one in scope)
    real = scope[name + "_2"] = scope[name]
    redirect_callers(name)
    if how == "renamed":
        del scope[name]
    elif how == "repacked":
        scope[name] = lambda packed: real(*packed[0], **packed[1])
        scope[name + "_2"] = lambda *args, **kwargs: scope[name]((args, kwargs))


def compute():
    if framework == "jax":
        import jax
        import numpy as np

        double = jax.jit(lambda x: 2 * x.sum())
        return [int(double(np.ones(size))) for size in (2, 3, 3)]
    import torch

    double = torch.compile(lambda x: 2 * x.sum(), backend="eager")
    return [int(double(torch.ones(size))) for size in (2, 3, 3)]


class Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        if framework == "torch":  # so that the children share what a first compile imports
            sys.modules["torch"]._dynamo = module
            compute()
            module.reset()
        for one in changes:
            if os.fork() == 0:
                change(*one.split(":"))
                return
            os.wait()
        os._exit(0)


class Finder:
    def find_spec(self, name, path=None, target=None):
        if name != AWAITED:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        spec.loader = Loader(name, spec.origin)
        return spec


os.environ["OMP_NUM_THREADS"] = "1"
sys.meta_path.insert(0, Finder())
importlib.import_module(AWAITED)
print(compute(), flush=True)
os._exit(0)
