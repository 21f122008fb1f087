"""What Blender itself does with parts and bones, frame by frame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.errors import RootPartError
from . import keying, parts, space
from .layout import Layout
from .space import Array
from .survey import Survey


class Film(NamedTuple):
    #: Each part's matrix on each frame, at the centre of its box and without its scale.
    parts: dict[int, Array]
    #: Each pose bone's matrix in the world on each frame.
    bones: list[Array]


def film(
    layout: Layout,
    members: Sequence[int],
    bones: Sequence[Any],
    frames: Sequence[float],
) -> Film:
    scene, objects = layout.survey.scene, [layout.objects[part] for part in members]
    armatures = list({bone.id_data: None for bone in bones})
    carriers = Survey(scene, objects + armatures)
    boxes = layout.boxes.frames[list(members)]
    part_rows, bone_rows = [], []
    with _shown(carriers.objects), keying.frames_visited(scene, frames) as visits:
        for _ in visits:
            survey = Survey(scene, carriers.objects)
            part_rows.append(parts.placed(survey, range(len(objects)), boxes))
            worlds = {armature: survey.world[survey.nodes[armature]] for armature in armatures}
            bone_rows.append([worlds[bone.id_data] @ np.array(bone.matrix) for bone in bones])

    paths = {}
    for part, obj, path in zip(members, objects, np.swapaxes(part_rows, 0, 1), strict=True):
        refuse_scaling(obj.name, path, space.scales(layout.survey.world[layout.nodes[part]]))
        paths[part] = space.rigid(space.rotations(path), path[:, :3, 3])
    return Film(paths, list(np.swapaxes(bone_rows, 0, 1)))


def refuse_scaling(name: str, matrices: Array, resting: Any = 1.0) -> None:
    if not np.isfinite(matrices).all():
        raise RootPartError(f"{name} moves to a place that is not a number")
    if not np.allclose(space.scales(matrices), resting, rtol=1e-3):
        raise RootPartError(f"{name} changes scale, which no Roblox joint can do")


@contextmanager
def _shown(objects: Sequence[Any]) -> Iterator[None]:
    """Blender does not animate what is disabled in viewports, or in a collection that is."""
    layer: Any = bpy.context.view_layer
    hidden = [obj for obj in objects if obj.hide_viewport and not obj.library]
    wanted = set(objects)
    switches = [(obj, "hide_viewport") for obj in hidden]
    pending: list[tuple[Any, Any]] = [(child, ()) for child in layer.layer_collection.children]
    for own, above in pending:
        off = (
            *above,
            *(s for s in ((own, "exclude"), (own.collection, "hide_viewport")) if getattr(*s)),
        )
        pending += [(child, off) for child in own.children]
        if off and not wanted.isdisjoint(own.collection.objects):
            switches += [switch for switch in off if switch not in switches]
    try:
        for owner, name in switches:
            setattr(owner, name, False)
        yield
    finally:
        for owner, name in reversed(switches):
            setattr(owner, name, True)
