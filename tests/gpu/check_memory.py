"""On the device, PyTorch's keepers are named, and their bytes are those of its own allocator."""

import json
import sys

import host
from case import JOBS, Case

KEEPERS = JOBS / "keepers.py"
HOLDERS = {"predict": "outputs", "score": "losses", "penalize": "gradients"}


def line_marked(mark):
    lines = KEEPERS.read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))
    return number


def errors_of(report):
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    return {((each["holder"] or {}).get("path"), each["line"]): each for each in errors}


class Memory(Case):
    launcher = staticmethod(host.for_frameworks)

    def test_keepers_and_their_bytes(self):
        result, report = self.watch(sys.executable, KEEPERS, host.device(), flags=())
        own, errors = json.loads(result.stdout), errors_of(report)
        places = {step: (holder, line_marked(holder)) for step, holder in HOLDERS.items()}
        pairs = {"peak": (report["totals"]["peak_tensor_bytes"], own["peak"])}
        for step, place in places.items():
            pairs[step] = errors.get(place, {}).get("kept_bytes"), own["growth"][step]
        for name, (ours, theirs) in pairs.items():
            self.figures[name] = {"graphbloat": ours, "allocator": theirs}
        self.assertEqual((report["reasons"], set(errors)), ([], set(places.values())))
        tolerance = 0.05 if host.is_rehearsal() else 0.02  # malloc counts more than tensors
        for name, (ours, theirs) in pairs.items():
            self.assertAlmostEqual(ours / theirs, 1, delta=tolerance, msg=name)

    def test_a_death_from_lack_of_memory_names_what_held_it(self):
        command = sys.executable, KEEPERS, host.device(), "until-it-dies"
        result, report = self.watch(*command, flags=(), status=1)
        self.assertRegex(result.stderr, "CUDA out of memory|can't allocate memory")
        errors = errors_of(report)
        self.assertEqual(list(errors), [("outputs", line_marked("until-it-dies"))])
        (kept,) = (finding["kept_bytes"] for finding in errors.values())
        self.figures["kept_bytes"] = kept
        each = 4 * 16384 * (256 + 256 + 1)  # the input, the hidden layer and the output
        self.assertAlmostEqual(kept, each * int(result.stdout.split()[-1]), delta=each)
        self.assertIn("out-of-memory", [finding["kind"] for finding in report["findings"]])
