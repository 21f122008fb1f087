"""How far along a segment the Animator is, as observed. Roblox's manual contradicts itself."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .clip import Array, EasingDirection, EasingStyle

#: The share of a Constant segment's time after which it jumps, where that is not its end.
_JUMPS_AT: dict[int, float] = {EasingDirection.IN: 0, EasingDirection.IN_OUT: 0.5}
#: Cubic has its directions the wrong way round, which CubicV2 corrects.
_OPPOSITE: dict[int, int] = {
    EasingDirection.IN: EasingDirection.OUT,
    EasingDirection.OUT: EasingDirection.IN,
}


def eased(shares: Array, styles: Array, directions: Array) -> Array:
    """For each share of a segment's time, the share of its motion."""
    progress = shares.copy()
    for style, direction in set(zip(styles.tolist(), directions.tolist(), strict=True)):
        rows = (styles == style) & (directions == direction) & (shares > 0) & (shares < 1)
        progress[rows] = _curve(shares[rows], style, direction)
    return progress


def _curve(u: Array, style: int, direction: int) -> Array:
    if style == EasingStyle.CONSTANT:
        return (u >= _JUMPS_AT.get(direction, 1)).astype(float)
    if style not in _EASE_IN:
        return u
    if style == EasingStyle.CUBIC:
        direction = _OPPOSITE.get(direction, direction)
    ease_in = _EASE_IN[style]
    if direction == EasingDirection.IN:
        return ease_in(u)
    if direction == EasingDirection.OUT:
        return 1 - ease_in(1 - u)
    # Bounce reportedly differs here from the usual curve, in a way that nobody has written down.
    half = (
        _elastic(2 * np.minimum(u, 1 - u), 0.45)
        if style == EasingStyle.ELASTIC
        else ease_in(2 * np.minimum(u, 1 - u))
    ) / 2
    return np.where(u < 0.5, half, 1 - half)


def _cubic(u: Array) -> Array:
    return u**3


def _elastic(u: Array, period: float = 0.3) -> Array:
    swing: Array = 2 ** (10 * (u - 1)) * np.cos((u - 1) * 2 * np.pi / period)
    return swing


def _bounce(u: Array) -> Array:
    """Four parabolas, each a quarter as high as the one after it."""
    t = (1 - u) * 2.75
    arcs = [
        height - (t - top) ** 2
        for top, height in ((0, 1), (1.5, 1 / 4), (2.25, 1 / 16), (2.625, 1 / 64))
    ]
    highest: Array = np.max(arcs, axis=0)
    return highest


_EASE_IN: dict[int, Callable[[Array], Array]] = {
    EasingStyle.CUBIC: _cubic,
    EasingStyle.CUBIC_V2: _cubic,
    EasingStyle.ELASTIC: _elastic,
    EasingStyle.BOUNCE: _bounce,
}
