"""Converting Blender's own ways of moving parts into keyed Motor6Ds."""

from typing import Any

from bpy.props import StringProperty

from ...core.errors import RootPartError
from ...core.wording import counted
from ..read.reading import read
from ..rigging import convert_motion
from .base import Command, active_object, selected_objects


class ROOTPART_OT_convert_motion(Command):
    """Turn the keys, constraints, armature or simulation that move an assembly into Motor6Ds with \
keyed pivots, over all their frames, and mute the originals"""

    bl_idname = "rootpart.convert_motion"
    bl_label = "Convert Motion"

    part: StringProperty(
        name="Part",
        description="A part of the assembly. Leave empty for the selection",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def run(self, context: Any) -> str:
        chosen = [*selected_objects(context), active_object(context)]
        if self.part:
            chosen = [context.scene.objects.get(self.part)]
        armatures = {obj for obj in chosen if obj and obj.pose}
        rest = read(context.scene, at_rest=True)
        chosen += convert_motion.riders_of(rest, armatures)
        keyed, notes = convert_motion.convert(rest, chosen)
        self.warn(notes)
        return f"Converted, with {counted(len(keyed), 'keyed motor')}"


class ROOTPART_OT_convert_armature(Command):
    """Turn the rigid pieces on the active armature's bones into parts with Motor6Ds, with their \
whole animation. Smoothly skinned meshes stay on the armature"""

    bl_idname = "rootpart.convert_armature"
    bl_label = "Convert Armature"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        obj = active_object(context)
        return None if obj and obj.pose else "The active object must be an armature"

    def run(self, context: Any) -> str:
        rest = read(context.scene, at_rest=True)
        pieces = convert_motion.riders_of(rest, [active_object(context)])
        if not pieces:
            raise RootPartError("No mesh is parented to a bone of it, or weighted to just one")
        self.warn(convert_motion.convert(rest, pieces).notes)
        return f"Converted {counted(len(pieces), 'piece')}"


CLASSES = (ROOTPART_OT_convert_motion, ROOTPART_OT_convert_armature)
