"""Giving imported parts their real geometry."""

from typing import Any

from bpy.props import StringProperty

from ...core.wording import counted, listed
from ..data import importers
from ..importing import use_meshes
from ..read.reading import read
from .base import FileCommand, selected_objects


class ROOTPART_OT_use_meshes(FileCommand):
    """Give parts their real geometry from an FBX, OBJ or glTF of the same model. Size and joints \
stay. Uses the selected parts' models, or else the whole scene"""

    bl_idname = "rootpart.use_meshes"
    bl_label = "Use My Meshes"

    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffix in importers.SUFFIXES), options={"HIDDEN"}
    )

    def run(self, context: Any) -> str:
        chosen = set(selected_objects(context))
        reading = read(context.scene)
        part_index, forest = reading.part_index, reading.forest
        parts = [part_index.part_of[obj] for obj in chosen if obj in part_index.part_of]
        roots, holders = (
            {forest.root[p] for p in parts},
            {part_index.parts[p].container for p in parts},
        )
        objects = {
            obj
            for part, obj in enumerate(part_index.objects)
            if not parts
            or forest.root[part] in roots
            or part_index.parts[part].container in holders - {None}
        }
        count, unused = use_meshes.use_meshes(context.scene, self.filepath, objects)
        if unused:
            self.report({"WARNING"}, f"No part matches {listed(unused)}")
        return f"Gave {counted(count, 'part')} a mesh"


CLASSES = (ROOTPART_OT_use_meshes,)
