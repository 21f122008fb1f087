"""Sync, Restore, and the conversion that Sync offers."""

from typing import Any

from bpy.props import BoolProperty, StringProperty

from ...core.wording import counted
from ..rigging import convert_motion
from ..sync.restore import restore
from ..sync.synchronise import sync
from .base import Command, active_object, selected_objects


class _Scoped(Command):
    selected_only: BoolProperty(
        name="Selected Only",
        description="Only the assemblies of the selected parts, not the whole scene",
        options={"SKIP_SAVE"},
    )

    def scope(self, context: Any) -> set[Any] | None:
        return set(selected_objects(context)) if self.selected_only else None


class ROOTPART_OT_sync(_Scoped):
    """Parent the parts as Roblox's joint tree does, moving nothing"""

    bl_idname = "rootpart.sync"
    bl_label = "Sync"

    def run(self, context: Any) -> str | None:
        outcome = sync(context.scene, self.scope(context))
        self.warn_of(outcome.refusals.values())
        if outcome.refusals:
            return None
        if not outcome.reading.model.parts:
            return "The scene has no parts"
        return (
            f"Reparented {counted(outcome.reparented, 'part')}"
            if outcome.reparented
            else "Already in sync"
        )


class ROOTPART_OT_restore(_Scoped):
    """Bring back the parents and constraints from before the first Sync, moving nothing"""

    bl_idname = "rootpart.restore"
    bl_label = "Restore"

    def run(self, context: Any) -> str:
        return f"Restored {counted(restore(context.scene, self.scope(context)), 'part')}"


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
        chosen += convert_motion.riders_of(context.scene, armatures)
        keyed, notes = convert_motion.convert(context.scene, chosen)
        self.warn(notes)
        return f"Converted, with {counted(len(keyed), 'keyed motor')}"


CLASSES = (ROOTPART_OT_sync, ROOTPART_OT_restore, ROOTPART_OT_convert_motion)
