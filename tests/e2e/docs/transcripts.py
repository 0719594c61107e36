"""Follows a page of the manual as a reader would, in the current folder.

A block whose first line is a comment with a file's name is saved as that file. A `diff` block
edits the one saved file that has its old lines. In a `console` block, each `$` line is run.
"""

import re
import subprocess
from pathlib import Path

from harness import PATIENCE, ROOT
from manual_pages import blocks_of

FILE_NAME = re.compile(r"(?:# |/\* )([\w.-]*\.\w+)(?: \*/)?\n")
TIME = r"\d[\d.,]* (?:ns|us|ms|s|min|h)\b"

# Whether these appear depends on the machine, so the pages leave them out.
LIVE_WARNING = re.compile(r"^graphbloat: warning: .*\n  --> .*\n(?: +[\d=].*\n)*", re.MULTILINE)
FRAMEWORK_LOG = re.compile(r"^(?:[IWE]\d{4} |WARNING: All log messages).*\n", re.MULTILINE)


def without_times(transcript):
    """A remark on times goes whole, since its wording follows the figures."""
    transcript = re.sub(rf"(?m)^   = .*{TIME}.*$", "   = TIMES", transcript)
    transcript = re.sub(rf"(?m)^ *{TIME} +[\d.]+%|[\d.]+% of its time", "SHARE", transcript)
    return re.sub(TIME, "TIME", transcript)


def apply_diff(diff, files):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] or "\n" for line in lines if line[0] != sign) for sign in "+-")
    matches = [file for file in files if file.read_text().count(old) == 1]
    assert len(matches) == 1, f"exactly one of the page's files must have, once:\n{old}"
    matches[0].write_text(matches[0].read_text().replace(old, new))


def run_console(block):
    """Returns the block with what its commands print. `$?` is the previous command's status."""
    transcript, status = "", 0
    for command in re.findall(r"^\$ (.*)", block, re.MULTILINE):
        result = subprocess.run(
            ["bash", "-c", f"(exit {status}); {command}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
        status = result.returncode
        output = LIVE_WARNING.sub("", FRAMEWORK_LOG.sub("", result.stdout))
        output = output.replace(str(Path.cwd()), "/project").replace(f"{ROOT}/", "")
        transcript += f"$ {command}\n{output}"
    return transcript


def follow(page):
    """Returns each console block of the page's text, with its real transcript."""
    files, transcripts = set(), []
    for block in blocks_of(page):
        if name := FILE_NAME.match(block.text):
            files.add(Path(name[1]))
            Path(name[1]).write_text(block.text)
        elif block.language == "diff":
            apply_diff(block.text, files)
        elif block.language == "console":
            transcripts.append((block, run_console(block.text)))
    return transcripts


def rewritten(page, transcripts):
    """The page with its real output. A block that differs only in its times is left alone."""
    for block, transcript in reversed(transcripts):
        if without_times(transcript) != without_times(block.text):
            page = page[: block.span[0]] + transcript + page[block.span[1] :]
    return page
