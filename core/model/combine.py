"""Putting models together and taking them apart, with every index kept right."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..cframe import CFrame
from .instances import Model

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


def among_containers(model: Model, kept: Collection[int]) -> Model:
    """``model`` with only these containers, less any inside another, and each after its parent."""
    inside: dict[int | None, list[int]] = {}
    for index in sorted(kept, reverse=True):
        inside.setdefault(model.containers[index].parent, []).append(index)
    order, pending = [], inside.get(None, [])
    while pending:
        order.append(pending.pop())
        pending += inside.get(order[-1], ())
    if order == list(range(len(model.containers))):
        return model
    model = replace(model, containers=[model.containers[index] for index in order])
    return _renumbered(model, _shift(0), _lookup(order), _shift(0))


def with_sources(model: Model, numbers: Mapping[int, Mapping[int | None, int]]) -> Model:
    """``model`` for documents whose instances have new numbers. What is not there becomes new."""

    def renumbered(item: Any, holder: Any) -> Any:
        found = numbers.get(holder.document)
        return item if found is None else item._replace(source=found.get(item.source))

    parts = model.parts
    return replace(
        model,
        parts=[renumbered(part, part) for part in parts],
        containers=[renumbered(own, own) for own in model.containers],
        joints=[renumbered(joint, parts[joint.part1 or 0]) for joint in model.joints],
        links=[renumbered(link, parts[link.part1 or 0]) for link in model.links],
        attachments=[renumbered(point, parts[point.part]) for point in model.attachments],
    )


def transformed(model: Model, cframe: CFrame, label_prefix: str = "") -> Model:
    """``model`` moved by ``cframe``."""

    def named(label: str | None) -> str | None:
        return label and label_prefix + label

    return Model(
        [p._replace(cframe=cframe @ p.cframe, label=named(p.label)) for p in model.parts],
        [joint._replace(label=named(joint.label)) for joint in model.joints],
        model.containers,
        [link._replace(label=named(link.label)) for link in model.links],
        model.attachments,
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
