"""From samples on every frame to as few keyframes as play the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import playback, rotations
from .clip import Array, Clip, EasingDirection, EasingStyle, Track

#: Studs.
DEFAULT_TOLERANCE = 0.0001
#: Radians. Between keys that are half a circle apart, the Animator may go either way.
_WIDEST_ANGLE = 0.9 * np.pi


class Samples(NamedTuple):
    """What one joint does."""

    path: tuple[str, ...]
    cframes: Array
    #: Whether it stands still until each sample, and then jumps there.
    jumps: Array
    #: The furthest, in studs, that anything it moves is from its pivot.
    reach: float


def reduced(clip: Clip, times: Array, joints: Sequence[Samples], tolerance: float) -> Clip:
    """``clip`` with tracks for ``joints``. Its markers must be at sample times.

    Played by the Animator, the joints' errors at any sample add up to ``tolerance`` studs at most.
    Every keyframe poses every joint, exactly.
    """
    poses = playback.to_poses(np.array([joint.cframes for joint in joints]))
    jumps = np.array([joint.jumps for joint in joints])
    stored = times.astype(np.float32)
    reaches = np.array([joint.reach for joint in joints])[:, None]

    def errors(rows: Array, first: Array, second: Array, by_quaternion: bool) -> Array:
        shares = (times[rows] - times[first]) / (times[second] - times[first])
        shares = np.where(jumps[:, second], 0, shares)[..., None]
        played = playback.blend(poses[:, first], poses[:, second], shares, by_quaternion)
        angles = rotations.angles(played[..., 3:], poses[:, rows, 3:])
        moves = np.linalg.norm(played[..., :3] - poses[:, rows, :3], axis=-1)
        widths = rotations.angles(poses[:, first, 3:], poses[:, second, 3:])
        is_wide = ((widths > _WIDEST_ANGLE) & ~jumps[:, second]).any(axis=0)
        # A wide segment is split in its middle.
        too_much = tolerance + np.minimum(rows - first, second - rows)
        return np.where(is_wide, too_much, (moves + angles * reaches).sum(axis=0))

    kept = jumps.any(axis=0) | np.isin(times, [marker.time for marker in clip.markers])
    kept[[0, -1]] = True
    # A sample that its own neighbours do not predict is kept at once, which spares many rounds.
    inner = np.arange(1, len(times) - 1)
    kept[inner] |= errors(inner, inner - 1, inner + 1, False) > tolerance
    while len(dropped := np.flatnonzero(~kept)):
        keys = np.flatnonzero(kept)
        after = np.searchsorted(keys, dropped)
        by_quaternion = playback.is_even(stored[keys]) and not jumps.any()
        misses = errors(dropped, keys[after - 1], keys[after], by_quaternion)
        worst = np.zeros(len(keys))
        np.maximum.at(worst, after, misses)
        needed = dropped[(misses > tolerance) & (misses == worst[after])]
        if not len(needed):
            break
        kept[needed] = True

    keys = np.flatnonzero(kept)
    tracks = []
    for joint in joints:
        holds = np.append(joint.jumps[keys[1:]], False)
        easing = (
            np.where(holds, EasingStyle.CONSTANT, EasingStyle.LINEAR),
            np.where(holds, EasingDirection.OUT, EasingDirection.IN),
        )
        tracks.append(Track(joint.path, times[keys], joint.cframes[keys], *easing))
    return clip._replace(tracks=tracks, times=times[keys].tolist())
