"""What Blender itself does with parts and bones, frame by frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import RootPartError
from ..actions import frame_stepping
from ..data import matrix_math
from ..data.matrix_math import Array
from ..data.stored import object_data
from ..objects.hierarchy import Hierarchy
from . import parts
from .part_index import PartIndex


class EvaluatedFrames(NamedTuple):
    #: Each part's matrix on each frame, at the centre of its box and without its scale.
    parts: dict[int, Array]
    #: Each pose bone's matrix in the world on each frame.
    bones: list[Array]
    #: What each does to a vertex that is weighted to it alone.
    deformations: list[Array]


def evaluate_frames(
    part_index: PartIndex,
    members: Sequence[int],
    bones: Sequence[Any],
    frames: Sequence[float],
) -> EvaluatedFrames:
    """Step through ``frames``, and note where some parts and pose bones are on each."""
    scene, objects = part_index.hierarchy.scene, [part_index.objects[part] for part in members]
    armatures = list({bone.id_data: None for bone in bones})
    carriers = Hierarchy(scene, objects + armatures)
    boxes = part_index.boxes.frames[list(members)]
    part_rows, bone_rows, base_rows = [], [], []
    with frame_stepping.frames_visited(scene, frames, carriers.objects) as visits:
        for _ in visits:
            hierarchy = Hierarchy(scene, carriers.objects)
            part_rows.append(parts.placed(hierarchy, range(len(objects)), boxes))
            base_rows.append(hierarchy.world[[hierarchy.nodes[bone.id_data] for bone in bones]])
            bone_rows.append([np.array(bone.matrix) for bone in bones])

    paths = {}
    for part, obj, path in zip(members, objects, np.swapaxes(part_rows, 0, 1), strict=True):
        resting = part_index.hierarchy.world[part_index.nodes[part]] @ part_index.boxes.frames[part]
        refuse_scaling(obj, path, matrix_math.scales(resting))
        paths[part] = matrix_math.rigid(matrix_math.rotations(path), path[:, :3, 3])
    bases = np.swapaxes(base_rows, 0, 1)
    worlds = bases @ np.swapaxes(bone_rows, 0, 1).reshape(bases.shape)
    rests = bases @ np.reshape([bone.bone.matrix_local for bone in bones], (-1, 1, 4, 4))
    return EvaluatedFrames(paths, list(worlds), list(worlds @ matrix_math.inverse(rests)))


def refuse_scaling(mover: Any, matrices: Array, resting: Any = 1.0) -> None:
    """Raise unless ``matrices`` keep the ``resting`` scale. ``mover`` is an object or a bone."""
    name = mover.name
    if not np.isfinite(matrices).all():
        raise RootPartError(f"{name} moves to a place that is not a number")
    if not np.allclose(matrix_math.scales(matrices), resting, rtol=1e-3):
        refusal = f"{name} changes scale, which no Roblox joint can do"
        if uneven := _uneven_carrier(mover):
            refusal += (
                f". It turns under the uneven scale of {uneven.name}; select that and all "
                "its descendants, and use Object > Apply > Scale"
            )
        raise RootPartError(refusal)


def _uneven_carrier(mover: Any) -> Any:
    """The highest of the nearest run of unevenly scaled ancestors of a bone or an object."""
    topmost, obj = None, mover.parent if mover.id_data == mover else mover.id_data
    while obj is not None:
        if not matrix_math.is_even(np.array([obj.matrix_world]))[0]:
            topmost = obj
        elif topmost or object_data(obj).role != "NONE":
            break
        obj = obj.parent
    return topmost
