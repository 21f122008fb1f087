"""The parts of a document that the engine draws as a mesh, though their class has none."""

from __future__ import annotations

from ..dom.document import Document
from ..dom.types import ENUM

_CHILDREN = frozenset({"SpecialMesh", "FileMesh", "BlockMesh", "CylinderMesh"})
#: In the order of the BodyPart enum.
_BODY_PARTS = ("Head", "Torso", "Left Arm", "Right Arm", "Left Leg", "Right Leg")


def parts_with_meshes(document: Document) -> set[int]:
    """Each holds a SpecialMesh or the like, or is a limb that a CharacterMesh replaces."""
    parents = document.parents
    parts = {parents[child] for table in document.tables_of(_CHILDREN) for child in table.instances}
    for table in document.tables_of({"CharacterMesh"}):
        for instance, limb in zip(table.instances, table.read(ENUM, "BodyPart"), strict=True):
            names = _BODY_PARTS[limb : limb + 1]
            parts.update(
                sibling
                for sibling in document.children[parents[instance]]
                if document.name_of(sibling) in names
            )
    return parts
