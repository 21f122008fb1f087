"""Changing joints that exist."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty

from ...core.assemblies import pose
from ...core.rigging import joining
from ...core.rigging.edits import RemoveJoint, SetJoint, reshaped
from ...core.wording import counted
from ..read.reading import Reading
from ..rigging import clear_pose
from .add_joints import CLASS_NAMES, KINDS
from .part_commands import JointCommand, PartCommand, selected_parts


class ROOTPART_OT_change_class(JointCommand):
    """Make the joint another class, with its parts where they are"""

    bl_idname = "rootpart.change_class"
    bl_label = "Change Class"

    kind: EnumProperty(name="Class", description="The joint's new class", items=KINDS)

    def act(self, context: Any, reading: Reading, part: int) -> None:
        joints, class_name = reading.model.joints, CLASS_NAMES[self.kind]
        chosen = self.joints(context, reading, part)
        self.edit(
            reading,
            [SetJoint(index, joining.with_class(joints[index], class_name)) for index in chosen],
        )


class ROOTPART_OT_swap_ends(JointCommand):
    """Exchange Part0 and Part1. Nothing moves, but exported poses get another name and sense"""

    bl_idname = "rootpart.swap_ends"
    bl_label = "Swap Ends"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        chosen = self.whole_joints(context, reading, part)
        self.edit(
            reading,
            [SetJoint(index, pose.swapped(reading.model.joints[index])) for index in chosen],
        )


class ROOTPART_OT_enable_joint(JointCommand):
    """Switch the joint on or off. A disabled joint keeps its offsets and its keys"""

    bl_idname = "rootpart.enable_joint"
    bl_label = "Enable Joint"

    enabled: BoolProperty(name="Enabled", description="Whether the joint may act", default=True)

    def act(self, context: Any, reading: Reading, part: int) -> None:
        joints, chosen = reading.model.joints, self.joints(context, reading, part)
        self.edit(
            reading,
            [SetJoint(index, joints[index]._replace(enabled=self.enabled)) for index in chosen],
        )


class ROOTPART_OT_remove_joint(JointCommand):
    """Remove the joint. Its parts stay where they are"""

    bl_idname = "rootpart.remove_joint"
    bl_label = "Remove Joint"

    def act(self, context: Any, reading: Reading, part: int) -> str:
        chosen = self.joints(context, reading, part)
        self.edit(reading, [RemoveJoint(index) for index in chosen])
        return f"Removed {counted(len(chosen), 'joint')}"


class ROOTPART_OT_snap_joint(JointCommand):
    """Move the side away from the root to where the joint wants it, as the engine will"""

    bl_idname = "rootpart.snap_joint"
    bl_label = "Snap to Joint"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        chosen = self.whole_joints(context, reading, part)
        self.edit(
            reading,
            reshaped(reading.forest, {index: reading.model.joints[index] for index in chosen}),
        )


def _roots(context: Any, reading: Reading, part: int) -> set[int]:
    return {reading.forest.root[member] for member in (part, *selected_parts(context, reading))}


class ROOTPART_OT_point_motors(PartCommand):
    """Swap the ends of every motor that has the root on its Part1 side, as animations expect"""

    bl_idname = "rootpart.point_motors"
    bl_label = "Point Motors Away from Root"

    def act(self, context: Any, reading: Reading, part: int) -> str:
        edits = joining.pointed_outwards(reading.forest, _roots(context, reading, part))
        self.edit(reading, edits)
        return f"Swapped {counted(len(edits), 'motor')}"


class ROOTPART_OT_reset_pose(PartCommand):
    """Put every motor of the selected assemblies back at rest. Keys are kept"""

    bl_idname = "rootpart.reset_pose"
    bl_label = "Reset Pose"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        clear_pose.reset(reading, _roots(context, reading, part))


CLASSES = (
    ROOTPART_OT_change_class,
    ROOTPART_OT_swap_ends,
    ROOTPART_OT_enable_joint,
    ROOTPART_OT_remove_joint,
    ROOTPART_OT_snap_joint,
    ROOTPART_OT_point_motors,
    ROOTPART_OT_reset_pose,
)
