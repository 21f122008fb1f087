"""Which of its two parts a new joint is kept in. Roblox's own scripts look for joints by path."""

from __future__ import annotations

from ..model.instances import Joint, Link, Model
from .block_rigs import LIMBS
from .rig_index import RIGHT_GRIP

_R6_MOTORS = {(limb.joint, limb.parent, limb.name) for limb in LIMBS["R6"]}


def home_of(model: Model, joint: Joint | Link) -> int:
    """Part1, as in an R15. A grip is in the hand, and an R6 motor on the side of the root part."""
    assert joint.part0 is not None and joint.part1 is not None
    names = (joint.name, model.parts[joint.part0].name, model.parts[joint.part1].name)
    return joint.part0 if joint.name == RIGHT_GRIP or names in _R6_MOTORS else joint.part1
