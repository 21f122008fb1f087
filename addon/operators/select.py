"""Selecting by the forest."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...core.errors import RootPartError
from .. import live
from ..data.stored import part_data
from ..objects import selection
from ..read.reading import Reading
from .base import Command, active_object
from .part_commands import PartCommand


class ROOTPART_OT_select(PartCommand):
    """Select parts by their place in the active part's tree"""

    bl_idname = "rootpart.select"
    bl_label = "Select"
    changes_scene = False

    what: EnumProperty(
        name="What",
        description="What to select",
        items=[
            ("ASSEMBLY", "Assembly", "Select the whole assembly of the active part"),
            ("ROOT", "Root", "Select the root of the active part's assembly"),
            ("SUBTREE", "Subtree", "Select the active part and all that moves with it"),
            ("PIVOT", "Pivot", "Select the pivot that moves the active part, to pose it"),
        ],
    )
    extend: BoolProperty(name="Extend", description="Keep the selection", options={"SKIP_SAVE"})

    def act(self, context: Any, reading: Reading, part: int) -> str | None:
        forest = reading.forest
        if self.what == "PIVOT":
            joints = (forest.joint_of(step) for step in forest.path_to_root(part)[:-1])
            nodes = (reading.joint_sources[index].pivot for index in joints)
            pivots = [node for node in nodes if node is not None]
            if not pivots:
                raise RootPartError("No synced motor moves this part")
            objects = [reading.part_index.hierarchy.objects[pivots[0]]]
        else:
            parts = {
                "ASSEMBLY": [part, *forest.members[forest.root[part]]],
                "ROOT": [forest.root[part]],
                "SUBTREE": [below for below, _ in forest.subtree(part)],
            }[self.what]
            objects = [reading.objects[member] for member in parts]
        missed = len(set(objects)) - selection.select(context, objects, extend=self.extend)
        return f"{missed:,} of them cannot be selected while hidden" if missed else None


class ROOTPART_OT_pick(Command):
    """Select this part"""

    bl_idname = "rootpart.pick"
    bl_label = "Select Part"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012
    changes_scene = False

    name: StringProperty(name="Object", description="The object to select", options={"SKIP_SAVE"})

    def run(self, context: Any) -> None:
        obj = context.scene.objects.get(self.name)
        if obj is None:
            raise RootPartError(f"{self.name} is not in the scene")
        selection.select(context, [obj])


class ROOTPART_OT_pick_joint(Command):
    """Show this joint"""

    bl_idname = "rootpart.pick_joint"
    bl_label = "Show Joint"
    bl_options = {"INTERNAL"}  # noqa: RUF012
    changes_scene = False

    joint: IntProperty(name="Joint", description="Which of the active part's joints")

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if active_object(context) else "There is no active object"

    def run(self, context: Any) -> None:
        obj = selection.part_object(active_object(context))
        part_data(obj).active_joint = self.joint
        if obj != active_object(context):
            selection.select(context, [obj])
        live.redraw()


CLASSES = (ROOTPART_OT_select, ROOTPART_OT_pick, ROOTPART_OT_pick_joint)
