"""File > Export, and the collection exporter."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...core.errors import RootPartError
from ...core.files import suffix_of
from ..exporting import export_model
from ..read.reading import read
from ..read.scope import WHOLE_SCENE, Scope
from ..sync import synchronise
from .base import FileCommand, selected_objects

FORMATS = {
    ".rbxm": "Model, binary",
    ".rbxmx": "Model, XML",
    ".rbxl": "Place, binary",
    ".rbxlx": "Place, XML",
    ".glb": "Meshes as glTF, with a Studio script",
    ".fbx": "Meshes as FBX, with a Studio script",
}


def format_property(*suffixes: str) -> Any:
    def on_change(operator: Any, _: Any) -> None:
        operator.is_format_chosen = True

    return EnumProperty(
        name="Format",
        description="What to write, unless the file's name says",
        items=[(s[1:].upper(), f"{FORMATS[s]} ({s})", f"Write a {s} file") for s in suffixes],
        update=on_change,
    )


class FileExport(FileCommand):
    """An export whose format is that of the file's name, or else the one chosen beside it."""

    bl_options = {"REGISTER"}  # noqa: RUF012
    changes_scene = False

    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    is_format_chosen: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Any:
        if not self.filepath:
            self.filepath = str(Path(bpy.data.filepath or "untitled").with_suffix(""))
            self.check(context)
        return FileCommand.invoke(self, context, event)

    def check(self, context: Any) -> bool:
        """In the file browser, a newly chosen format changes the name."""
        path, before = Path(self.filepath), self.filepath
        if path.name and self.is_format_chosen and suffix_of(path) in FORMATS:
            self.filepath = self.filepath[: -len(path.suffix)]
        self.is_format_chosen = False
        if path.name:
            self.filepath = self.target()
        return bool(self.filepath != before)

    def target(self) -> str:
        if not self.filepath:
            raise RootPartError("Give a file to write")
        is_named = suffix_of(self.filepath) in FORMATS
        return str(
            self.filepath if is_named else f"{self.filepath}.{self.properties.format.lower()}"
        )

    def tell(self, notes: list[str]) -> str:
        self.warn(notes)
        return "" if notes else f"Wrote {Path(self.target()).name}"


class ROOTPART_OT_export_file(FileExport):
    """Export the parts at rest, with their joints, and all else that their imported files held"""

    bl_idname = "rootpart.export_file"
    bl_label = "Export Roblox"

    filter_glob: StringProperty(default=";".join(f"*{s}" for s in FORMATS), options={"HIDDEN"})
    format: format_property(*FORMATS)
    selected_only: BoolProperty(
        name="Selected Only",
        description="Only the Model or Tool of each selected part, or else its assembly",
    )
    collection: StringProperty(
        name="Collection",
        description="Export only this collection",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "format")
        if context.space_data.type == "FILE_BROWSER":
            layout.prop(self, "selected_only")

    def run(self, context: Any) -> str:
        whole = read(context.scene) if self.selected_only and not self.collection else None
        synchronise.follow_roots(context.scene, whole)
        scope = WHOLE_SCENE
        if self.collection:
            if self.collection not in bpy.data.collections:
                raise RootPartError(f"There is no collection named {self.collection}")
            scope = Scope.of_collection(context.scene, bpy.data.collections[self.collection])
        elif whole:
            scope = Scope.of_selection(whole, selected_objects(context))
        errors, notes = export_model.export(context.scene, self.target(), scope)
        return self.tell(
            [f"Exported with an error in {e.path}: {e.message}" for e in errors] + notes
        )


CLASSES = (ROOTPART_OT_export_file,)
