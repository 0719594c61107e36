"""Finds the manual's pages, and the fenced blocks in one."""

import re
from dataclasses import dataclass

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    language: str
    text: str
    span: tuple[int, int]  # of the text, in the page


def blocks_of(text):
    return [Block(found[1], found[2], found.span(2)) for found in FENCE.finditer(text)]


def name_of(page):
    return str(page.relative_to(ROOT))
