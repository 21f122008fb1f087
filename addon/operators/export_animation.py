"""File > Export > Roblox Animation."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, StringProperty

from ...core.animation.reduction import DEFAULT_TOLERANCE
from ...core.errors import RootPartError
from ..animation import export_clips
from ..sync import synchronise
from .base import active_object
from .export_file import FileExport, format_property


class ROOTPART_OT_export_animation(FileExport):
    """Export what the active rig plays as a KeyframeSequence, which Studio opens with no plugin"""

    bl_idname = "rootpart.export_animation"
    bl_label = "Export Roblox Animation"

    filter_glob: StringProperty(default="*.rbxm;*.rbxmx", options={"HIDDEN"})
    format: format_property(".rbxm", ".rbxmx")
    all_actions: BoolProperty(
        name="All Actions", description="Write each action of the rig's armature, into the one file"
    )
    scene_range: BoolProperty(
        name="Scene Range", description="Use the scene's frames, not those of the action"
    )
    tolerance: FloatProperty(
        name="Tolerance",
        description="How far, in studs, leaving out a keyframe may move a part that a motor holds",
        default=DEFAULT_TOLERANCE,
        min=0,
        soft_max=0.1,
        precision=4,
    )

    def run(self, context: Any) -> str:
        if not self.target().lower().endswith((".rbxm", ".rbxmx")):
            raise RootPartError(f"{self.target()}: an animation's name must end in .rbxm or .rbxmx")
        synchronise.follow_roots(context.scene)
        notes = export_clips.export(
            context.scene,
            active_object(context),
            self.target(),
            every_action=self.all_actions,
            scene_range=self.scene_range,
            tolerance=self.tolerance,
        )
        return self.tell(notes)


CLASSES = (ROOTPART_OT_export_animation,)
