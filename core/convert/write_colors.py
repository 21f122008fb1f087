"""Writing a part's colour, and all else in a file that would paint over it."""

from __future__ import annotations

from ..dom import types
from ..dom.draft import Draft
from ..model.classes import PARTS
from ..model.instances import Part
from .placement import Placed, Placement

#: Which of the six colours of a BodyColors each body part takes, in an R6 or an R15.
_LIMBS = {"Head": "Head", "Torso": "Torso", "UpperTorso": "Torso", "LowerTorso": "Torso"} | {
    side + piece: side + limb
    for side in ("Left", "Right")
    for limb, end in (("Arm", "Hand"), ("Leg", "Foot"))
    for piece in (f" {limb}", f"Upper{limb}", f"Lower{limb}", end)
}


def write_colors(placement: Placement) -> None:
    draft = placement.draft
    bodies: dict[int | None, list[Part]] = {}
    repainted: dict[int | None, set[str]] = {}
    for part, placed in zip(placement.model.parts, placement.parts, strict=True):
        is_painted = placed.old is None or part.color != placed.old.color
        if is_painted:
            draft.set(placed.instance, types.COLOR3_UINT8, "Color3uint8", part.color)
            class_name = draft.class_of(placed.instance)
            if PARTS[class_name] == "Mesh" and class_name != "MeshPart":
                draft.set(placed.instance, types.BOOL, "UsePartColor", True)
        if limb := _LIMBS.get(part.name):
            bodies.setdefault(part.container, []).append(part)
            if is_painted:
                repainted.setdefault(part.container, set()).add(limb)
    for container, limbs in repainted.items():
        _write_body_colors(draft, placement.containers[container], bodies[container], limbs)


def _write_body_colors(draft: Draft, character: Placed, body: list[Part], limbs: set[str]) -> None:
    """A BodyColors repaints whole limbs. It goes where it cannot say what the parts show."""
    for child in character.children():
        for limb in sorted(limbs) if draft.class_of(child) == "BodyColors" else ():
            color, *others = {part.color for part in body if _LIMBS[part.name] == limb}
            draft.set(
                child, types.COLOR3, f"{limb}Color3", tuple(channel / 255 for channel in color)
            )
            if others:
                draft.remove(child)
