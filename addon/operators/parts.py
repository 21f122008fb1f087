"""Operators on a part's own properties."""

from typing import Any

from bpy.props import EnumProperty

from ...core.model.part_properties import Step, taking
from ...core.rigging.edits import RenamePart, ResizePart
from ...core.rigging.rooting import make_root
from ...core.wording import counted
from ..data.object_records import PartData
from ..meshes import redraw
from ..objects import selection
from ..read.reading import Reading
from ..rigging import apply_edits, proxies_and_tools
from .part_commands import PartCommand, selected_parts

_SHARED = [
    *((row.field, row.name) for row in taking(Step.COPY)),
    ("class_name", "Class"),
    ("shape", "Shape"),
    ("size", "Size"),
    ("density", "Density"),
    ("name", "Roblox Name"),
]


class ROOTPART_OT_make_root(PartCommand):
    """Make the active part the root of its assembly, by the smallest change that works"""

    bl_idname = "rootpart.make_root"
    bl_label = "Make Root"

    def act(self, context: Any, reading: Reading, part: int) -> str:
        remedy = make_root(reading.forest, part)
        self.edit(reading, remedy.edits)
        return remedy.text


class ROOTPART_OT_add_proxy(PartCommand):
    """Weld the active mesh, made massless, to an invisible box that collides and takes its root"""

    bl_idname = "rootpart.add_proxy"
    bl_label = "Add Collision Proxy"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        selection.select(context, [proxies_and_tools.add_proxy(reading, part)])


class ROOTPART_OT_copy_to_selected(PartCommand):
    """Give every selected part the active part's value of a property, in one step"""

    bl_idname = "rootpart.copy_to_selected"
    bl_label = "Copy to Selected"

    field: EnumProperty(
        name="Property",
        description="The property to copy",
        items=[(field, label, f"Copy {label}") for field, label in _SHARED],
    )

    def act(self, context: Any, reading: Reading, part: int) -> str:
        source = reading.model.parts[part]
        others = [other for other in selected_parts(context, reading) if other != part]
        if self.field == "size":
            self.edit(reading, [ResizePart(other, source.size) for other in others])
        elif self.field == "name":
            self.edit(reading, [RenamePart(other, source.name) for other in others])
        else:
            fields = [getattr(PartData, self.field)]
            if self.field == "density":
                fields.append(PartData.has_density)
            self.warn_of(apply_edits.copy_fields(reading, fields, part, others).refusals.values())
        if self.field in ("class_name", "shape"):
            redraw.redraw(context.scene, [reading.objects[other] for other in others])
        return f"Copied to {counted(len(others), 'part')}"


CLASSES = (ROOTPART_OT_make_root, ROOTPART_OT_add_proxy, ROOTPART_OT_copy_to_selected)
