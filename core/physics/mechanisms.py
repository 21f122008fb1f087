"""Mechanisms, and Roblox's documented rules on who may simulate what.

A mechanism has a root too, but Roblox hides it and has not published its rule, so none is given.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..assemblies.forest import Forest
from ..assemblies.worlds import STORAGE, WORKSPACE, container_worlds
from ..wording import counted


class Ownership(NamedTuple):
    #: "automatic" is the nearest player, or the server if none is near, until a script says.
    owner: Literal["server", "automatic", "none"]
    #: Whether SetNetworkOwner can give the assembly to a player.
    can_be_set: bool
    #: The roots of the assemblies that get the same owner when one is set, this one's included.
    shared_with: tuple[int, ...]
    text: str


def is_grounded(forest: Forest, part: int) -> bool:
    """Roblox's ``IsGrounded``. A hinge to an anchored part is not enough."""
    return forest.model.parts[forest.root[part]].anchored


def mechanisms(forest: Forest) -> dict[int, tuple[int, ...]]:
    """For each root that a working constraint links to another, all the roots of its mechanism."""
    model = forest.model
    worlds = container_worlds(model, as_saved=forest.as_saved)
    neighbours: dict[int, set[int]] = {}
    for link in model.links:
        if link.enabled and link.part0 is not None and link.part1 is not None:
            holders = (link, model.parts[link.part0], model.parts[link.part1])
            places = {worlds[holder.container] for holder in holders}
            a, b = forest.root[link.part0], forest.root[link.part1]
            if a != b and len(places) == 1 and STORAGE not in places:
                neighbours.setdefault(a, set()).add(b)
                neighbours.setdefault(b, set()).add(a)
    mechanism_of: dict[int, tuple[int, ...]] = {}
    for start in sorted(neighbours):
        if start not in mechanism_of:
            roots, pending = {start}, [start]
            for root in pending:
                pending += neighbours[root] - roots
                roots |= neighbours[root]
            mechanism_of |= dict.fromkeys(roots, tuple(sorted(roots)))
    return mechanism_of


def ownership(forest: Forest, part: int) -> Ownership:
    """Who simulates the assembly that holds ``part``."""
    return Owners(forest).of(part)


class Owners:
    """`ownership` for many assemblies of one forest."""

    def __init__(self, forest: Forest) -> None:
        self._forest = forest
        self._worlds = container_worlds(forest.model, as_saved=forest.as_saved)
        self.mechanisms = mechanisms(forest)
        firsts = {roots[0]: roots for roots in self.mechanisms.values()}
        parts = forest.model.parts
        self._held = {
            first for first, roots in firsts.items() if any(parts[r].anchored for r in roots)
        }

    def of(self, part: int) -> Ownership:
        root = self._forest.root[part]
        alone = (root,)
        if self._worlds[self._forest.model.parts[root].container] != WORKSPACE:
            return Ownership("none", False, alone, "Nothing outside Workspace is simulated.")
        if is_grounded(self._forest, root):
            return Ownership("server", False, alone, "The server owns it, because it is anchored.")
        roots = self.mechanisms.get(root, alone)
        text = "It can be given to a player"
        if roots[0] in self._held:
            return Ownership(
                "automatic", True, alone, f"{text}, by itself: its mechanism is anchored."
            )
        if len(roots) > 1:
            text += f", with the {counted(len(roots) - 1, 'assembly', 'assemblies')} linked to it"
        return Ownership("automatic", True, roots, f"{text}.")
