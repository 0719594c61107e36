"""Finds the input that made a function compile again, by comparing signatures."""

from __future__ import annotations

import re
from collections.abc import Sequence

from probes.python.events import Cause, Change, Subject
from probes.python.signature import Aspect, Signature, shortened

REMEMBERED_BUILDS = 4
MAX_PATH = 70
FLAX_ATTRIBUTE = r"\._?graphdef\.attributes\[\d+\](\.\w+)\.value"  # as NNX stores one

CAUSES = {
    Aspect.LENGTH: (Change.OTHER, "length-changed"),
    Aspect.KEYS: (Change.OTHER, "keys-changed"),
    Aspect.TYPE: (Change.OTHER, "type-changed"),
    Aspect.SHAPE: (Change.SHAPE, "shape-changed"),
    Aspect.VALUE: (Change.VALUE, "value-changed"),
    Aspect.IDENTITY: (Change.IDENTITY, "new-object"),
    Aspect.DTYPE: (Change.DTYPE, "dtype-changed"),
    Aspect.PLACEMENT: (Change.OTHER, "placement-changed"),
}


def argument(path: str) -> Subject:
    return Subject(shortened(re.sub(FLAX_ATTRIBUTE, r"\1", path), MAX_PATH), "argument")


def changed(function: str, subject: Subject, aspect: Aspect, history: Sequence[str]) -> Cause:
    """`history` has the subject's last few states, oldest first."""
    (change, code), detail = CAUSES[aspect], ""
    if aspect is Aspect.IDENTITY:
        detail = history[-1] if history else ""
    elif aspect is Aspect.TYPE and len(history) > 1 and len(set(history)) == 1:
        code, detail = "new-class", history[0]
    elif len(history) > 1:
        detail = " -> ".join(history[-REMEMBERED_BUILDS:])
    return Cause(change, code, function, subject, detail)


def difference(function: str, recent: Sequence[Signature]) -> Cause | None:
    """Of what differs between the last two signatures, names what has changed most often."""
    if len(recent) < 2:
        return None
    before, now = recent[-2].traits, recent[-1].traits
    keys = [key for key, trait in now.items() if before.get(key, trait) != trait]
    if not keys:
        return change_of_form(function, recent[-2], recent[-1])

    def rank(key: tuple[str, Aspect]) -> tuple[int, int]:
        states = {one.traits[key] for one in recent if key in one.traits}
        return -len(states), list(Aspect).index(key[1])

    path, aspect = key = min(keys, key=rank)
    history = [one.traits[key].text for one in recent if key in one.traits]
    return changed(function, argument(path), aspect, history)


def change_of_form(function: str, before: Signature, now: Signature) -> Cause | None:
    """An argument that comes or goes, or is None in one call and an array in the next."""
    for one, other in (now, before), (before, now):
        for path, aspect in one.traits:
            if (path, aspect) not in other.traits:
                return changed(function, argument(path), Aspect.TYPE, ())
    return None
