"""Runs the tests that need a GPU, which are the check_*.py beside it, and ends with a tally.

usage: check.py [WORD...]     with words, only the tests whose names have one
"""

import sys
import unittest

import host

MOST_IMPORTANT_FIRST = ("check_memory", "check_frameworks", "check_miniflow", "check_cuda")


def tests(words):
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in words] or None
    modules = [loader.loadTestsFromModule(__import__(name)) for name in MOST_IMPORTANT_FIRST]
    return [test for module in modules for case in module for test in case]


def main(words):
    host.require_device()
    suite = unittest.TestSuite(tests(words))
    result = unittest.TextTestRunner(sys.stdout, verbosity=2, buffer=True).run(suite)
    failed, skipped = len(result.failures) + len(result.errors), len(result.skipped)
    passed = result.testsRun - failed - skipped
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if passed > 0 and failed == 0 else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
