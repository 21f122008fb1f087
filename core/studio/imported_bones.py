"""The Bones or motors that Studio's 3D Importer makes of a skinned mesh's armature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..cframe import ZERO, CFrame
from ..model.rig_names import IMPORTED_ROOT_PART, ROOT_PART
from ..rigging.standard_rigs import ROOT_BONES

#: The importer is taken to rotate each bone's own axes half about Y, as it does the file's.
_HALF_ABOUT_Y = CFrame(r00=-1.0, r22=-1.0)


class FileBone(NamedTuple):
    """A bone in a mesh file."""

    name: str
    #: It comes earlier.
    parent: int | None
    deforms: bool
    #: The bone's own axes at rest, in Roblox's world.
    cframe: CFrame


class ImportedBone(NamedTuple):
    #: Its Pose's name, after those of the Poses around it.
    path: tuple[str, ...]
    #: The rotation from the bone's own axes to those that its Pose moves in.
    twist: CFrame


def imported(bones: Sequence[FileBone]) -> dict[int, ImportedBone]:
    """Each bone that a Pose can move after import, by its number.

    Bones that deform nothing are dropped, unless one below them does. In a character, the root bone
    and those above it become the root part.
    """
    numbers = {bone.name: index for index, bone in enumerate(bones)}
    top = next((numbers[name] for name in ROOT_BONES if name in numbers), None)
    kept = _with_ancestors(bones, [index for index, bone in enumerate(bones) if bone.deforms])
    kept -= _with_ancestors(bones, [] if top is None else [top])
    root = (IMPORTED_ROOT_PART if top is None else ROOT_PART,)
    made: dict[int, ImportedBone] = {}
    for index in sorted(kept):
        name, parent, _, cframe = bones[index]
        above = made[parent].path if parent in made else root
        # An R15 skeleton becomes motors, and those are upright whatever the bones were.
        twist = _HALF_ABOUT_Y if top is None else cframe.at(ZERO)
        made[index] = ImportedBone((*above, name), twist)
    return made


def _with_ancestors(bones: Sequence[FileBone], chosen: list[int]) -> set[int]:
    lineage = set(chosen)
    for index in reversed(range(len(bones))):
        if index in lineage and (parent := bones[index].parent) is not None:
            lineage.add(parent)
    return lineage
