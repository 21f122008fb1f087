"""When things move: the frames that an animation covers, and how fast they pass.

Frames here are those of keys. Under Time Stretching they differ from the scene's.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import RootPartError
from ..data import fcurves
from ..data.matrix_math import Array
from ..data.stored import object_data
from . import motion_sources

#: Blender takes keys that are closer than this for the same key.
SAME_FRAME = 0.011
#: Blender's frame numbers end at about a million.
MOST_FRAMES = 100_000
#: How long before a frame to look, to tell a jump from a slide.
_INSTANT = 0.02
#: Radians a frame. Samples further apart than half a turn would play backwards.
_FASTEST = 1.5

Span = tuple[float, float]


class Timeline(NamedTuple):
    """Where to sample a motion, and how to key what was sampled."""

    frames: Array
    #: Whether something may hold still and then jump.
    has_steps: bool
    #: The part of it that the user keyed. Stillness outside that needs no keys.
    keyed: Span

    @property
    def moments(self) -> list[float]:
        """Where to sample: the frames and, if there are steps, an instant before each."""
        times = self.frames
        if self.has_steps:
            times = np.repeat(times, 2)[1:]
            times[1::2] -= np.minimum(_INSTANT, np.diff(self.frames) / 2)
        moments: list[float] = times.tolist()
        return moments

    def on_frames(self, samples: Array) -> tuple[Array, Array]:
        """From samples at `moments`, those on the frames, and whether each comes as a jump."""
        jumps = np.zeros(len(self.frames), bool)
        if not self.has_steps:
            return samples, jumps
        values, before = samples[::2], samples[1::2]
        jumps[1:] = differ(before, values[1:]) & ~differ(before, values[:-1])
        return values, jumps

    def keys(self, samples: Array) -> tuple[Array, Array, Array]:
        """The frames, values and interpolation of keys that play these samples."""
        values, jumps = self.on_frames(samples)
        steps = np.flatnonzero(differ(values[1:], values[:-1], 1e-6))
        inside = np.flatnonzero((self.frames >= self.keyed[0]) & (self.frames <= self.keyed[1]))
        needed = np.concatenate([steps, steps + 1, inside]).tolist() or [0]
        rows = slice(min(needed), max(needed) + 1)
        modes = np.where(
            np.append(jumps[1:], False),
            fcurves.Interpolation.CONSTANT,
            fcurves.Interpolation.LINEAR,
        )
        return self.frames[rows], values[rows], modes[rows]


def differ(a: Array, b: Array, tolerance: float = 2e-5) -> Array:
    """Whether each row or matrix is another than its partner."""
    gaps = abs(a - b)
    is_different: Array = gaps.max(axis=tuple(range(1, gaps.ndim))) > tolerance
    return is_different


def pace(scene: Scene) -> float:
    """How many frames of keys pass in one of the scene's."""
    return float(scene.render.frame_map_old / scene.render.frame_map_new)


def rate(scene: Scene) -> float:
    """How many frames of keys pass in a second."""
    return scene.render.fps / scene.render.fps_base * pace(scene)


def scene_span(scene: Scene) -> Span:
    return scene.frame_start * pace(scene), scene.frame_end * pace(scene)


