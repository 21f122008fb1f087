"""Which of its two parts a new joint is kept in. Roblox's own scripts look for joints by path."""

from __future__ import annotations

from ..model.instances import Joint, Link, Model
from .block_rigs import LIMBS
from .rig_index import RIGHT_GRIP

_R6_MOTORS = {(limb.joint, limb.parent, limb.name) for limb in LIMBS["R6"]}


def parent_part(model: Model, joint: Joint | Link) -> int:
    """Part1, as in an R15. A grip is in the hand, and an R6 motor on the side of the root part."""
    part0, part1 = joint.ends
    names = (joint.name, model.parts[part0].name, model.parts[part1].name)
    return part0 if joint.name == RIGHT_GRIP or names in _R6_MOTORS else part1
