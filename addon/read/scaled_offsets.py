"""How parts have been scaled or shifted since their offsets were stored, and those offsets now.

Scaling a part carries its attachments and its ends of joints, as `Model:ScaleTo` does. A reading
applies that to what is stored, and `store_growth.settle` stores the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from ...core.cframe import IDENTITY, CFrame
from ...core.model.instances import Container, Part
from ...core.model.sizes import NOISE
from ..data import matrix_math, roblox_axes
from ..data.matrix_math import Array
from ..data.object_records import PartData
from ..data.roblox_axes import Units
from ..meshes.bounds import Boxes

_UNSCALED = np.eye(3)


class Growth(NamedTuple):
    """From a part's stored space to its present one, in Roblox's axes."""

    scale: Array
    shift: Array

    @property
    def height(self) -> float:
        return float(abs(self.scale[1, 1]))

    def of(self, frame: CFrame) -> CFrame:
        grown = frame.at(tuple((self.scale @ frame.position + self.shift).tolist()))
        if self.scale[0, 0] > 0:
            return grown
        return grown._replace(r01=-frame.r01, r02=-frame.r02, r10=-frame.r10, r20=-frame.r20)


Growths = dict[int, Growth]


def measured(boxes: Boxes, units: Units) -> Growths:
    """The growth of each part that has changed by more than noise."""
    with np.errstate(all="ignore"):
        scales = boxes.axes @ boxes.offset_spaces[:, :3, :3] * units.studs_per_unit
        offsets = boxes.offset_spaces[:, :3, 3] - boxes.frames[:, :3, 3]
        shifts = (boxes.axes @ offsets[..., None])[..., 0]
        noise = NOISE * boxes.sides.max(axis=1, keepdims=True, initial=0) + 2 * boxes.noise
        is_scaled = ((abs(scales - _UNSCALED) @ boxes.sides[..., None])[..., 0] > noise).any(axis=1)
        is_grown = (is_scaled | (abs(shifts) > noise).any(axis=1)) & ~boxes.is_blind
    scales[~is_scaled & boxes.offset_spaces[:, :3, :3].any(axis=(1, 2))] = _UNSCALED
    parts = np.flatnonzero(is_grown)
    parts = parts[matrix_math.is_sound(matrix_math.rigid(scales[parts], shifts[parts]))]
    growths = map(Growth, roblox_axes.swap_axes(scales[parts]), units.to_studs(shifts[parts]))
    return dict(zip(parts.tolist(), growths, strict=True))


def held_by_links(
    growths: Growths, parts: Sequence[Part], links: Iterable[tuple[int, int]]
) -> None:
    """A part that was stretched alone keeps its offsets, or its hinges' ends would part."""

    def in_world(part: int) -> Array:
        rotation = np.reshape(parts[part].cframe[3:], (3, 3))
        return rotation @ growths[part].scale @ rotation.T if part in growths else _UNSCALED

    def is_alike(first: int, second: int) -> bool:
        a, b = in_world(first), in_world(second)
        return np.allclose(a @ a.T, b @ b.T, rtol=1e-3, atol=1e-3 * abs(a @ a.T).max())

    alone = {part for ends in links if not is_alike(*ends) for part in ends if part in growths}
    for part in alone:
        growths[part] = growths[part]._replace(scale=_UNSCALED)


def grown(growths: Mapping[int, Growth], part: int | None, frame: CFrame) -> CFrame:
    """``frame``, which is stored in the space of ``part``."""
    return frame if part is None or part not in growths else growths[part].of(frame)


def containers(
    growths: Growths, parts: Sequence[Part], stored: Sequence[PartData], holders: list[Container]
) -> list[Container]:
    """With the HipHeight that suits most of their parts, and the Grip that suits their Handle.

    ``stored`` has each part's data.
    """
    heights: dict[int | None, list[float]] = {
        index: []
        for index, container in enumerate(holders)
        if container.hip_height or container.grip != IDENTITY
    }
    holders = list(holders)
    for index, part in enumerate(parts if heights else ()):
        if (holder := part.container) is not None and holder in heights:
            scale = stored[index].copy_scale
            heights[holder].append(scale * (growths[index].height if index in growths else 1))
            if part.name == "Handle" and (index in growths or scale != 1):
                grip = Growth(scale * _UNSCALED, np.zeros(3)).of(holders[holder].grip)
                holders[holder] = holders[holder]._replace(grip=grown(growths, index, grip))
    return [
        container._replace(hip_height=container.hip_height * median(heights.get(index) or [1]))
        for index, container in enumerate(holders)
    ]
