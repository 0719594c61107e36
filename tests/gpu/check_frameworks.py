"""--gpu sees a framework's kernels, and changes none of its results."""

import sys
import unittest
from importlib.util import find_spec

import host
from case import JOBS, Case, counts

LAUNCHES = 137
ELEMENTS = 1_000_003


def job(name):
    return sys.executable, JOBS / name, host.device(), LAUNCHES, ELEMENTS


class Frameworks(Case):
    launcher = staticmethod(host.for_frameworks)

    def watch_unharmed(self, *command):
        bare = self.execute(*command)
        watched, report = self.watch(*command)
        self.assertNotEqual(bare.stdout, "")
        self.assertEqual(watched.stdout, bare.stdout)
        self.assertNotEqual(report["verdict"], "bloat")
        return report

    def assert_seen(self, report):
        work = self.work_in(report)
        self.assertEqual(list(counts(work["by_kernel"]).values()).count(LAUNCHES), 1)
        copied = counts(work["by_direction"], "bytes")
        self.assertGreaterEqual(copied["host to device"], 4 * ELEMENTS)
        self.assertGreaterEqual(copied["device to host"], 4 * ELEMENTS)

    def test_pytorch(self):
        self.assert_seen(self.watch_unharmed(*job("torch_job.py")))

    def test_pytorch_with_its_own_profiler(self):
        """The job prints whether its profiler saw kernels. Ours are those from before it began."""
        report = self.watch_unharmed(*job("torch_job.py"), "profiled")
        self.assertIn("took CUPTI over", report["gpu"]["problem"] or "")
        copied = counts(report["gpu"]["work"]["by_direction"], "bytes")
        self.assertGreater(copied["host to device"], 0)

    @unittest.skipUnless(find_spec("jax_cuda13_plugin"), "JAX for CUDA 13 is not installed")
    def test_jax(self):
        self.assert_seen(self.watch_unharmed(*job("jax_job.py")))
