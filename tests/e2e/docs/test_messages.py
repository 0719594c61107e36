"""The messages that the troubleshooting page quotes are still those of the source."""

import re

from harness import ROOT

VARYING = re.compile(r"\.\.\.|\b(?:N|COMMAND|NAME\.spool)\b|graphbloat\.db")


def source_text():
    """Adjacent string literals are joined, as the compilers do."""
    files = [
        file
        for folder in ("probes", "report", "src")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".c", ".h", ".py")
    ]
    return re.sub(r'"[\s\\]*f?"', "", "".join(file.read_text() for file in files))


def test_every_quoted_message_is_in_the_source():
    page = (ROOT / "docs/troubleshooting.md").read_text()
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    messages = [message for cell in cells for message in re.findall(r"`(.*?)`", cell)]
    parts = [part.strip() for message in messages for part in VARYING.split(message)]
    source = source_text()
    assert len(parts) > 50
    assert [part for part in parts if part not in source] == []
