"""Acting on a finding of the checks."""

from typing import Any

from bpy.props import StringProperty

from ...core.errors import RootPartError
from ..read.reading import read
from ..rigging import apply_edits, convert_motion
from ..sync import problems
from ..sync.synchronise import sync
from .base import Command


class ROOTPART_OT_fix(Command):
    """Apply the suggested fix"""

    bl_idname = "rootpart.fix"
    bl_label = "Fix"

    rule: StringProperty(name="Rule", description="The id of the rule", options={"HIDDEN"})
    path: StringProperty(
        name="Path",
        description="The path of the finding. By default, the rule's first",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: Any) -> str:
        reading = read(context.scene)
        findings = (
            f for f in problems.find(reading) if f.rule == self.rule and self.path in ("", f.path)
        )
        finding = next(findings, None)
        if finding is None:
            raise RootPartError("That problem is gone already")
        objects = [reading.objects[part] for part in finding.parts]
        if finding.command == "sync":
            sync(context.scene, set(objects))
        elif finding.command == "convert_motion":
            convert_motion.convert(read(context.scene, at_rest=True), objects)
        elif finding.edits:
            self.warn_of(apply_edits.apply(reading, finding.edits).refusals.values())
        else:
            raise RootPartError(f"This fix is not automatic: {finding.fix}")
        return finding.fix.removesuffix(".")


CLASSES = (ROOTPART_OT_fix,)
