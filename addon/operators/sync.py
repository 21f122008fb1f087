"""Sync and Restore."""

from typing import Any

from bpy.props import BoolProperty

from ...core.wording import counted
from ..sync.restore import restore
from ..sync.synchronise import sync
from .base import Command, selected_objects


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


CLASSES = (ROOTPART_OT_sync, ROOTPART_OT_restore)
