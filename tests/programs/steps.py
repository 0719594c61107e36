"""steps.c, in Python."""

import _ctypes
import ctypes
import mmap
import os
import subprocess
import sys
import threading
from ctypes import POINTER, byref, c_float, c_int, c_void_p

THREADS, CHILDREN, REUSED_DESCRIPTORS, RUNS_PER_NODE = 16, 20, 8, 20
RUNS_BEGUN, RUNS_DONE, NODES_BEGUN, NODES_DONE = range(4)

miniflow = ctypes.CDLL(os.environ["MINIFLOW_LIBRARY"])
counts = [0] * 4
if os.path.exists("counts"):
    with open("counts", "r+b") as file:
        counts = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


class Node(c_void_p):
    """Unlike its base, it is returned as itself, and so is passed on at its full width."""


class Tensor(ctypes.Structure):
    _fields_ = [("type_and_shape", c_int * 8), ("data", POINTER(c_float))]


for maker in (miniflow.mf_graph_new, miniflow.mf_session_new, miniflow.mf_scalar, miniflow.mf_add):
    maker.restype = Node


class Model:
    def __init__(self):
        graph = miniflow.mf_graph_new()
        counts[NODES_BEGUN] += 1
        self.one = miniflow.mf_scalar(graph, c_float(1))
        counts[NODES_DONE] += 1
        self.session, self.result, self.sum = miniflow.mf_session_new(graph), Tensor(), 0

    def run(self, fetch):
        counts[RUNS_BEGUN] += 1
        miniflow.mf_run(self.session, None, 0, byref(fetch), 1, byref(self.result))
        counts[RUNS_DONE] += 1
        self.sum += self.result.data[0]

    def work(self, count):
        for _ in range(int(count)):
            self.run(self.one)

    def grow(self, count):
        for _ in range(int(count)):
            counts[NODES_BEGUN] += 1
            two = miniflow.mf_add(self.one, self.one)  # BLOAT
            counts[NODES_DONE] += 1
            self.run(two)

    def train(self, count):
        for _ in range(int(count)):
            self.grow(1)
            self.work(RUNS_PER_NODE - 1)


main = Model()


def amid_threads(count, act=lambda count: None):
    models = [Model() for _ in range(THREADS)]
    workers = [threading.Thread(target=model.train, args=[count]) for model in models]
    for worker in workers:
        worker.start()
    for child in [act(count) for _ in range(CHILDREN)]:
        main.sum += os.waitpid(child, 0)[1] if child else 0
    for worker, model in zip(workers, models):
        worker.join()
        main.sum += model.sum


def fork_and_grow(count):
    child = os.fork()
    if child == 0:
        main.grow(count)
        os._exit(0)
    return child


def vfork(count):
    main.sum += subprocess.call([sys.executable, "-S", __file__, f"grow={count}"])


def load_and_unload(count):
    library = ctypes.CDLL("./plugin.so")
    library.twice.restype = Node
    for _ in range(int(count)):
        main.run(library.twice(main.one))
    _ctypes.dlclose(library._handle)


def double_fork(_):
    if os.fork() or os.setsid() or os.fork():
        os._exit(0)


def reuse_descriptors(_):
    os.closerange(3, 1024)
    for index in range(REUSED_DESCRIPTORS):
        assert os.open("mine", os.O_RDWR | os.O_CREAT | os.O_APPEND) == 3 + index


def shell(command):
    main.sum += os.system(command)


def pause(_):
    print("paused", flush=True)
    sys.stdin.readline()


STEPS = {
    "work": main.work,
    "grow": main.grow,
    "train": main.train,
    "threads": amid_threads,
    "forks": lambda count: amid_threads(count, fork_and_grow),
    "vforks": lambda count: amid_threads(count, vfork),
    "unloads": lambda count: amid_threads(count, load_and_unload),
    "exec": lambda _: os.execv(sys.executable, [sys.executable, "-S", __file__, *words]),
    "double_fork": double_fork,
    "reuse_descriptors": reuse_descriptors,
    "write_descriptors": lambda _: [os.write(3 + i, b"%d" % i) for i in range(REUSED_DESCRIPTORS)],
    "chdir": os.chdir,
    "sh": shell,
    "pause": pause,
    "crash": lambda _: ctypes.string_at(8),
    "abort": lambda _: os.abort(),
    "_exit": lambda status: os._exit(int(status)),
}

words = sys.argv[1:]
while words:
    name, _, value = words.pop(0).partition("=")
    STEPS[name](value)
    print(f"sum {main.sum:.0f}", flush=True)
