"""What every operator shares: undo, a current scene, one way to fail, and a progress cursor."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Object, Operator

from ...core.errors import RootPartError
from ...core.wording import counted
from .. import handlers, live
from ..data import progress
from ..data.stored import part_data
from ..data.transaction import transaction
from ..read import eligibility
from ..sync.refusals import Refusal


class Command(Operator):
    """Subclasses write `run`, and `obstacle` if they cannot always run."""

    bl_options: Any = {"REGISTER", "UNDO"}  # noqa: RUF012
    #: False where only the selection changes, or nothing in the file.
    changes_scene = True

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        """Why the operator is disabled."""
        return None

    def run(self, context: Any) -> str | None:
        """Do the work, or raise `RootPartError`. What it returns is shown to the user."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Any) -> Any:
        try:
            with _object_mode(context):
                handlers.catch_up(context.scene)
                with progress.shown(), transaction():
                    message = self.run(context)
        except RootPartError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            if self.changes_scene:
                live.invalidate()
        if message:
            self.report({"INFO"}, message)
        return {"FINISHED"}

    def warn(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.report({"WARNING"}, note)

    def warn_of(self, refusals: Iterable[Refusal]) -> None:
        """Say which assemblies Sync left alone."""
        distinct = list(dict.fromkeys(refusals))
        for refusal in distinct[:5]:
            offer = ". Convert Motion turns that into joints" if refusal.is_convertible else ""
            self.report({"WARNING"}, f"Left an assembly as it is: {refusal.cause}{offer}")
        if len(distinct) > 5:
            more = counted(len(distinct) - 5, "more assembly", "more assemblies")
            self.report({"WARNING"}, f"Left {more} as well; see the Problems panel")


class FileCommand(Command):
    """It opens the file browser."""

    filepath: StringProperty(name="File", description="The file's path", subtype="FILE_PATH")

    def invoke(self, context: Any, event: Any) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


def is_part(obj: Object | None) -> bool:
    """A quick test for `obstacle`. Only a reading knows for sure."""
    return obj is not None and obj.type in eligibility.TYPES and bool(part_data(obj).is_part)


def active_object(context: Any) -> Any:
    return context.view_layer.objects.active


def selected_objects(context: Any) -> list[Object]:
    """The selection. In edit mode, or when it is hidden, the active object need not be in it."""
    return list(context.view_layer.objects.selected)


@contextmanager
def _object_mode(context: Any) -> Iterator[None]:
    """Leave edit mode for the length of the block, so that meshes and bones are up to date."""
    obj = active_object(context)
    if obj is None or obj.mode != "EDIT":
        yield
        return
    uid = obj.session_uid
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if (now := active_object(context)) and now.session_uid == uid:
            bpy.ops.object.mode_set(mode="EDIT")
