"""Putting models together and taking them apart, with every index kept right."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from .cframe import CFrame, Vector3
from .model import Model
from .sizes import settled_side

_Renumber = Callable[[int | None], int | None]


def combined(models: Iterable[Model]) -> Model:
    """One model that holds all of ``models``, in this order."""
    pieces: list[Model] = []
    parts = containers = attachments = 0
    for model in models:
        shifts = (_shift(parts), _shift(containers), _shift(attachments))
        pieces.append(_renumbered(model, *shifts) if pieces else model)
        parts += len(model.parts)
        containers += len(model.containers)
        attachments += len(model.attachments)
    fields = Model.__dataclass_fields__
    return Model(*([item for piece in pieces for item in getattr(piece, f)] for f in fields))


def excerpt(model: Model, parts: Sequence[int]) -> Model:
    """``parts``, in this order, with their containers, their attachments and the joints between."""
    part_at = {old: new for new, old in enumerate(parts)}

    def within(ends: Iterable[int | None]) -> bool:
        named = [end for end in ends if end is not None]
        return bool(named) and all(end in part_at for end in named)

    joints = [joint for joint in model.joints if within((joint.part0, joint.part1))]
    links = [link for link in model.links if within((link.part0, link.part1))]
    kept = [model.parts[index] for index in parts]
    holders = {item.container for group in (kept, joints, links) for item in group}
    containers = sorted({index for holder in holders for index in model.ancestors(holder)})
    attachments = [i for i, point in enumerate(model.attachments) if point.part in part_at]
    return _renumbered(
        Model(
            kept,
            joints,
            [model.containers[index] for index in containers],
            links,
            [model.attachments[index] for index in attachments],
        ),
        _lookup(parts),
        _lookup(containers),
        _lookup(attachments),
    )


def transformed(model: Model, cframe: CFrame, scale: float = 1.0, label_prefix: str = "") -> Model:
    """``model`` scaled about the origin, then moved by ``cframe``."""

    def grown(frame: CFrame) -> CFrame:
        return frame.at((frame.x * scale, frame.y * scale, frame.z * scale))

    def size(sides: Vector3) -> Vector3:
        x, y, z = (settled_side(side * scale, side) for side in sides)
        return (x, y, z)

    def named(label: str | None) -> str | None:
        return label and label_prefix + label

    return Model(
        [
            p._replace(cframe=cframe @ grown(p.cframe), size=size(p.size), label=named(p.label))
            for p in model.parts
        ],
        [
            j._replace(
                c0=grown(j.c0), c1=grown(j.c1), transform=grown(j.transform), label=named(j.label)
            )
            for j in model.joints
        ],
        model.containers,
        [k._replace(c0=grown(k.c0), c1=grown(k.c1), label=named(k.label)) for k in model.links],
        [point._replace(cframe=grown(point.cframe)) for point in model.attachments],
    )


def turned(model: Model, turns: Mapping[int, CFrame]) -> Model:
    """``model`` with the own axes of some parts turned by quarters. Nothing in the world moves."""
    if not turns:
        return model
    parts = list(model.parts)
    for index, turn in turns.items():
        part = parts[index]
        x, y, z = (abs(side) for side in turn.inverse().vector_to_world(part.size))
        parts[index] = part._replace(cframe=part.cframe @ turn, size=(x, y, z))

    def seen_from(part: int | None, frame: CFrame) -> CFrame:
        return turns[part].inverse() @ frame if part is not None and part in turns else frame

    joints = [
        joint._replace(c0=seen_from(joint.part0, joint.c0), c1=seen_from(joint.part1, joint.c1))
        for joint in model.joints
    ]
    points = [
        point._replace(cframe=seen_from(point.part, point.cframe)) for point in model.attachments
    ]
    links = [
        k._replace(c0=seen_from(k.part0, k.c0), c1=seen_from(k.part1, k.c1)) for k in model.links
    ]
    return replace(model, parts=parts, joints=joints, links=links, attachments=points)


def _shift(by: int) -> _Renumber:
    return lambda index: None if index is None else index + by


def _lookup(kept: Sequence[int]) -> _Renumber:
    positions: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return positions.get


def _renumbered(model: Model, part: _Renumber, container: _Renumber, point: _Renumber) -> Model:
    return Model(
        [p._replace(container=container(p.container)) for p in model.parts],
        [
            j._replace(part0=part(j.part0), part1=part(j.part1), container=container(j.container))
            for j in model.joints
        ],
        [
            c._replace(parent=container(c.parent), primary_part=part(c.primary_part))
            for c in model.containers
        ],
        [
            k._replace(part0=part(k.part0), part1=part(k.part1), container=container(k.container))
            for k in model.links
        ],
        [a._replace(part=part(a.part) or 0, parent=point(a.parent)) for a in model.attachments],
        model.clips,
    )
