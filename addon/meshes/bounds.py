"""The box of each part: its geometry at rest, measured along the part's own axes.

Those are its object's axes only until Apply Rotation or Edit Mode turns the mesh.
See `offset_space`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data import fcurves, matrix_math
from ..data.matrix_math import Array
from ..data.roblox_axes import Units
from ..data.stored import mesh_data
from ..objects.hierarchy import Hierarchy
from . import fingerprints, offset_space, rest_shapes
from .rest_shapes import RestShape

#: How far float32 and a few matrices move a vertex, as a share of its distance from the origin.
_VERTEX_NOISE = 5e-7
_UNROTATED = np.eye(3)


class Boxes(NamedTuple):
    """Each field has a row for each part. Lengths are in the world's units."""

    #: The box's centre and axes, as a matrix in its object's space.
    frames: Array
    #: From the object's space to the part's axes, with the scale that the object has in the world.
    axes: Array
    sides: Array
    #: How far each side can be off, from float32 alone.
    noise: Array
    #: An empty mesh has nothing to measure, and a driver's scale has no value at rest.
    is_blind: Array
    #: What `offset_space` has stored, or zeros.
    offset_spaces: Array
    shapes: list[RestShape]
    #: See `fingerprints.tolerances`.
    tolerances: Array
    #: By row, the shift and the scale of each `fit` that counts: its mesh is still as it was.
    fits: dict[int, Array]

    def present(self, units: Units) -> Array:
        """The offset space for offsets that are measured from each box as it is now."""
        back = matrix_math.inverse(matrix_math.rigid(self.axes))[:, :3, :3]
        return matrix_math.rigid(back / units.studs_per_unit, self.frames[:, :3, 3])


def boxes(hierarchy: Hierarchy, nodes: Sequence[int]) -> Boxes:
    objects: list[Any] = [hierarchy.objects[node] for node in nodes]
    shapes = rest_shapes.shapes(hierarchy.scene, objects)
    stored = offset_space.stored([hierarchy.data[node] for node in nodes])
    rotations = stored[:, :3, :3].copy()
    world = hierarchy.steady_world[nodes][:, :3, :3]
    with np.errstate(all="ignore"):
        scales = abs(matrix_math.scales(world))
        scales = np.nan_to_num(scales / scales.max(axis=1, keepdims=True, initial=0)).round(6)
        ratios = np.where(scales, scales, 1).tolist()
        for row in np.flatnonzero(~rotations.any(axis=(1, 2))).tolist():
            natural = shapes[row].natural_axes(tuple(ratios[row]))
            rotations[row] = _UNROTATED if natural is None else natural
        rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
        axes = matrix_math.rotations(world @ rotations).swapaxes(1, 2) @ world
        lengths = np.linalg.norm(axes, axis=1, keepdims=True)
        is_along = abs(axes) > 2e-5 * lengths
        is_aligned = (is_along.sum(axis=1) <= 1).all(axis=1) & (is_along.sum(axis=2) <= 1).all(
            axis=1
        )
        axes[is_aligned] = (np.sign(axes) * is_along * lengths)[is_aligned]

        low, high = np.reshape([shape.corners for shape in shapes], (-1, 2, 3)).swapaxes(0, 1)
        centers = (low + high) / 2
        sides = (abs(axes) @ (high - low)[..., None])[..., 0]
        noise = _VERTEX_NOISE * (abs(axes) @ np.maximum(-low, high)[..., None])[..., 0]
        back = matrix_math.inverse(matrix_math.rigid(axes))[:, :3, :3]
        for row in np.flatnonzero(~is_aligned).tolist():
            lowest, highest = rest_shapes.extent(shapes[row].points @ axes[row].T)
            centers[row], sides[row] = back[row] @ (lowest + highest) / 2, highest - lowest
            noise[row] = noise[row].max()

        places, units = hierarchy.world[nodes][:, :3, 3], Units.of(hierarchy.scene)
        slack = fingerprints.tolerances(sides, places, noise, units.studs_per_unit)
        if fits := _fits(objects, shapes, axes, slack):
            rows = list(fits)
            shift, scale = np.array(list(fits.values())).swapaxes(0, 1)
            centers[rows] += (back[rows] @ (shift * sides[rows])[..., None])[..., 0]
            sides[rows] *= scale

    is_blind = ~(high - low).any(axis=1)
    for row, node in enumerate(nodes if hierarchy.motions else ()):
        if hierarchy.motions.get(node) == "drivers":
            is_blind[row] |= any(c.data_path == "scale" for c in fcurves.drivers(objects[row]))
    return Boxes(
        matrix_math.rigid(rotations, centers),
        axes,
        sides,
        noise,
        is_blind,
        stored,
        shapes,
        slack,
        fits,
    )


def declared_box(mesh: Any, axes: Array = _UNROTATED) -> tuple[Array, Array]:
    """The centre and sides of the box that one mesh stands for, once ``axes`` has turned it."""
    low, high = rest_shapes.extent(rest_shapes.vertices(mesh) @ axes.T)
    shift, scale = (0, 1) if (fitted := _fit_of(mesh)) is None else fitted
    return (low + high) / 2 + (high - low) * shift, (high - low) * scale


def fit(mesh: Any, center: Any, sides: Any, axes: Array = _UNROTATED) -> None:
    """Declare that ``mesh`` stands for a part with this box, whatever its own bounds are.

    It is stored as a share of those bounds, so it survives Apply and Set Origin.
    """
    low, high = rest_shapes.extent(rest_shapes.vertices(mesh) @ axes.T)
    drawn = high - low
    if (drawn > 0).all():
        shift, scale = (center - (low + high) / 2) / drawn, sides / drawn
        data = mesh_data(mesh)
        data.is_fitted = not np.allclose([shift, scale - 1], 0, atol=1e-7)
        data.fit_shift, data.fit_scale = shift, scale


def _fits(
    objects: Sequence[Any], shapes: Sequence[RestShape], axes: Array, tolerances: Array
) -> dict[int, Array]:
    meshes = {
        row: objects[row].data for row, shape in enumerate(shapes) if shape.drawing is not None
    }
    stored = {
        mesh: fitted for mesh in set(meshes.values()) if (fitted := _fit_of(mesh)) is not None
    }
    rows = [row for row, mesh in meshes.items() if mesh in stored]
    strays = fingerprints.strays([shapes[row] for row in rows], fingerprints.views(axes[rows]))
    kept = np.array(rows, int)[(strays <= tolerances[rows]).all(axis=1)]
    return {row: stored[meshes[row]] for row in kept.tolist()}


def _fit_of(mesh: Any) -> Array | None:
    data = mesh_data(mesh)
    return np.array([data.fit_shift, data.fit_scale]) if data.is_fitted else None
