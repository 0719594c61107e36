"""Every link, anchor and source path in the manual leads somewhere, and every page is linked."""

import re

import pytest
from harness import ROOT
from manual_pages import FENCE, PAGES, name_of

SOURCE_PATH = re.compile(r"`((?:probes|report|runtime|src|tests|packaging|scripts)/[\w./*-]*)`")


def prose_of(page):
    return FENCE.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each link within the repository, as a file and an anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        if "://" not in link:
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_source_files_that_a_page_names_exist(page):
    paths = SOURCE_PATH.findall(prose_of(page))
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_every_page_is_linked_from_another():
    linked = {target for page in PAGES for target, _ in links_of(page) if target != page}
    assert [name_of(page) for page in PAGES[1:] if page not in linked] == []
