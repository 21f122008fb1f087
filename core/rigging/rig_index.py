"""Finding the rigs, characters and tools in a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from ..model.classes import ACCESSORIES, MOTORS, TOOLS
from ..model.instances import Container, Joint, Model
from ..model.rig_names import ROOT_PART

HANDLE = "Handle"
RIGHT_GRIP = "RightGrip"


class RigIndex:
    """Rigs, tools and accessories are containers, and everything goes by index."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def rig_of(self) -> dict[int | None, int]:
        """For each container in a model with a Humanoid or AnimationController, that model."""
        return self._nearest(lambda container: container.rig is not None)

    @cached_property
    def gear_of(self) -> dict[int | None, int]:
        """For each container in a Tool or Accessory, that Tool or Accessory."""
        gear = TOOLS | ACCESSORIES
        return self._nearest(lambda container: container.class_name in gear)

    @cached_property
    def rigs(self) -> dict[int, list[int]]:
        """The parts of each rig, gear included."""
        return self._members(self.rig_of)

    @cached_property
    def gear(self) -> dict[int, list[int]]:
        """The parts of each Tool and Accessory."""
        return self._members(self.gear_of)

    @cached_property
    def root_parts(self) -> list[int]:
        """The HumanoidRootPart of each character.

        A Blender rig need not be in a Model, so the name is enough. Where there is a Humanoid or
        an AnimationController, the part must be its sibling.
        """
        return [
            index
            for index, part in enumerate(self.model.parts)
            if part.name == ROOT_PART
            and self.rig_of.get(part.container, part.container) == part.container
        ]

    def handle_of(self, gear: int) -> int | None:
        parts = self.model.parts
        named = (i for i in self.gear.get(gear, ()) if parts[i].name == HANDLE)
        return next((index for index in named if parts[index].container == gear), None)

    @cached_property
    def attachments(self) -> dict[tuple[int | None, str], int]:
        """The first attachment of each name in each part."""
        points = reversed(list(enumerate(self.model.attachments)))
        return {(point.part, point.name): index for index, point in points}

    def rig_attachments(self, joint: Joint) -> tuple[int | None, int | None]:
        """The attachments, in Part0 and Part1, from which a Humanoid rebuilds this motor."""
        if joint.class_name not in MOTORS:
            return (None, None)
        name = f"{joint.name}RigAttachment"
        return (
            self.attachments.get((joint.part0, name)),
            self.attachments.get((joint.part1, name)),
        )

    def _nearest(self, wanted: Callable[[Container], bool]) -> dict[int | None, int]:
        nearest: dict[int | None, int] = {}
        for index, container in enumerate(self.model.containers):
            if wanted(container):
                nearest[index] = index
            elif container.parent in nearest:
                nearest[index] = nearest[container.parent]
        return nearest

    def _members(self, owner: dict[int | None, int]) -> dict[int, list[int]]:
        members: dict[int, list[int]] = {}
        for index, part in enumerate(self.model.parts if owner else ()):
            if part.container in owner:
                members.setdefault(owner[part.container], []).append(index)
        return members
