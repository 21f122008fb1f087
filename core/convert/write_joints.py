"""Writing joints, links and attachments, in whichever form their class and their file take."""

from __future__ import annotations

from collections.abc import Iterator

from ..cframe import CFrame
from ..dom import defaults, types
from ..dom.spellings import STATE_CURRENT, STATE_ENABLED
from ..dom.types import NIL
from ..model.classes import JOINT_INSTANCES, SURFACE_LINKS
from ..model.instances import Joint, Link
from ..wording import listed
from .originals import is_moved
from .placement import Placed, Placement

#: The attachments of each part: the instance, and its frame in the part.
_Points = dict[int | None, list[tuple[int, CFrame]]]


def write_joints(placement: Placement) -> list[str]:
    draft, points = placement.draft, _write_attachments(placement)
    for joint, placed in zip(placement.connections, placement.joints, strict=True):
        old = placed.old
        if old and old.class_name != joint.class_name:
            draft.reclass(placed.instance, joint.class_name, defaults.INSTANCE)
            placed = placed._replace(old=None)
        if old and joint.name != old.name and "\0" not in old.name:
            draft.set(placed.instance, types.STRING, "Name", joint.name.encode())
        if joint.class_name == "WeldConstraint":
            _write_weld_constraint(placement, placed, joint)
        elif joint.class_name in JOINT_INSTANCES | SURFACE_LINKS:
            _write_joint_instance(placement, placed, joint)
        else:
            _write_constraint(placement, placed, joint, points)

    pairs = zip(placement.connections, placement.joints, strict=True)
    bare = [joint.name for joint, placed in pairs if isinstance(joint, Link) and not placed.old]
    return (
        [f"Limits, motors and springs are not exported: set them on {listed(dict.fromkeys(bare))}."]
        if bare
        else []
    )


def _write_attachments(placement: Placement) -> _Points:
    draft, attachments = placement.draft, placement.model.attachments
    points: _Points = {}
    instances: list[int] = []
    rewritten: set[int] = set()
    for point in attachments:
        holder = placement.parts[point.part]
        old = holder.original.attachments.get(point.source) if holder.original else None
        instance = holder.copy[point.source] if holder.copy and point.source is not None else NIL
        if old is None or instance == NIL:
            parent = holder.instance if point.parent is None else instances[point.parent]
            old, instance = (
                None,
                draft.add("Bone" if point.is_bone else "Attachment", point.name, parent),
            )
        # One that stays in place needs a new CFrame if the one that it is nested in has moved.
        if old is None or is_moved(point.cframe, old.cframe) or point.parent in rewritten:
            rewritten.add(len(instances))
            local = point.cframe
            if point.parent is not None:
                local = attachments[point.parent].cframe.inverse() @ local
            draft.set(instance, types.CFRAME, "CFrame", tuple(local))
        instances.append(instance)
        points.setdefault(point.part, []).append((instance, point.cframe))
    return points


def _sides(placement: Placement, joint: Joint | Link) -> Iterator[tuple[int, int, CFrame]]:
    """Each side's number, part instance and frame."""
    yield 0, placement.parts[joint.ends[0]].instance, joint.c0
    yield 1, placement.parts[joint.ends[1]].instance, joint.c1


def _point_at(placement: Placement, placed: Placed, name: str, target: int) -> None:
    if placement.draft.get(placed.instance, types.REF, name) != target:
        placement.draft.set(placed.instance, types.REF, name, target)


def _write_enabled(placement: Placement, placed: Placed, joint: Joint | Link) -> None:
    if placed.old is None or placed.old.enabled != joint.enabled:
        placement.draft.set(placed.instance, types.BOOL, "Enabled", joint.enabled)


def _write_joint_instance(placement: Placement, placed: Placed, joint: Joint | Link) -> None:
    for side, part, frame in _sides(placement, joint):
        _point_at(placement, placed, f"Part{side}", part)
        if placed.old is None or is_moved(frame, placed.old.c1 if side else placed.old.c0):
            placement.draft.set(placed.instance, types.CFRAME, f"C{side}", tuple(frame))
    _write_enabled(placement, placed, joint)


def _write_weld_constraint(placement: Placement, placed: Placed, joint: Joint | Link) -> None:
    """Today's form has one frame and a State. Older files have two frames, and Enabled."""
    draft, instance, old = placement.draft, placed.instance, placed.old
    for side, part, _ in _sides(placement, joint):
        _point_at(placement, placed, f"Part{side}Internal", part)
    offset = joint.c0 @ joint.c1.inverse()
    has_moved = old is None or is_moved(offset, old.c0 @ old.c1.inverse())
    if not has_moved and joint.enabled == old.enabled:
        return
    saved = draft.saved_names("WeldConstraint")
    state = STATE_CURRENT if has_moved else draft.get(instance, types.INT, "State") & STATE_CURRENT
    if has_moved:
        draft.set(instance, types.CFRAME, "CFrame0", tuple(offset))
    if has_moved and "CFrame1" in saved:
        draft.set(instance, types.CFRAME, "CFrame1", types.CFRAME.zero)
    switches = [name for name in ("Enabled", "EnabledInternal") if name in saved]
    for name in switches:
        draft.set(instance, types.BOOL, name, joint.enabled)
    if "State" in saved or not switches:
        draft.set(instance, types.INT, "State", state | STATE_ENABLED * joint.enabled)


def _write_constraint(
    placement: Placement, placed: Placed, joint: Joint | Link, points: _Points
) -> None:
    """Each end uses an attachment that is already in the right place, or else a new one."""
    draft = placement.draft
    for side, holder, frame in _sides(placement, joint):
        name, part = f"Attachment{side}", joint.part1 if side else joint.part0
        current = draft.get(placed.instance, types.REF, name)
        fitting = [point for point, cframe in points.get(part, ()) if not is_moved(frame, cframe)]
        if not fitting:
            fitting.append(draft.add("Attachment", f"{joint.name}Attachment", holder))
            draft.set(fitting[0], types.CFRAME, "CFrame", tuple(frame))
            points.setdefault(part, []).append((fitting[0], frame))
        if current not in fitting:
            draft.set(placed.instance, types.REF, name, fitting[0])
    if placed.old is None and joint.class_name == "AnimationConstraint":
        draft.set(placed.instance, types.BOOL, "IsKinematic", isinstance(joint, Joint))
    _write_enabled(placement, placed, joint)
