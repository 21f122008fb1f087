"""File > Import, and dropping a file into the window."""

from pathlib import Path
from typing import Any

from bpy.props import CollectionProperty, StringProperty
from bpy.types import FileHandler, OperatorFileListElement
from bpy_extras.io_utils import poll_file_object_drop

from ...core.files import ROBLOX_SUFFIXES
from ...core.wording import counted, listed
from ..animation import import_clips
from ..importing.import_model import import_file
from .base import FileCommand, active_object

ROBLOX_GLOB = ";".join(f"*{suffix}" for suffix in ROBLOX_SUFFIXES)


class ROOTPART_OT_import_file(FileCommand):
    """Import a Roblox model or place, parented as its joint tree"""

    bl_idname = "rootpart.import_file"
    bl_label = "Import Roblox"

    filter_glob: StringProperty(default=ROBLOX_GLOB, options={"HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Any:
        was_dropped = self.properties.is_property_set("directory")
        return self.execute(context) if was_dropped else FileCommand.invoke(self, context, event)

    def run(self, context: Any) -> str:
        paths = [str(Path(self.directory, file.name)) for file in self.files if file.name]
        parts = actions = saved = 0
        for path in paths or [self.filepath]:
            built, clips = import_file(context.scene, path)
            if built is None:
                imported = import_clips.from_file(context.scene, active_object(context), path)
                actions += len(imported.actions)
                self.warn(imported.notes)
            else:
                parts, saved = parts + len(built.objects), saved + clips
                self.warn_of(built.refusals)
                self.warn([] if built.objects else [f"{Path(path).name} has no parts"])
        made = (
            listed(counted(*tally) for tally in ((parts, "part"), (actions, "action")) if tally[0])
            or "no parts"
        )
        offer = f". Load Saved Animations brings in its {counted(saved, 'clip')}" if saved else ""
        return f"Imported {made}{offer}"


class ROOTPART_FH_roblox(FileHandler):
    bl_idname = "ROOTPART_FH_roblox"
    bl_label = "Roblox"
    bl_import_operator = ROOTPART_OT_import_file.bl_idname
    bl_export_operator = "rootpart.export_file"
    bl_file_extensions = ";".join(ROBLOX_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(poll_file_object_drop(context))


CLASSES = (ROOTPART_OT_import_file, ROOTPART_FH_roblox)
