"""Making joints."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty

from ...core.errors import RootPartError
from ...core.rigging import joining, mirroring
from ...core.rigging.edits import AddJoint, SetJoint
from ...core.wording import counted
from ..read.reading import Reading, read
from ..rigging import apply_edits
from .base import Command, is_part
from .part_commands import PartCommand, selected_parts

CLASS_NAMES = {"WELD_CONSTRAINT": "WeldConstraint", "WELD": "Weld", "MOTOR6D": "Motor6D"}
KINDS = [
    ("WELD_CONSTRAINT", "WeldConstraint", "Hold the parts as they stand"),
    ("WELD", "Weld", "Hold the parts by a C0 and a C1"),
    ("MOTOR6D", "Motor6D", "Let an animation turn one part against the other"),
]


class ROOTPART_OT_join(PartCommand):
    """Join each selected part to the active one, which becomes Part0. No part moves"""

    bl_idname = "rootpart.join"
    bl_label = "Join to Active"

    kind: EnumProperty(name="Class", description="The class of the new joints", items=KINDS)

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        active = context.view_layer.objects.active
        has_other = any(
            obj != active and is_part(obj) for obj in context.view_layer.objects.selected
        )
        return super().obstacle(context) or (None if has_other else "Select another part as well")

    def act(self, context: Any, reading: Reading, part: int) -> str:
        others = [other for other in selected_parts(context, reading) if other != part]
        if not others:
            raise RootPartError("None of the other selected objects is a part")
        name = reading.objects[part].name
        self.edit(reading, joining.join(reading.forest, CLASS_NAMES[self.kind], part, others))
        return f"Joined {counted(len(others), 'part')} to {name}"


class _OnSelection(Command):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        has_parts = any(map(is_part, context.view_layer.objects.selected))
        return None if has_parts else "Select some parts"


class ROOTPART_OT_weld_touching(_OnSelection):
    """Weld the selected parts whose boxes touch, with as few welds as will hold them together"""

    bl_idname = "rootpart.weld_touching"
    bl_label = "Weld What Touches"

    kind: EnumProperty(name="Class", description="The class of the new joints", items=KINDS[:2])
    reach: FloatProperty(
        name="Reach", description="The widest gap that counts as touching, in studs",
        default=0.01, min=0, soft_max=1, precision=3,
    )  # fmt: skip

    def run(self, context: Any) -> str:
        reading = read(context.scene)
        parts = selected_parts(context, reading)
        edits = joining.weld_touching(reading.forest, parts, CLASS_NAMES[self.kind], self.reach)
        self.warn_of(apply_edits.apply(reading, edits).refusals.values())
        return f"Made {counted(len(edits), 'weld')}"


class ROOTPART_OT_mirror_joints(_OnSelection):
    """Copy the joints of the selected parts to the parts of the same name on the other side"""

    bl_idname = "rootpart.mirror_joints"
    bl_label = "Mirror Joints"

    def run(self, context: Any) -> str:
        reading = read(context.scene)
        edits = mirroring.mirrored(reading.forest, selected_parts(context, reading))
        count = sum(isinstance(edit, AddJoint | SetJoint) for edit in edits)
        if not count:
            raise RootPartError(
                "No selected part has a joint and a twin named Left for Right, or .L for .R"
            )
        self.warn_of(apply_edits.apply(reading, edits).refusals.values())
        return f"Mirrored {counted(count, 'joint')}"


CLASSES = (ROOTPART_OT_join, ROOTPART_OT_weld_touching, ROOTPART_OT_mirror_joints)
