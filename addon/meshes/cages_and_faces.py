"""What an avatar brings to Studio's importer besides its meshes: cages, markers and face poses."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.studio import importer
from ..data import names
from ..data.matrix_math import Array
from ..data.transaction import trial


class Companion(NamedTuple):
    """A cage or an attachment's marker, and the object that it is nearest to."""

    obj: Any
    owner: Any
    #: For a cage that is named after its owner, the end of its name.
    suffix: str | None


def companions(scene: Any, graph: Any, part_names: Mapping[Any, str]) -> list[Companion]:
    """Those of the parts in ``part_names``. The importer takes markers only along with a cage."""
    others = [obj for obj in scene.objects if obj not in part_names and obj.type == "MESH"]
    if not any(names.stem(obj.name).endswith(importer.CAGE_SUFFIXES) for obj in others):
        return []
    owners = [*part_names, *(obj for obj in others if names.is_part_name(obj.name))]
    centers = np.array([_center(graph, obj) for obj in owners])
    named: dict[str | None, list[int]] = {}
    for row, obj in enumerate(owners):
        for name in {names.roblox_name(obj.name), names.stem(obj.name), part_names.get(obj)}:
            named.setdefault(name, []).append(row)
    companions = []
    for obj in (obj for obj in others if owners and not names.is_part_name(obj.name)):
        name, _, end = names.stem(obj.name).rpartition("_")
        is_named = name in named and f"_{end}" in importer.CAGE_SUFFIXES
        rows = named[name] if is_named else range(len(owners))
        owner = owners[rows[np.linalg.norm(centers[rows] - _center(graph, obj), axis=1).argmin()]]
        if owner in part_names:
            companions.append(Companion(obj, owner, f"_{end}" if is_named else None))
    return companions if any(companion.suffix for companion in companions) else []


def face_of(obj: Any) -> dict[str, str]:
    """The custom properties that name a head's face bones and poses."""
    if importer.ROOT_FACE_JOINT not in obj:
        return {}
    return {key: str(value) for key, value in obj.items() if importer.is_face_property(key)}


def last_frame(face: Mapping[str, str]) -> int:
    return max((importer.face_frame(key) or 0 for key in face), default=0)


def face_poses(scene: Any, armature: Any, face: Mapping[str, str]) -> dict[str, Array]:
    """Each face bone's pose on each frame from 0, with its drivers and constraints at work."""
    top = armature.data.bones.get(face[importer.ROOT_FACE_JOINT])
    poses: dict[str, list[Any]] = {
        b.name: [] for b in ([top, *top.children_recursive] if top else ())
    }
    with trial() as changes:
        now = scene.frame_current
        changes.on_failure(lambda: scene.frame_set(now))
        changes.set(armature.data, "pose_position", "POSE")
        for frame in range(last_frame(face) + 1):
            scene.frame_set(frame)
            seen = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
            for name, rows in poses.items():
                bone = seen.pose.bones[name]
                spaces = {"from_space": "POSE", "to_space": "LOCAL"}
                rows.append(seen.convert_space(pose_bone=bone, matrix=bone.matrix, **spaces))
    return {name: np.array(rows) for name, rows in poses.items()}


def _center(graph: Any, obj: Any) -> Array:
    seen = obj.evaluated_get(graph)
    center: Array = np.array(seen.matrix_world) @ (*np.mean(seen.bound_box, axis=0), 1)
    return center
