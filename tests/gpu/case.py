"""What the GPU tests share. What they print is shown on failure, so it tells all that ran."""

import json
import shlex
import tempfile
import unittest
from pathlib import Path

import host

JOBS = Path(__file__).parent / "jobs"
BUILT_JOBS = host.BUILD / "tests/gpu/jobs"
EXAMPLES = host.BUILD / "examples"


def counts(shares, field="count"):
    return {share["name"]: share[field] for share in shares}


class Case(unittest.TestCase):
    maxDiff = None
    launcher = staticmethod(host.for_programs)

    def __init__(self, name):
        super().__init__(name)
        self.figures = {}  # what the test measured, for run_all.py's results

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def execute(self, *command, status=0):
        words = [str(word) for word in (*self.launcher(), *command)]
        print(f"$ {shlex.join(words)}")
        result = host.run(words, cwd=self.folder)
        print(result.stdout[-4000:] + result.stderr[-4000:])
        self.assertEqual(result.returncode, status, "the exit status")
        return result

    def watch(self, *command, flags=("--gpu",), status=0):
        """Returns the finished process and the JSON report."""
        result = self.execute(host.GRAPHBLOAT, "run", *flags, "--", *command, status=status)
        report = host.report_of(self.folder / "graphbloat.db")
        print("gpu:", json.dumps(report["gpu"])[:8000])
        return result, report

    def work_in(self, report):
        """What the GPU did, all of which must have been seen."""
        gpu = report["gpu"]
        self.assertEqual((gpu["problem"], gpu["dropped_records"]), (None, 0))
        work = gpu["work"]
        self.assertIsNotNone(work, "no work was seen")
        self.assertTrue(0 < work["busy_seconds"] <= work["seconds"])
        self.figures.update(kernels=work["kernels"], busy_seconds=work["busy_seconds"])
        return work
