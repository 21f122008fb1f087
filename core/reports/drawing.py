"""An assembly as an SVG picture: its parts' boxes, its joints and its root."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from html import escape

from ..assemblies.explain import name_of
from ..assemblies.forest import Assembly, Forest
from ..cframe import CFrame
from ..model.classes import MOTORS
from ..model.sizes import legal_size
from ..wording import plain

_Point = tuple[float, float]
_CORNERS = list(itertools.product((-0.5, 0.5), repeat=3))
#: From the front, a little to one side and above.
_CAMERA = CFrame.angles(y=math.pi - 0.45) @ CFrame.angles(x=-0.2)
_SIDE = 300
_MARGIN = 12


def svg(forest: Forest, assembly: Assembly) -> str:
    """Each part's shape has its index in ``data-part``."""
    model = forest.model
    root = model.parts[assembly.root].cframe
    heading = CFrame.angles(y=math.atan2(root.r02, root.r22)).at(root.position)
    view = (heading @ _CAMERA).inverse()
    seen = {part: view @ model.parts[part].cframe for part in assembly.parts}
    seen = {part: cframe for part, cframe in seen.items() if cframe.is_finite()}
    if assembly.root not in seen:
        return ""
    outlines = {}
    for part, cframe in seen.items():
        x, y, z = legal_size(model.parts[part].size)
        outlines[part] = _hull(
            [cframe.point_to_world((x * u, y * v, z * w))[:2] for u, v, w in _CORNERS]
        )
    xs, ys = zip(*(point for outline in outlines.values() for point in outline), strict=True)
    zoom = (_SIDE - 2 * _MARGIN) / max(max(xs) - min(xs), max(ys) - min(ys), 1e-6)
    middle = ((max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2)

    def on_page(point: Sequence[float]) -> str:
        x, y = (point[0] - middle[0]) * zoom, (middle[1] - point[1]) * zoom
        return f"{_SIDE / 2 + x:.1f},{_SIDE / 2 + y:.1f}"

    shapes = []
    for part in sorted(seen, key=lambda part: seen[part].z):
        drawn = model.parts[part]
        look = 'fill="#{:02x}{:02x}{:02x}"'.format(*drawn.color)
        look += ' class="clear"' if drawn.transparency >= 1 else ""
        shapes.append(
            f'<polygon data-part="{part}" {look} points="{" ".join(map(on_page, outlines[part]))}">'
            f"<title>{escape(plain(name_of(drawn)))}</title></polygon>"
        )
    for part, cframe in seen.items():
        parent, joint = forest.parent[part], forest.joint[part]
        if parent in seen and joint is not None:
            kind = "motor" if model.joints[joint].class_name in MOTORS else "weld"
            shapes.append(f'<path class="{kind}" d="M{on_page(seen[parent])}L{on_page(cframe)}"/>')
    shapes.append(f'<path class="root" d="M{on_page(seen[assembly.root])}m0,-7l7,7l-7,7l-7,-7z"/>')
    return f'<svg viewBox="0 0 {_SIDE} {_SIDE}" role="img">{"".join(shapes)}</svg>'


def _hull(points: list[_Point]) -> list[_Point]:
    def chain(ordered: list[_Point]) -> list[_Point]:
        kept: list[_Point] = []
        for x, y in ordered:
            while len(kept) > 1:
                (a, b), (c, d) = kept[-2:]
                if (c - a) * (y - b) > (d - b) * (x - a):
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    return chain(sorted(points)) + chain(sorted(points, reverse=True))
