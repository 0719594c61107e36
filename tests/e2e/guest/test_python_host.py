"""The Python host gets into any Python, and stays out of the way. Stand-ins play the frameworks."""

import os
import shutil
import textwrap
from pathlib import Path

import pytest
from harness import BUILD, PACKAGES, errors, execute, marked, preload, reasons, watch, write

STAND_INS = {
    "jax/__init__.py": """
        from jax._src import compiler, lib, util
        from jax import numpy, tree_util
        jit = lib._jax.PjitFunction
        """,
    "jax/numpy.py": """
        import os
        if os.environ.pop("FAIL_ONCE", None):
            raise ImportError
        """,
    "jax/tree_util.py": "",
    "jax/_src/util.py": "def clear_all_caches(): pass",
    "jax/_src/compiler.py": "def compile_or_get_cached(backend, module): return object()",
    "jax/_src/lib.py": """
        from types import SimpleNamespace as Bag
        from jax._src import compiler

        class PjitFunction:
            def __init__(self, fun):
                self.fun, self.seen = fun, set()
            def __getstate__(self):
                return {"fun": self.fun, "function_name": "f", "static_argnums": [0]}
            def __call__(self, value):
                if value not in self.seen:
                    self.seen.add(value)
                    module = Bag(operation=Bag(attributes={"sym_name": Bag(value="jit_f")}))
                    compiler.compile_or_get_cached(None, module)
                return self.fun(value)

        _jax = Bag(PjitFunction=PjitFunction)
        """,
    "torch/__init__.py": "from torch import nn",
    "torch/nn.py": "",
    "torch/_dynamo/__init__.py": "from torch._dynamo import convert_frame",
    "torch/_dynamo/convert_frame.py": "def is_recompilation(size): return False",
}

LOOP = """
    def work():
        import jax
        step = jax.jit(lambda number: number)
        for number in range(30):
            step(number)  # BLOAT
    """


@pytest.fixture(autouse=True)
def stand_ins(in_empty_folder):
    for name, text in STAND_INS.items():
        write(PACKAGES / name, text)


def program(*parts):
    header = f"import sys; sys.path.insert(0, {str(PACKAGES.resolve())!r})\n"
    return write("job.py", header + "".join(map(textwrap.dedent, parts)))


def assert_loop_is_blamed(source, document):
    (error,) = errors(document)
    assert ([error["line"]], error["added"]) == (marked(source, "BLOAT"), 30)
    assert error["cause"].endswith("changed value: 26 -> 27 -> 28 -> 29")
    assert reasons(document) == []


@pytest.mark.parametrize("options", [[], ["-I"], ["-S", "-E"], ["-OO", "-Werror", "-Xdev"]])
def test_it_starts_whatever_the_options(any_python, options):
    source = program(LOOP, "work()")
    assert_loop_is_blamed(source, watch(any_python, *options, source)[1])


def test_it_starts_in_a_virtual_environment_beside_a_sitecustomize(any_python):
    assert execute(any_python, "-m", "venv", "--without-pip", "venv").returncode == 0
    write("custom/sitecustomize.py", "print('customized')")
    source = program(LOOP, "work()")
    result, document = watch("venv/bin/python", source, env={"PYTHONPATH": "custom"})
    assert result.stdout == "customized\n"
    assert_loop_is_blamed(source, document)


@pytest.mark.parametrize(
    "worker",
    [
        "threading.Thread",
        "multiprocessing.get_context('spawn').Process",
        "__import__('jax') and multiprocessing.get_context('fork').Process",
    ],
)
def test_it_works_in_threads_and_children(any_python, worker):
    main = f"""
        import multiprocessing, threading
        if __name__ == "__main__":
            worker = ({worker})(target=work)
            worker.start()
            worker.join()
        """
    source = program(LOOP, main)
    assert_loop_is_blamed(source, watch(any_python, source)[1])


def test_an_import_that_failed_can_be_tried_again(any_python):
    retry = """
        try:
            import jax
        except ImportError:
            for name in [name for name in sys.modules if name.startswith("jax")]:
                del sys.modules[name]
            work()
        """
    source = program(LOOP, retry)
    assert_loop_is_blamed(source, watch(any_python, source, env={"FAIL_ONCE": 1})[1])


