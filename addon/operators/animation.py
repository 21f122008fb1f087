"""The armature, and animations in and out."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, StringProperty

from ...core.animation.reduction import DEFAULT_TOLERANCE
from ...core.errors import RootPartError
from ...core.wording import counted
from ..animation import export_clips, import_clips
from ..animation.import_clips import Imported
from ..data.stored import armature_data
from ..objects import selection
from ..read.reading import Reading
from ..rigging import build_armature
from ..sync import synchronise
from .base import Command, FileCommand, active_object, selected_objects
from .export_file import FileExport, format_property
from .import_file import ROBLOX_GLOB
from .part_commands import PartCommand


class ROOTPART_OT_build_armature(PartCommand):
    """Give the active assembly an armature with a bone for each motor, or fit the one it has. \
Keys on its pivots move to the bones"""

    bl_idname = "rootpart.build_armature"
    bl_label = "Build Armature"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        armature = build_armature.build(context.scene, reading.objects[part])
        if context.mode == "OBJECT":
            selection.select(context, [armature])


class ROOTPART_OT_remove_armature(PartCommand):
    """Remove the built armature. What it plays moves to the pivots. Its other actions are kept"""

    bl_idname = "rootpart.remove_armature"
    bl_label = "Remove Armature"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        obj = reading.objects[part]
        build_armature.remove(context.scene, obj)
        selection.select(context, [obj])
        context.view_layer.objects.active = obj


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


CLASSES = (
    ROOTPART_OT_build_armature,
    ROOTPART_OT_remove_armature,
    ROOTPART_OT_import_animation,
    ROOTPART_OT_load_animations,
    ROOTPART_OT_apply_action,
    ROOTPART_OT_export_animation,
)
