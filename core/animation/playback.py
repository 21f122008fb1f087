"""The Transform that the Animator gives a joint at any moment."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import easing, rotations
from .clip import Array, Clip, EasingStyle, Track


def blends_quaternions(clip: Clip) -> bool:
    """Only if all keys are Linear and evenly spaced. Otherwise it blends rotation vectors."""
    return is_even(clip.times) and all(
        (track.styles == EasingStyle.LINEAR).all() for track in clip.tracks
    )


def is_even(times: Sequence[float] | Array) -> bool:
    """How exact the spacing must be is a guess."""
    gaps = np.diff(times)
    return bool(len(gaps) < 2 or np.ptp(gaps) < 1e-4)


def play(clip: Clip, times: Array) -> list[Array]:
    """Each track's CFrame at each of ``times``. Outside its keys, it holds the nearest."""
    by_quaternion = blends_quaternions(clip)
    return [_play(track, np.asarray(times, float), by_quaternion) for track in clip.tracks]


def _play(track: Track, times: Array, by_quaternion: bool) -> Array:
    first, second, shares = segments(track.times, times)
    shares = easing.eased(shares, track.styles[first], track.directions[first])
    poses = to_poses(track.cframes)
    return to_cframes(blend(poses[first], poses[second], shares[:, None], by_quaternion))


def segments(keys: Array, times: Array) -> tuple[Array, Array, Array]:
    """For each time, the keys before and after it, and how far it is from one to the other."""
    first = (np.searchsorted(keys, times, side="right") - 1).clip(min=0)
    second = (first + 1).clip(max=len(keys) - 1)
    spans = keys[second] - keys[first]
    return first, second, ((times - keys[first]) / np.where(spans, spans, np.inf)).clip(0, 1)


def blend(first: Array, second: Array, shares: Array, by_quaternion: bool) -> Array:
    """Between poses, each a position and a quaternion. Neither way is a slerp."""
    a, b = first[..., 3:], second[..., 3:]
    if by_quaternion:
        b = np.where((a * b).sum(-1, keepdims=True) < 0, -b, b)
        rotation = rotations.normalised(a + (b - a) * shares)
    else:
        a, b = _closest_vectors(a, b)
        rotation = rotations.from_vectors(a + (b - a) * shares)
    return np.concatenate(
        [first[..., :3] + (second[..., :3] - first[..., :3]) * shares, rotation], -1
    )


def _closest_vectors(first: Array, second: Array) -> tuple[Array, Array]:
    """A key is its rotation vector, or that less a full circle. The closest pair is blended.

    Taking a circle from both never brings them closer. This is observed, not documented.
    """
    a, b = (rotations.to_vectors(np.where(q[..., :1] < 0, -q, q)) for q in (first, second))
    other_a, other_b = (v - 2 * np.pi * rotations.normalised(v) for v in (a, b))
    best = np.linalg.norm([a - b, a - other_b, other_a - b], axis=-1, keepdims=True).argmin(axis=0)
    return np.where(best == 2, other_a, a), np.where(best == 1, other_b, b)


def detours(clip: Clip) -> list[tuple[Track, float]]:
    """Each track that rotates the long way round between two keys, and when it first does."""
    by_quaternion, starts = blends_quaternions(clip), []
    for track in clip.tracks:
        poses = to_poses(track.cframes)
        middles = blend(poses[:-1], poses[1:], np.array(0.5), by_quaternion)[:, 3:]
        a, b = poses[:-1, 3:], poses[1:, 3:]
        way = rotations.angles(a, middles) + rotations.angles(middles, b)
        # A blend of rotation vectors bends off the shortest way, but by less than this.
        is_long = (way - rotations.angles(a, b) > np.pi / 3) & (
            track.styles[:-1] != EasingStyle.CONSTANT
        )
        starts += [(track, float(time)) for time in track.times[:-1][is_long][:1]]
    return starts


def to_poses(cframes: Array) -> Array:
    rotation = rotations.quaternions(cframes[..., 3:].reshape(*cframes.shape[:-1], 3, 3))
    return np.concatenate([cframes[..., :3], rotation], -1)


def to_cframes(poses: Array) -> Array:
    rotation = rotations.matrices(poses[..., 3:]).reshape(*poses.shape[:-1], 9)
    return np.concatenate([poses[..., :3], rotation], -1)
