"""The class, shape and look of a part, from its geometry and materials as they are now."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import bpy
import numpy as np

from ...core.cframe import IDENTITY, CFrame, Vector3
from ...core.model.classes import Shape
from ...core.model.instances import Part, Solid
from ...core.model.shaping import shaped
from ...core.model.sizes import MIN_SIDE, round_size, settled_side
from ..data import roblox_axes
from ..data.stored import mesh_data, part_data
from ..meshes import fingerprints, part_materials, shaders
from ..meshes.classify import FACETING, Form, Likeness
from ..meshes.rest_shapes import RestShape
from ..objects import motion_sources
from .part_index import PartIndex

#: Diameters that differ by more than this share are out of round.
_ROUNDNESS = 1e-3


def _numbered(session_uid: int) -> Any:
    return next(
        (material for material in bpy.data.materials if material.session_uid == session_uid), None
    )


def materials_of(
    obj: Any, shape: RestShape, numbered: Callable[[int], Any] = _numbered
) -> list[Any]:
    """Those that an object's faces use, the largest share first. None stands for no material."""
    slots = obj.material_slots
    materials = (
        numbered(-paint) if paint < 0 else slots[paint].material if paint < len(slots) else None
        for paint in shape.paints
    )
    return list(dict.fromkeys(materials))


def is_dressed(
    shape: RestShape, materials: Sequence[Any], has_image: Callable[[Any], bool] = shaders.has_image
) -> bool:
    """Whether one Color cannot give its look."""
    first = materials[0]
    is_tinted = bool(shape.tints) and shaders.color_attribute(first) in shape.tints
    return is_tinted or len(materials) > 1 or bool(first and has_image(first))


