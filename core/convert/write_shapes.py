"""Writing a part's class and shape, and clearing away a mesh that the part no longer has."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from ..assemblies.explain import name_of
from ..dom import defaults, types
from ..dom.draft import Draft
from ..model.classes import PARTS, SEATS
from ..model.instances import Part
from ..model.sizes import legal_size
from ..wording import listed
from .placement import Placed, Placement, saved_class
from .read_parts import SHAPES

#: What a part keeps when its class or its mesh changes.
_KEPT = {*defaults.INSTANCE, *defaults.PART}
_KEPT_BY_MESH_PART = _KEPT | {"DoubleSided", "RenderFidelity"}

#: Children that draw another shape in the part's place, or are painted for one mesh.
OLD_LOOK = {"BlockMesh", "CylinderMesh", "FileMesh", "SpecialMesh", "SurfaceAppearance"}

#: The R6 parts that a CharacterMesh draws over, in the order of the BodyPart enum.
_BODY_PARTS = ("Head", "Torso", "Left Arm", "Right Arm", "Left Leg", "Right Leg")


def write_shapes(placement: Placement) -> list[str]:
    draft, model = placement.draft, placement.model
    disused, replaced = [], []
    carriers = _carriers(placement)
    for index, (part, placed) in enumerate(zip(model.parts, placement.parts, strict=True)):
        old, look = placed.old, []
        if old and (part.has_new_mesh or index in carriers):
            look = list(_old_look(draft, placed, placement.containers[part.container], part))
            if look or old.shape == "Mesh":
                replaced.append(name_of(part))
        if old is None:
            _write_shape(draft, placed, part)
        elif part.has_new_mesh:
            kept = _KEPT_BY_MESH_PART if old.class_name == "MeshPart" else _KEPT
            draft.reclass(placed.instance, "MeshPart", kept)
            _write_shape(draft, placed, part)
            for instance in look:
                draft.remove(instance)
            if old.class_name in {*SEATS, "SpawnLocation"}:
                disused.append(name_of(part))
        elif (old.class_name, old.shape) != (part.class_name, part.shape):
            if old.class_name != part.class_name:
                draft.reclass(placed.instance, saved_class(part), _KEPT)
            _write_shape(draft, placed, part)
    notes = []
    if replaced:
        notes.append(
            f"What Blender shows replaces Roblox's real mesh and textures on "
            f"{listed(replaced, most=20)}. Import draws only a stand-in for those: "
            "to edit the real mesh, load it with Use My Meshes first."
        )
    if disused:
        notes.append(
            f"Only a MeshPart holds a new mesh, so it is no seat or spawn: {listed(disused)}."
        )
    return notes


def _carriers(placement: Placement) -> set[int]:
    """The parts that have become invisible, and whose new mesh is on parts that are welded on."""
    parts, placed = placement.model.parts, placement.parts
    return {
        carrier
        for joint in placement.connections
        for carrier, piece in permutations(joint.ends)
        if parts[piece].has_new_mesh and not placed[piece].old
        if placed[carrier].old
        and placed[carrier].old.transparency < 1 == parts[carrier].transparency
    }


def _write_shape(draft: Draft, placed: Placed, part: Part) -> None:
    instance, class_name = placed.instance, saved_class(part)
    if PARTS[class_name] is None:
        draft.set(instance, types.ENUM, "shape", SHAPES.index(part.shape))
    elif class_name == "MeshPart":
        draft.set(instance, types.VECTOR3, "InitialSize", legal_size(part.size))
    if placed.old is None and part.shape != "Truss":
        # Smooth, as Studio inserts a part. The engine's own default has studs.
        draft.set(instance, types.ENUM, "TopSurface", 0)
        draft.set(instance, types.ENUM, "BottomSurface", 0)


def _old_look(draft: Draft, placed: Placed, holder: Placed, part: Part) -> Iterator[int]:
    for child in placed.children():
        if draft.class_of(child) in OLD_LOOK:
            yield child
    for sibling in holder.children() if part.name in _BODY_PARTS else ():
        if draft.class_of(sibling) == "CharacterMesh":
            if draft.get(sibling, types.ENUM, "BodyPart") == _BODY_PARTS.index(part.name):
                yield sibling
