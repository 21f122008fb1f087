"""The smallest change that hands a part the root."""

from __future__ import annotations

from typing import NamedTuple

from ..assemblies.explain import name_of
from ..assemblies.forest import Forest
from ..assemblies.ranking import MAX_PRIORITY, legal_priority
from ..errors import RootPartError
from ..wording import listed
from .edits import Edit, SetMassless, SetRootPriority


class Remedy(NamedTuple):
    #: An instruction, with no full stop.
    text: str
    edits: tuple[Edit, ...] = ()


def make_root(forest: Forest, index: int, *, firmly: bool = False) -> Remedy:
    """Raises `RootPartError` if something that we should not change stands in the way.

    ``firmly`` also settles a root that the part holds already, but only by its size.
    """
    model = forest.model
    part, assembly = model.parts[index], forest.assembly_of(index)
    name = name_of(part)
    if assembly.root == index and not (firmly and assembly.decided_by in ("size", "tie")):
        return Remedy(f"{name} is the root already")
    if assembly.anchored:
        anchor = name_of(model.parts[assembly.root])
        raise RootPartError(f"{anchor} is anchored, so it stays the root until it is unanchored")

    steps: list[str] = []
    edits: list[Edit] = []
    rivals = [standing for standing in forest.ranking(index) if standing[-1] != index]
    has_mass = not model.is_massless(part)
    if not has_mass and rivals[0][1]:
        if part.container in model.accessory_containers:
            raise RootPartError(f"{name} is in an Accessory, which makes it massless")
        has_mass = True
        steps.append(f"turn off Massless on {name}")
        edits.append(SetMassless(index, False))

    rivals = [standing for standing in rivals if standing[1] == has_mass]
    priority = legal_priority(part.root_priority)
    if rivals:
        _, _, best, score, _ = rivals[0]
        outgrows = forest.score[index] > score and not firmly
        needed = min(MAX_PRIORITY, best if outgrows else best + 1)
        if priority < needed:
            steps.append(f"set RootPriority to {needed} on {name}")
            edits.append(SetRootPriority(index, needed))
        if best == MAX_PRIORITY and not outgrows:
            level = [standing[-1] for standing in rivals if standing[2] == MAX_PRIORITY]
            names = listed(name_of(model.parts[rival]) for rival in level)
            steps.append(f"lower it to {MAX_PRIORITY - 1} on {names}")
            edits += [SetRootPriority(rival, MAX_PRIORITY - 1) for rival in level]
    text = listed(steps)
    return Remedy(text[:1].upper() + text[1:], tuple(edits))
