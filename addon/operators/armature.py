"""Building an assembly's armature, and removing it."""

from typing import Any

from ..objects import selection
from ..read.reading import Reading
from ..rigging import build_armature
from .part_commands import PartCommand


class ROOTPART_OT_build_armature(PartCommand):
    """Give the active assembly an armature with a bone for each motor, or fit the one it has. \
Keys on its pivots move to the bones"""

    bl_idname = "rootpart.build_armature"
    bl_label = "Build Armature"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        armature = build_armature.build(reading, part)
        if context.mode == "OBJECT":
            selection.select(context, [armature])


class ROOTPART_OT_remove_armature(PartCommand):
    """Remove the built armature. What it plays moves to the pivots. Its other actions are kept"""

    bl_idname = "rootpart.remove_armature"
    bl_label = "Remove Armature"

    def act(self, context: Any, reading: Reading, part: int) -> None:
        obj = reading.objects[part]
        build_armature.remove(reading, part)
        selection.select(context, [obj])
        context.view_layer.objects.active = obj


CLASSES = (ROOTPART_OT_build_armature, ROOTPART_OT_remove_armature)
