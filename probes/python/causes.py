"""Says in a sentence why a function was built again."""

from __future__ import annotations

import re
from collections.abc import Sequence

from probes.python.events import Cause, Change
from probes.python.signature import Aspect, Signature, shortened

REMEMBERED_BUILDS = 4
MAX_PATH = 70
FLAX_ATTRIBUTE = r"\._?graphdef\.attributes\[\d+\](\.\w+)\.value"  # as NNX stores one

CHANGES = {
    Aspect.SHAPE: Change.SHAPE,
    Aspect.VALUE: Change.VALUE,
    Aspect.IDENTITY: Change.IDENTITY,
    Aspect.DTYPE: Change.DTYPE,
}


def argument(path: str, function: str) -> str:
    path = re.sub(FLAX_ATTRIBUTE, r"\1", path)
    return f"argument {shortened(path, MAX_PATH)} of {function}"


def changed(subject: str, aspect: Aspect, history: Sequence[str]) -> Cause:
    """`history` has the last few states, oldest first."""
    sentence = f"{subject} changed {aspect.value}"
    if aspect is Aspect.IDENTITY:
        sentence += f": it is another {history[-1] + ' ' if history else ''}object each time"
    elif aspect is Aspect.TYPE and len(history) > 1 and len(set(history)) == 1:
        sentence += f": its class {history[0]} is defined anew each time"
    elif len(history) > 1:
        sentence += ": " + " -> ".join(history[-REMEMBERED_BUILDS:])
    return Cause(CHANGES.get(aspect, Change.OTHER), sentence)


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
    return changed(argument(path, function), aspect, history)


def change_of_form(function: str, before: Signature, now: Signature) -> Cause | None:
    """An argument that comes or goes, or is None in one call and an array in the next."""
    for one, other in (now, before), (before, now):
        for path, aspect in one.traits:
            if (path, aspect) not in other.traits:
                return changed(argument(path, function), Aspect.TYPE, ())
    return None
