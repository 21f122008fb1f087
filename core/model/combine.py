"""Putting models together and taking them apart, with every index kept right."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..cframe import CFrame
from .instances import Joint, Link, Model

_Renumber = Callable[[int | None], int | None]
_Connection = TypeVar("_Connection", Joint, Link)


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
    chosen = set(parts)

    def within(ends: Iterable[int | None]) -> bool:
        named = [end for end in ends if end is not None]
        return bool(named) and all(end in chosen for end in named)

    joints = [joint for joint in model.joints if within((joint.part0, joint.part1))]
    links = [link for link in model.links if within((link.part0, link.part1))]
    kept = [model.parts[index] for index in parts]
    holders = {item.container for group in (kept, joints, links) for item in group}
    containers = sorted({index for holder in holders for index in model.ancestors(holder)})
    attachments = [i for i, point in enumerate(model.attachments) if point.part in chosen]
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

    def renumbered(item: Any, document: int | None) -> Any:
        if document is None or document not in numbers:
            return item
        return item._replace(source=numbers[document].get(item.source))

    def document_of(part: int | None) -> int | None:
        return None if part is None else model.parts[part].document

    return replace(
        model,
        parts=[renumbered(part, part.document) for part in model.parts],
        containers=[renumbered(container, container.document) for container in model.containers],
        joints=[renumbered(joint, document_of(joint.part1)) for joint in model.joints],
        links=[renumbered(link, document_of(link.part1)) for link in model.links],
        attachments=[renumbered(point, document_of(point.part)) for point in model.attachments],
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
    """``model`` with the axes of some parts given quarter turns. Nothing in the world moves."""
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
        link._replace(c0=seen_from(link.part0, link.c0), c1=seen_from(link.part1, link.c1))
        for link in model.links
    ]
    return replace(model, parts=parts, joints=joints, links=links, attachments=points)


def _shift(by: int) -> _Renumber:
    return lambda index: None if index is None else index + by


def _lookup(kept: Sequence[int]) -> _Renumber:
    positions: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return positions.get


def _renumbered(
    model: Model, part: _Renumber, container: _Renumber, attachment: _Renumber
) -> Model:
    """``model`` with each kind of index mapped. One that maps to None refers to nothing."""

    def rejoined(item: _Connection) -> _Connection:
        return item._replace(
            part0=part(item.part0), part1=part(item.part1), container=container(item.container)
        )

    return Model(
        [item._replace(container=container(item.container)) for item in model.parts],
        [rejoined(joint) for joint in model.joints],
        [
            item._replace(parent=container(item.parent), primary_part=part(item.primary_part))
            for item in model.containers
        ],
        [rejoined(link) for link in model.links],
        [
            item._replace(part=holder, parent=attachment(item.parent))
            for item in model.attachments
            if (holder := part(item.part)) is not None
        ],
        model.clips,
    )