def test_a_framework_that_is_only_imported_leaves_no_trace_even_if_it_has_changed(any_python):
    source = program("""
        before = list(sys.meta_path)
        import jax, torch._dynamo
        print(sys.meta_path == before, [name for name in sys.modules if "probes" in name])
        print(sorted(vars(jax.numpy.__loader__)))
        """)
    result = preload(any_python, source)
    assert (result.stdout, result.stderr) == ("True []\n['name', 'path']\n", "")
    assert sorted(os.listdir()) == ["env", "job.py"]


def test_a_folder_with_a_frameworks_name_starts_nothing(any_python):
    source = program("""
        import os
        before = list(sys.meta_path), set(sys.modules)
        os.listdir(sys.path[0] + "/jax")
        print(before == (sys.meta_path, set(sys.modules)))
        """)
    assert preload(any_python, source).stdout == "True\n"


def test_a_framework_that_came_in_unseen_is_a_doubt(any_python):
    Path("jaxlib").mkdir()
    shutil.copy(BUILD / "lib/libminiflow.so", "jaxlib/_jax.so")
    source = write("job.py", "import ctypes; ctypes.CDLL('./jaxlib/_jax.so')")
    _, document = watch(any_python, source)
    assert any("JAX was loaded in a way" in reason["message"] for reason in document["reasons"])


@pytest.mark.parametrize("raised", ["KeyboardInterrupt()", "SystemExit(7)", "TimeoutError(7)"])
def test_what_a_signal_raises_in_an_adapter_reaches_the_program(any_python, raised):
    source = program(f"""
        import os, signal, jax

        def handler(*_):
            raise {raised}

        def getstate(self):  # which only the adapter calls
            os.kill(os.getpid(), signal.SIGUSR1)
            while True:
                pass

        signal.signal(signal.SIGUSR1, handler)
        jax.jit.__getstate__ = getstate
        try:
            jax.jit(abs)(1)
            for _ in range(1000):
                pass
        except BaseException as error:
            print(repr(error))
        """)
    result, document = watch(any_python, source)
    assert (result.stdout, document["verdict"]) == (raised + "\n", "inconclusive")


def test_describing_an_argument_runs_none_of_the_programs_code(any_python):
    source = program("""
        import jax

        def forbidden(*_):
            print("called")

        class Touchy:
            __repr__ = __str__ = __getattribute__ = __len__ = __iter__ = forbidden
            __dict__ = property(forbidden)

        class Name(str):
            __repr__ = __str__ = __len__ = forbidden

        step, touchy = jax.jit(lambda value: None), Touchy()
        for number in range(30):
            step((touchy, Name("\\0\\udcff" + "x" * 1000 + str(number))))
        """)
    result, document = watch(any_python, source)
    (error,) = errors(document)
    assert (result.stdout, reasons(document)) == ("", [])
    assert error["cause"].startswith("argument value[1] of <lambda> changed value: '\\x00\\udcff")
    assert error["cause"].endswith("xx29'") and len(error["cause"]) < 250


@pytest.mark.parametrize(
    "large",
    [
        "tuple(range(500_000))",
        "((),) * 500_000",
        "frozenset(range(500_000))",
        "'x' * 20_000_000",
        "b'x' * 20_000_000",
        "1 << 100_000_000",
        "Holder(dict.fromkeys(range(500_000)))",
    ],
)
def test_describing_a_large_argument_takes_little_memory(any_python, large):
    source = program(f"""
        import tracemalloc, jax

        class Holder:
            __eq__, __hash__ = object.__eq__, object.__hash__
            def __init__(self, value):
                self.value = value

        step, large = jax.jit(lambda value: None), {large}
        step(0)
        tracemalloc.start()
        step(large)
        print(tracemalloc.get_traced_memory()[1])
        """)
    result, document = watch(any_python, source)
    assert (reasons(document), document["totals"]["compiles"]) == ([], 2)
    assert int(result.stdout) < 4_000_000


def test_what_changes_beside_a_large_table_is_named(any_python):
    source = program("""
        import jax
        step, table = jax.jit(lambda value: None), tuple(range(100_000))
        for number in range(30):
            step((table, number))  # BLOAT
        """)
    assert_loop_is_blamed(source, watch(any_python, source)[1])