def joined(spans: Iterable[Span]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return min(starts), max(ends)


def spans_of(curves: Iterable[Any]) -> list[Span]:
    """From the first key to the last, of each curve that has any."""
    return [curve.range()[:] for curve in curves if curve.keyframe_points or curve.sampled_points]


def strip_spans(blocks: Iterable[Any]) -> list[Span]:
    return [
        (strip.frame_start, strip.frame_end) for block in blocks for strip in fcurves.strips(block)
    ]


def shown_by_strips(block: Any, channelbag: fcurves.Channelbag) -> list[float]:
    """The frames of a channelbag, whole or not, that NLA strips show on whole frames."""
    shown = []
    for strip in (
        strip for strip in fcurves.strips(block) if fcurves.channelbag_of(strip) == channelbag
    ):
        start, end = strip.action_frame_start, strip.action_frame_end
        whole = np.arange(math.ceil(strip.frame_start), math.floor(strip.frame_end) + 1)
        offsets = (whole - strip.frame_start) / strip.scale % (end - start or 1)
        shown += (end - offsets if strip.use_reverse else start + offsets).tolist()
    return shown


def sources(objects: Iterable[Any]) -> list[Any]:
    """These objects, and all the data-blocks whose animation can move them."""
    blocks = list(dict.fromkeys(filter(None, objects)))
    seen = {None, *blocks}
    for block in blocks:
        for other in _inputs(block):
            if other not in seen and hasattr(other, "animation_data"):
                seen.add(other)
                blocks.append(other)
    return blocks


def _inputs(block: Any) -> list[Any]:
    drivers = (curve.driver for curve in fcurves.drivers(block))
    inputs = [
        target.id for driver in drivers for entry in driver.variables for target in entry.targets
    ]
    if not isinstance(block, Object):
        return inputs
    obj: Any = block
    skin = motion_sources.skinning(obj)
    inputs += [obj.parent, skin and skin.object, obj.data if obj.type == "CURVE" else None]
    on_bones = (
        [constraint for bone in obj.pose.bones for constraint in bone.constraints]
        if obj.pose
        else []
    )
    for constraint in motion_sources.live_constraints(obj) + on_bones:
        inputs += [getattr(constraint, field, None) for field in ("target", "pole_target")]
        inputs += [entry.target for entry in getattr(constraint, "targets", ())]
    return inputs


def of_blocks(scene: Scene, blocks: Sequence[Any], *, whole_scene: bool = False) -> Timeline:
    """All that is keyed on `sources`, and the scene's frames too where motion outlasts keys."""
    active = [curve for block in blocks for curve in fcurves.active_curves(block)]
    every = [curve for block in blocks for curve in fcurves.all_curves(block)]
    strips = strip_spans(blocks)
    spans = spans_of(active) + strips
    keyed = joined(spans) if spans else (scene_span(scene)[0],) * 2
    is_open = whole_scene or strips or any(map(_is_endless, every)) or any(map(_is_free, blocks))
    span = joined([keyed, scene_span(scene)]) if is_open else keyed
    return Timeline(frames(scene, span, active), any(map(fcurves.has_steps, every)), keyed)


def of_curves(
    scene: Scene, curves: Sequence[Any], extra: Iterable[float] = (), *, beyond_keys: bool = True
) -> Timeline:
    """The same, for some curves alone."""
    keyed = joined(spans_of(curves) or [(scene_span(scene)[0],) * 2])
    is_open = beyond_keys and any(map(_is_endless, curves))
    span = joined([keyed, scene_span(scene)]) if is_open else keyed
    return Timeline(frames(scene, span, curves, extra), any(map(fcurves.has_steps, curves)), keyed)


def _is_endless(curve: Any) -> bool:
    return bool(curve.modifiers) or curve.extrapolation != "CONSTANT"


def _is_free(block: Any) -> bool:
    """Whether it may move with no keys at all. A pivot that a bone drives does not."""
    if not isinstance(block, Object):
        return bool(fcurves.drivers(block))
    is_pivot = object_data(block).role == "PIVOT"
    drivers = (
        curve for curve in fcurves.drivers(block) if not (is_pivot and curve.driver.variables)
    )
    return motion_sources.is_simulated(block) or any(drivers)


def frames(scene: Scene, span: Span, curves: Sequence[Any], extra: Iterable[float] = ()) -> Array:
    """Every frame of a span that is whole or is shown, and each key or extra between two."""
    (start, end), step = span, pace(scene)
    if (end - start) / min(step, 1) > MOST_FRAMES:
        raise RootPartError(f"The animation is longer than the limit of {MOST_FRAMES:,} frames")
    shown = np.arange(math.ceil(start / step), math.floor(end / step) + 1) * step
    keys = np.concatenate([[start, end, *extra], shown, *map(_key_frames, curves)])
    keys = keys[(keys >= start) & (keys <= end)]
    keys = np.where(abs(keys - keys.round()) <= SAME_FRAME, keys.round(), keys)
    every = np.union1d(keys, np.arange(math.ceil(start), math.floor(end) + 1))
    distinct: Array = every[np.append(True, np.diff(every) > SAME_FRAME / 2)]
    return distinct


def _key_frames(curve: Any) -> Array:
    """Where a curve has keys, and frames between them where it spins too fast for whole ones."""
    keys: Array = fcurves.points(curve).astype(float)
    times, values = keys[:, 0], keys[:, 1]
    if not curve.data_path.endswith(("rotation_euler", "rotation_axis_angle")):
        return times
    spans, angles = np.diff(times), abs(np.diff(values))
    # A whole turn from one frame to the next is no spin, but an angle that wraps round.
    is_spin = (angles > _FASTEST * spans) & ((spans > 1.5) | (angles < 1.01 * np.pi))
    counts = np.minimum(np.ceil(angles / _FASTEST * 2), spans / SAME_FRAME / 4)
    between = (
        np.linspace(times[key], times[key + 1], int(counts[key]) + 1)
        for key in np.flatnonzero(is_spin & (spans < MOST_FRAMES))
    )
    return np.concatenate([times, *between])
