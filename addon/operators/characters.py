"""Making characters, and giving them things."""

from typing import Any

from bpy.props import EnumProperty, StringProperty

from ...core.cframe import IDENTITY
from ...core.errors import RootPartError
from ...core.model.combine import transformed
from ...core.rigging.block_rigs import stock_rig
from ..data.roblox_axes import Units
from ..objects import selection
from ..read.reading import Reading
from ..rigging import proxies_and_tools, rig_as_standard
from ..rigging.add_model import build
from .base import Command, selected_objects
from .part_commands import PartCommand

STANDARDS = [
    ("R15", "R15", "Fifteen body parts, with elbows and knees"),
    ("R6", "R6", "Six body parts"),
]


class ROOTPART_OT_add_rig(Command):
    """Add a standard Roblox block character at the 3D cursor"""

    bl_idname = "rootpart.add_rig"
    bl_label = "Roblox Rig"

    kind: EnumProperty(name="Rig", description="Which standard rig", items=STANDARDS)

    def run(self, context: Any) -> None:
        scene = context.scene
        place = IDENTITY.at(Units.of(scene).cframe(scene.cursor.matrix).position)
        built = build(scene, transformed(stock_rig(self.kind), place), self.kind)
        selection.select(context, built.objects[:1])


class ROOTPART_OT_rig_as(Command):
    """Give meshes with Roblox's body part names the standard motors, a HumanoidRootPart and a \
HipHeight. Uses the selection, or else the whole scene"""

    bl_idname = "rootpart.rig_as"
    bl_label = "Rig As"

    kind: EnumProperty(name="Rig", description="Which standard rig", items=STANDARDS)

    def run(self, context: Any) -> str:
        chosen = set(selected_objects(context))
        objects = [obj for obj in context.scene.objects if not chosen or {obj, obj.parent} & chosen]
        root, notes = rig_as_standard.rig_as(context.scene, self.kind, objects)
        self.warn(notes)
        selection.select(context, [root])
        return f"Rigged as {self.kind}"


class ROOTPART_OT_equip(PartCommand):
    """Put a tool in the right hand of the active character. Move its Handle to adjust the Grip"""

    bl_idname = "rootpart.equip"
    bl_label = "Equip"

    kind: EnumProperty(
        name="By",
        description="The joint that holds the tool",
        items=[
            ("WELD", "RightGrip", "The Weld that the engine makes"),
            ("MOTOR6D", "Motor6D", "A motor, so that animations can move the tool"),
        ],
    )
    tool: StringProperty(
        name="Tool",
        description="The object name of a part of the tool. By default, the other selected part",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def act(self, context: Any, reading: Reading, part: int) -> None:
        part_index, root = reading.part_index, reading.forest.root
        others = [
            obj
            for obj in selected_objects(context)
            if obj in part_index.part_of and root[part_index.part_of[obj]] != root[part]
        ]
        item = context.scene.objects.get(self.tool) if self.tool else next(iter(others), None)
        if item is None:
            raise RootPartError("Choose a tool, or select a part of one before the character")
        class_name = "Weld" if self.kind == "WELD" else "Motor6D"
        proxies_and_tools.equip(reading, reading.objects[part], item, class_name)


CLASSES = (
    ROOTPART_OT_add_rig,
    ROOTPART_OT_rig_as,
    ROOTPART_OT_equip,
)
