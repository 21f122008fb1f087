"""Writing the properties of parts and containers: all of a new one, and the edits of an old."""

from __future__ import annotations

import math
from typing import Any

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..cframe import IDENTITY
from ..dom import defaults, types
from ..dom.draft import Draft
from ..dom.types import NIL
from ..model.classes import ACCESSORIES, MODELS, TOOLS
from ..model.instances import Container, Part
from ..model.materials import MATERIALS
from ..model.part_properties import Property, Step, taking
from ..model.sizes import NOISE, legal_size
from ..rigging.rig_index import RigIndex
from .originals import is_moved
from .placement import Placed, Placement

_EXPORTED = taking(Step.EXPORT)
_BLANK = Part()


def write_parts(placement: Placement, forest: Forest) -> None:
    draft = placement.draft
    for index, (part, placed) in enumerate(zip(forest.model.parts, placement.parts, strict=True)):
        instance, old = placed.instance, placed.old
        if old is None or part.name != old.name:
            draft.set(instance, types.STRING, "Name", part.name.encode())
        for row in _EXPORTED:
            value = row.of(part)
            if value is not None and (old is None or _is_edited(row, value, row.of(old))):
                saved = legal_size(value) if row.field == "size" else row.saved(value)
                draft.set(instance, types.BY_NAME[row.type], row.name, saved)
        if old is None or _has_moved(part, placed, is_root=forest.root[index] == index):
            draft.set(instance, types.CFRAME, "CFrame", tuple(part.cframe))
        _write_physics(draft, placed, part)


def _is_edited(row: Property, new: Any, old: Any) -> bool:
    """Whether a value differs from the imported one by more than the scene loses of it."""
    old = row.default if old is None else old
    if new == old or repr(new) == repr(old):  # NaN is not equal to itself.
        return False
    if row.field == "size":
        return not all(math.isclose(*sides, rel_tol=NOISE) for sides in zip(new, old, strict=True))
    # A material holds less of a transparency than a file does.
    return not (row.field == "transparency" and abs(new - min(1.0, max(0.0, old))) < 1e-4)


def _has_moved(part: Part, placed: Placed, *, is_root: bool) -> bool:
    assert placed.original is not None
    saved = placed.old.cframe
    if not is_moved(part.cframe, saved):
        return False
    # The engine places the other parts from the root, wherever the file has them.
    misplaces_others = is_root and not pose.is_small(pose.apart(part.cframe, saved))
    return misplaces_others or is_moved(part.cframe, placed.original.placed[placed.old.source])


def _write_physics(draft: Draft, placed: Placed, part: Part) -> None:
    """A custom density is saved with friction and elasticity: the file's, or the material's."""
    old: Part = placed.old or _BLANK
    if part.density == old.density and (part.density is None or part.material == old.material):
        return
    spelling = "CustomPhysicalProperties"
    value: tuple[float, ...] = (0,)
    if part.density is not None:
        saved = draft.get(placed.instance, types.PHYSICS, spelling)
        surface = saved[2:6]
        if not surface or math.dist(surface, MATERIALS[old.material].surface) < NOISE:
            surface = MATERIALS[part.material].surface
        value = (saved[0] | 1 if saved[1:] else 1, part.density, *surface, *saved[6:])
    draft.set(placed.instance, types.PHYSICS, spelling, value)


def write_containers(placement: Placement) -> None:
    draft, model = placement.draft, placement.model
    rig_index = RigIndex(model)
    for index, placed in placement.containers.items():
        if index is None or placed.instance == NIL:
            continue
        new, instance = model.containers[index], placed.instance
        old: Container = placed.old or Container(new.name, new.class_name)
        if new.class_name != old.class_name:
            draft.reclass(instance, new.class_name, defaults.INSTANCE)
            old = old._replace(grip=IDENTITY)
        if new.name != old.name and old.name and "\0" not in old.name:
            draft.set(instance, types.STRING, "Name", new.name.encode())
        if new.class_name in MODELS:
            primary = (
                NIL if new.primary_part is None else placement.parts[new.primary_part].instance
            )
            if primary != draft.get(instance, types.REF, "PrimaryPart"):
                draft.set(instance, types.REF, "PrimaryPart", primary)
        if new.class_name in TOOLS | ACCESSORIES and (
            placed.old is None or is_moved(new.grip, old.grip)
        ):
            name = "Grip" if new.class_name in TOOLS else "AttachmentPoint"
            draft.set(instance, types.CFRAME, name, tuple(new.grip))
        if new.class_name in TOOLS and placed.old is None:
            draft.set(
                instance, types.BOOL, "RequiresHandle", rig_index.handle_of(index) is not None
            )
        if (new.rig, new.hip_height) != (old.rig, old.hip_height):
            _write_rig(draft, placed, new, old)


def _write_rig(draft: Draft, placed: Placed, new: Container, old: Container) -> None:
    """Give a model the Humanoid or AnimationController that it should have, and no other."""
    wanted = (
        None if new.rig is None else "AnimationController" if new.rig == "Custom" else "Humanoid"
    )
    controller = NIL
    for child in placed.children():
        if draft.class_of(child) == wanted:
            controller = child
        elif new.rig != old.rig and draft.class_of(child) in ("AnimationController", "Humanoid"):
            draft.remove(child)
    if wanted and controller == NIL:
        controller = draft.add(wanted, wanted, placed.instance)
        draft.add("Animator", "Animator", controller)
    if wanted == "Humanoid":
        draft.set(controller, types.ENUM, "RigType", int(new.rig == "R15"))
        draft.set(controller, types.FLOAT, "HipHeight", new.hip_height)
