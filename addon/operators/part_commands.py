"""Operators that act on the active part, the selected parts, or a joint of theirs."""

from collections.abc import Sequence
from typing import Any

from bpy.props import IntProperty

from ...core.errors import RootPartError
from ...core.rigging.edits import Edit
from .. import live
from ..data.stored import is_editable
from ..objects import selection
from ..read.reading import Reading, read
from ..rigging import apply_edits
from .base import Command, active_object, is_part, selected_objects


class PartCommand(Command):
    """Subclasses write `act`."""

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        obj = selection.part_object(active_object(context))
        if not is_part(obj):
            return "The active object must be a part"
        if cls.changes_scene and not is_editable(obj):
            return "The active part is linked from another file"
        return None

    def run(self, context: Any) -> str | None:
        reading = read(context.scene) if self.changes_scene else live.current(context.scene).reading
        return self.act(
            context, reading, reading.part_of(selection.part_object(active_object(context)))
        )

    def act(self, context: Any, reading: Reading, part: int) -> str | None:
        raise NotImplementedError

    def edit(self, reading: Reading, edits: Sequence[Edit]) -> None:
        self.warn_of(apply_edits.apply(reading, edits).refusals.values())


class JointCommand(PartCommand):
    joint: IntProperty(
        name="Joint",
        description="Which of the active part's joints. By default: those between the selected "
        "parts, or else the one that the panel shows",
        default=-1,
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def joints(self, context: Any, reading: Reading, part: int) -> list[int]:
        forest, selected = reading.forest, set(selected_parts(context, reading))
        if self.joint < 0 and len(selected) > 1:
            between = [
                index
                for index, joint in enumerate(forest.model.joints)
                if joint.part0 in selected and joint.part1 in selected
            ]
            if not between:
                raise RootPartError("No joint is between the selected parts")
            return between
        position = self.joint if self.joint >= 0 else selection.chosen_joint(active_object(context))
        index = selection.joint_of(forest, part, position)
        if index is None:
            raise RootPartError(f"{reading.objects[part].name} has no joint")
        return [index]

    def whole_joints(self, context: Any, reading: Reading, part: int) -> list[int]:
        """`joints`, for work that needs both ends."""
        chosen = self.joints(context, reading, part)
        for joint in map(reading.model.joints.__getitem__, chosen):
            if joint.part0 is None:
                raise RootPartError(f"The Part0 of {joint.label} is not in this scene")
        return chosen


def selected_parts(context: Any, reading: Reading) -> list[int]:
    part_of = reading.part_index.part_of
    return sorted(part_of[obj] for obj in selected_objects(context) if obj in part_of)
