"""Making actions from Roblox's animations, or from another armature's."""

from typing import Any

from bpy.props import StringProperty

from ...core.wording import counted
from ..animation import import_clips
from ..animation.import_clips import Imported
from ..data.stored import armature_data
from .base import Command, FileCommand, active_object, selected_objects
from .import_file import ROBLOX_GLOB


class _ClipImport(Command):
    clip: StringProperty(
        name="Only",
        description="The name of one KeyframeSequence. Leave empty for all that fit the rig",
        options={"SKIP_SAVE"},
    )

    def tell(self, imported: Imported) -> str:
        self.warn(imported.notes)
        return f"Imported {counted(len(imported.actions), 'action')}"


class ROOTPART_OT_import_animation(_ClipImport, FileCommand):
    """Import KeyframeSequences, or the action of an R15 skeleton, onto the active rig's armature"""

    bl_idname = "rootpart.import_animation"
    bl_label = "Import Roblox Animation"

    filter_glob: StringProperty(default=f"{ROBLOX_GLOB};*.fbx;*.glb;*.gltf", options={"HIDDEN"})

    def run(self, context: Any) -> str:
        return self.tell(
            import_clips.from_file(context.scene, active_object(context), self.filepath, self.clip)
        )


class ROOTPART_OT_load_animations(_ClipImport):
    """Make actions of the KeyframeSequences that were in the file which this rig came from"""

    bl_idname = "rootpart.load_animations"
    bl_label = "Load Saved Animations"

    def run(self, context: Any) -> str:
        return self.tell(import_clips.from_saved(context.scene, active_object(context), self.clip))


class ROOTPART_OT_apply_action(Command):
    """Give the active R15 rig the action of the selected R15 skeleton, bone by bone"""

    bl_idname = "rootpart.apply_action"
    bl_label = "Apply Action from Skeleton"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return (
            None if _source(context) else "Select an animated skeleton, and then a part of the rig"
        )

    def run(self, context: Any) -> str:
        (action,) = import_clips.from_armature(
            context.scene, active_object(context), _source(context)
        ).actions
        return f"Made {action.name}"


def _source(context: Any) -> Any:
    others = (obj for obj in selected_objects(context) if obj != active_object(context))
    return next((obj for obj in others if obj.pose and not armature_data(obj).is_built), None)


CLASSES = (ROOTPART_OT_import_animation, ROOTPART_OT_load_animations, ROOTPART_OT_apply_action)
