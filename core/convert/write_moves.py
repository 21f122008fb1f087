"""Making what only a file holds follow the parts and models that were moved, rotated or scaled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..cframe import IDENTITY, ZERO, CFrame
from ..dom import dialects, types
from ..dom.draft import Draft
from ..model.classes import MODELS
from ..model.growth import grown, growth_of, is_alike
from ..model.instances import Part
from ..model.sizes import NOISE
from . import quantities
from .originals import is_moved
from .placement import Placed, Placement

#: How many of a model's moved parts are sampled to find the model's own motion.
_SAMPLE_SIZE = 15


class _Move(NamedTuple):
    before: CFrame
    after: CFrame
    factor: float

    def motion(self, factor: float) -> CFrame:
        """What takes the part to its place, once the world has been scaled about its origin."""
        return self.after @ grown(self.before, factor).inverse()


def follow(placement: Placement) -> None:
    draft, model = placement.draft, placement.model
    factors = {index: _factor_of(placement, index) for index in placement.containers}
    moves: dict[int, _Move] = {}
    for index, (part, placed) in enumerate(zip(model.parts, placement.parts, strict=True)):
        if placed.original is None:
            continue
        before, factor = placed.original.placed[placed.old.source], 1.0
        if not is_moved(part.cframe, placed.old.cframe):
            before = placed.old.cframe
        if part.size != placed.old.size:
            factor = growth_of(placed.old.size, part.size) or factors[part.container]
            _scale_pivot(draft, placed, part)
        if factor != 1 or is_moved(part.cframe, before):
            moves[index] = move = _Move(before, part.cframe, factor)
            _follow_part(draft, placed, part, move)

    for joint, placed in zip(placement.connections, placement.joints, strict=True):
        ends = [moves[end].factor if end in moves else 1.0 for end in (joint.part0, joint.part1)]
        if placed.old and ends[0] != 1 and is_alike(*ends):
            for instance in (placed.instance, *_unshown(placed)):
                quantities.scale(draft, instance, ends[0])

    for holder, moved in _moved_containers(placement, moves):
        placed, factor = placement.containers[holder], factors[holder]
        motion = _common_motion(moved, factor)
        quantities.carry_places(draft, placed.instance, "WorldPivotData", motion, factor)
        _follow_contents(draft, placed, motion, factor)
    for container_index, placed in placement.containers.items():
        if container_index is not None and factors[container_index] != 1:
            if (container := model.containers[container_index]).class_name in MODELS:
                draft.set(placed.instance, types.FLOAT, "ScaleFactor", container.scale)


def _factor_of(placement: Placement, container: int | None) -> float:
    if container is None:
        return 1.0
    old = placement.containers[container].old
    before = old.scale if old else 1.0
    return placement.model.containers[container].scale / before if before > 0 else 1.0


def _scale_pivot(draft: Draft, placed: Placed, part: Part) -> None:
    """A part's pivot keeps its place on the part, however that is stretched."""
    offset = CFrame(*draft.get(placed.instance, types.CFRAME, "PivotOffset"))
    ratios = [new / old for new, old in zip(part.size, placed.old.size, strict=True)]
    if offset.position != ZERO and any(abs(ratio - 1) > NOISE for ratio in ratios):
        x, y, z = (along * ratio for along, ratio in zip(offset.position, ratios, strict=True))
        draft.set(placed.instance, types.CFRAME, "PivotOffset", tuple(offset.at((x, y, z))))


def _follow_part(draft: Draft, placed: Placed, part: Part, move: _Move) -> None:
    motion = move.motion(move.factor)
    _follow_contents(draft, placed, motion, move.factor)
    # A conveyor is an anchored part with a velocity, which is in the world's axes.
    for names, new, old, factor in (
        ("Velocity", part.velocity, placed.old.velocity, move.factor),
        (
            "RotVelocity",
            part.angular_velocity,
            placed.old.angular_velocity,
            1,
        ),
    ):
        if new == old != ZERO and (factor != 1 or _turns(motion)):
            quantities.carry_places(draft, placed.instance, names, motion.at(ZERO), factor)


def _turns(motion: CFrame) -> bool:
    return is_moved(motion.at(ZERO), IDENTITY)


def _follow_contents(draft: Draft, placed: Placed, motion: CFrame, factor: float) -> None:
    if not _turns(motion):
        motion = IDENTITY.at(motion.position)
    for instance in _unshown(placed):
        if factor != 1:
            quantities.scale(draft, instance, factor)
            quantities.scale_frames(draft, instance, factor)
        quantities.carry(draft, instance, motion, factor)
        class_name = draft.class_of(instance)
        if class_name in MODELS:
            quantities.carry_places(draft, instance, "WorldPivotData", motion, factor)
        elif class_name == "Attachment" and draft.class_of(draft.parents[instance]) in MODELS:
            quantities.carry_places(draft, instance, "CFrame", motion, factor)


def _unshown(placed: Placed) -> Iterator[int]:
    """What came with an item, and has no item of its own in the model."""
    assert placed.original and placed.copy
    children, shown = placed.copy.document.children, placed.original.shown
    pending = list(children.get(placed.old.source, ()))
    while pending:
        if (source := pending.pop()) not in shown:
            yield placed.copy[source]
            pending += children.get(source, ())


def _moved_containers(
    placement: Placement, moves: dict[int, _Move]
) -> Iterator[tuple[int, list[_Move]]]:
    """The imported containers most of whose parts have moved. A service is the world itself."""
    model = placement.model
    moved: dict[int, list[_Move]] = {}
    for index, move in moves.items():
        for holder in model.ancestors(model.parts[index].container):
            moved.setdefault(holder, []).append(move)
    pairs = zip(model.parts, placement.parts, strict=True)
    counts = Counter(part.container for part, placed in pairs if placed.old)
    for index in reversed(range(len(model.containers))):
        container = model.containers[index]
        counts[container.parent] += counts[index]
        if 2 * len(moved.get(index, ())) > counts[index] and placement.containers[index].old:
            if not dialects.is_service(container.class_name):
                yield index, moved[index]


def _common_motion(moves: Sequence[_Move], factor: float) -> CFrame:
    """The motion that most parts share. The others were also moved by themselves."""
    sample = moves[:: -(-len(moves) // _SAMPLE_SIZE)]

    def votes(motion: CFrame) -> int:
        places = ((motion @ grown(member.before, factor), member.after) for member in sample)
        return sum(a.distance_to(b) < 0.01 and a.angle_to(b) < 0.001 for a, b in places)

    return max((move.motion(factor) for move in sample), key=votes)
