"""Placing the point that a joint rotates about, with no part moving."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty

from ...core.assemblies import pose
from ...core.rigging import contact, joining
from ..data import names
from ..data.stored import handle_data
from ..data.transaction import transaction
from ..objects import selection, transforms
from ..read.reading import Reading
from .base import active_object
from .part_commands import JointCommand


class ROOTPART_OT_set_pivot(JointCommand):
    """Move the joint's pivot, keeping its axes. No part moves"""

    bl_idname = "rootpart.set_pivot"
    bl_label = "Set Pivot"

    to: EnumProperty(
        name="To",
        description="Where the pivot goes",
        items=[
            ("CURSOR", "3D Cursor", "Put the pivot at the 3D cursor"),
            ("CONTACT", "Contact", "Put the pivot where the two parts meet"),
            ("PART0", "Centre of Part0", "Put the pivot in the middle of Part0"),
            ("PART1", "Centre of Part1", "Put the pivot in the middle of Part1"),
        ],
    )

    def act(self, context: Any, reading: Reading, part: int) -> None:
        model, edits = reading.model, []
        for index in self.whole_joints(context, reading, part):
            joint = model.joints[index]
            part0, part1 = (model.parts[end] for end in joint.ends)
            position = {
                "CURSOR": reading.part_index.units.cframe(context.scene.cursor.matrix).position,
                "CONTACT": contact.meeting_point(part0, part1),
                "PART0": part0.cframe.position,
                "PART1": part1.cframe.position,
            }[self.to]
            edits += joining.with_pivot(model, index, pose.pivot_of(model, joint).at(position))
        self.edit(reading, edits)


class ROOTPART_OT_edit_pivot(JointCommand):
    """Get a handle to move and turn with Blender's own tools, then apply it as the joint's pivot"""

    bl_idname = "rootpart.edit_pivot"
    bl_label = "Edit Pivot"

    def act(self, context: Any, reading: Reading, part: int) -> str:
        index = self.whole_joints(context, reading, part)[0]
        joint = reading.model.joints[index]
        with transaction() as changes:
            (handle,) = names.new_objects([f"Pivot of {joint.label}"], [None])
            changes.link(changes.made(handle), context.scene.collection)
            pivot = pose.pivot_of(reading.model, joint)
            transforms.set_basis(changes, handle, reading.part_index.units.matrix(pivot))
        handle.empty_display_type, handle.show_in_front = "ARROWS", True
        data = handle_data(handle)
        data.handle_of = reading.objects[joint.ends[1]]
        data.handle_joint = reading.forest.joints_at[joint.ends[1]].index(index)
        selection.select(context, [handle])
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.show_gizmo_object_translate = True
            context.space_data.show_gizmo_object_rotate = True
        return "Move and turn the handle, then press Apply Pivot"


class ROOTPART_OT_apply_pivot(JointCommand):
    """Put the joint's pivot where its handle is, and remove the handle"""

    bl_idname = "rootpart.apply_pivot"
    bl_label = "Apply Pivot"

    cancel: BoolProperty(
        name="Cancel", description="Only remove the handle", options={"SKIP_SAVE", "HIDDEN"}
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        obj = active_object(context)
        is_handle = obj is not None and handle_data(obj).handle_of
        return super().obstacle(context) if is_handle else "Press Edit Pivot first"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        handle = active_object(context)
        self.joint = handle_data(handle).handle_joint
        if not self.cancel:
            (index,) = self.whole_joints(context, reading, part)
            pivot = reading.part_index.units.cframe(handle.matrix_world)
            self.edit(reading, joining.with_pivot(reading.model, index, pivot))
        selection.select(context, [reading.objects[part]])
        with transaction() as changes:
            changes.remove(handle)


CLASSES = (ROOTPART_OT_set_pivot, ROOTPART_OT_edit_pivot, ROOTPART_OT_apply_pivot)