class Judge:
    """It tells what the parts of one `PartIndex` are. No material may change meanwhile."""

    def __init__(self, part_index: PartIndex) -> None:
        self._part_index, self._boxes = part_index, part_index.boxes
        self._views = fingerprints.views(part_index.axes)
        self._tolerances = abs(roblox_axes.swap(self._boxes.tolerances))
        self._forms: dict[tuple[bytes, bytes], Form] = {}
        self._look, self._has_image = cache(part_materials.look_of), cache(shaders.has_image)
        self._numbered = cache(_numbered)

    def judged(self, index: int, part: Part) -> tuple[dict[str, Any], CFrame]:
        """The fields of ``part`` that follow from what is drawn, and where its frame moves to.

        ``part`` is the part index's at ``index``, or a collection instance's copy of that.
        """
        obj, shape = self._part_index.objects[index], self._boxes.shapes[index]
        data, materials = part_data(obj), materials_of(obj, shape, self._numbered)
        fields: dict[str, Any] = {}
        if materials[0]:
            fields["color"], fields["transparency"] = self._look(materials[0])
        elif (look := data.look[:])[0] >= 0:
            fields["color"], fields["transparency"] = part_materials.stored(look)
        if part.class_name == "Terrain" and not len(shape.triangles):
            return fields, IDENTITY

        dressed = is_dressed(shape, materials, self._has_image)
        if data.drawing and self._is_in_roblox(index, part, dressed=dressed):
            fields["class_name"], fields["shape"] = data.drawn_class, data.drawn_shape
            if data.drawn_shape == "Mesh" and (saved := data.solid[:])[3] > 0:
                fields["solid"] = Solid(saved[:3], saved[3], saved[4:7], saved[7:13], saved[13] > 0)
            elif data.drawn_shape == "Mesh" and mesh_data(obj.data).is_borrowed:
                fields["solid"] = self._form(index).solid
            return fields, IDENTITY

        likeness = None if dressed or _is_bent(obj) else self._primitive(index, part)
        class_name = "Part" if data.class_name == "AUTO" else part.class_name
        result = shaped(class_name, likeness.shape if likeness else "Mesh")
        fields["class_name"], fields["shape"], fields["has_new_mesh"] = result
        if result.shape == "Mesh":
            fields["solid"] = self._form(index).solid
        if likeness and not result.has_new_mesh and likeness.shape in ("Ball", "Cylinder"):
            return fields, likeness.rotation
        frame = likeness.rotation if likeness and not result.has_new_mesh else IDENTITY
        if index in self._boxes.fits:
            # The box that the mesh was fitted to is that of a mesh which it no longer stands for.
            fields["size"] = self._drawn_size(index, part)
            shift = roblox_axes.swap(self._boxes.fits[index][0]) * fields["size"]
            frame = frame.at(tuple((-shift).tolist()))
        return fields, frame

    def _form(self, index: int) -> Form:
        shape, view = self._boxes.shapes[index], self._views[index]
        last, form = shape.answers.get("form", (None, None))
        if last != view:
            points = roblox_axes.swap(fingerprints.seen(shape, view))
            # Many objects are copies of one primitive, at different sizes.
            key = (points.astype(np.float32).tobytes(), shape.triangles.tobytes())
            form = self._forms.setdefault(key, Form(points, shape.triangles))
            shape.answers["form"] = (view, form)
        return form  # type: ignore[no-any-return]

    def _is_in_roblox(self, index: int, part: Part, *, dressed: bool) -> bool:
        """Whether the part shows, unedited, what stands for a mesh that Roblox has."""
        obj = self._part_index.objects[index]
        if obj.type != "MESH":
            return False
        data, mesh = part_data(obj), mesh_data(obj.data)
        is_own = mesh.drawing == data.drawing and (
            data.class_name == "AUTO"
            or (part.class_name, part.shape) == (data.drawn_class, data.drawn_shape)
        )
        if not is_own or (dressed and not mesh.is_dressed):
            return False
        if not mesh.is_borrowed and _is_bent(obj):
            return False
        stray = fingerprints.strays([self._boxes.shapes[index]], [self._views[index]])[0]
        if not (stray <= self._boxes.tolerances[index]).all():
            return False
        size = self._drawn_size(index, part)
        return mesh.is_special or _is_round(data.drawn_shape, size, size, FACETING)

    def _primitive(self, index: int, part: Part) -> Likeness | None:
        likeness = self._form(index).likeness
        if likeness is None or (
            likeness.stray.any() and (likeness.stray > self._tolerances[index]).any()
        ):
            return None
        if likeness.shape not in ("Ball", "Cylinder"):
            return likeness
        sides = _rotated(likeness.rotation, tuple(likeness.sides * self._drawn_size(index, part)))
        slack = _ROUNDNESS + 2 * self._tolerances[index].max()
        is_round = _is_round(likeness.shape, sides, sides, slack)
        fills = _is_round(likeness.shape, _rotated(likeness.rotation, part.size), sides, FACETING)
        return likeness if is_round and fills else None

    def _drawn_size(self, index: int, part: Part) -> Vector3:
        if index not in self._boxes.fits:
            return part.size
        sides = part.size / abs(roblox_axes.swap(self._boxes.fits[index][1]))
        x, y, z = (max(settled_side(side, 0.0), MIN_SIDE) for side in sides.tolist())
        return (x, y, z)


def _rotated(rotation: CFrame, size: Any) -> Vector3:
    x, y, z = (abs(side) for side in rotation.inverse().vector_to_world(size))
    return (x, y, z)


def _is_round(shape: Shape, size: Vector3, drawn: Vector3, share: float) -> bool:
    """Whether the engine, which keeps a round part round, would draw this Size with those sides."""
    pairs = zip(round_size(shape, size), drawn, strict=True)
    return all(math.isclose(a, b, rel_tol=share) for a, b in pairs)


def _is_bent(obj: Any) -> bool:
    """Whether an armature can move some of its vertices against the others."""
    skin = obj.modifiers and motion_sources.skinning(obj)
    if not skin:
        return False
    bones = skin.object.data.bones
    is_held = skin.use_bone_envelopes or any(group.name in bones for group in obj.vertex_groups)
    return is_held and motion_sources.sole_bone(obj, skin.object) is None
