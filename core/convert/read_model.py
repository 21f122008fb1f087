"""From a `Document` to a `Model`: containers, attachments, joints and links."""

from __future__ import annotations

import os
from collections.abc import Iterator
from operator import attrgetter

from ..cframe import IDENTITY, CFrame
from ..dom.document import Document, Table
from ..dom.roblox_files import blamed_on, read_document
from ..dom.spellings import STATE_CURRENT, STATE_ENABLED
from ..dom.types import BOOL, CFRAME, ENUM, FLOAT, INT, NIL, REF
from ..gc_pause import gc_paused
from ..model.classes import ATTACHMENT_JOINTS, JOINT_PRECEDENCE, LINKS, PARTS, SURFACE_LINKS
from ..model.instances import (
    PLACE,
    Attachment,
    ClipSummary,
    Container,
    Joint,
    Link,
    Model,
    Part,
    RigType,
)
from .read_parts import cframes, read_parts
from .read_uids import read_uids

_End = tuple[int | None, CFrame]


def load(path: str | os.PathLike[str]) -> Model:
    """The parts and joints of a file. Raises `ReadError`."""
    with blamed_on(path):
        return extract(read_document(path))


@gc_paused()
def extract(document: Document) -> Model:
    holders = _holders(document)
    first = 1 if document.is_place else 0
    container_of: dict[int, int | None] = {NIL: 0 if first else None}
    container_of |= {instance: index for index, instance in enumerate(holders, first)}

    parts = read_parts(document, container_of)
    part_of = dict(zip(map(attrgetter("source"), parts), range(len(parts)), strict=True))
    attachments = _attachments(document, part_of)
    reader = _JointReader(document, parts, part_of, attachments, container_of)
    connections = [
        item for table in document.tables_of({*JOINT_PRECEDENCE, *LINKS}) for item in reader(table)
    ]
    connections.sort(key=attrgetter("source"))

    containers = [Container("game", PLACE)] if first else []
    containers += _containers(document, holders, container_of, part_of)
    joints = [item for item in connections if isinstance(item, Joint)]
    links = [item for item in connections if isinstance(item, Link)]
    return Model(parts, joints, containers, links, attachments, _clips(document))


def _holders(document: Document) -> list[int]:
    """Every ancestor of a part, joint or link, in file order."""
    parents = document.parents
    holders = {NIL}
    for table in document.tables_of({*PARTS, *JOINT_PRECEDENCE, *LINKS}):
        for holder in {parents[instance] for instance in table.instances}:
            while holder not in holders:
                holders.add(holder)
                holder = parents[holder]
    return sorted(holders)[1:]


def _containers(
    document: Document,
    holders: list[int],
    container_of: dict[int, int | None],
    part_of: dict[int | None, int],
) -> Iterator[Container]:
    rigs: dict[int, tuple[RigType, float]] = {}
    for table in document.tables_of({"AnimationController"}):
        rigs |= {document.parents[instance]: ("Custom", 0.0) for instance in table.instances}
    for table in document.tables_of({"Humanoid"}):
        for instance, is_r15, height in zip(
            table.instances,
            table.read(ENUM, "RigType"),
            table.read(FLOAT, "HipHeight"),
            strict=True,
        ):
            rigs[document.parents[instance]] = ("R15" if is_r15 else "R6", height)

    tables, rows = document.places
    columns = {
        table: (
            table.read(REF, "PrimaryPart"),
            table.read(CFRAME, "Grip", "AttachmentPoint"),
            table.read(FLOAT, "ScaleFactor", default=1.0),
        )
        for table in {tables[holder] for holder in holders}
    }
    for instance in holders:
        table, row = tables[instance], rows[instance]
        primaries, grips, scales = columns[table]
        rig, hip_height = rigs.get(instance, (None, 0.0))
        yield Container(
            table.names[row],
            table.class_name,
            container_of[document.parents[instance]],
            part_of.get(primaries[row]),
            rig,
            hip_height,
            IDENTITY if grips[row] is CFRAME.zero else CFrame(*grips[row]),
            scales[row],
            instance,
        )


def _attachments(document: Document, part_of: dict[int | None, int]) -> list[Attachment]:
    rows = sorted(
        (instance, name, cframe, table.class_name == "Bone", uid)
        for table in document.tables_of({"Attachment", "Bone"})
        for instance, name, cframe, uid in zip(
            table.instances, table.names, cframes(table, "CFrame"), read_uids(table), strict=True
        )
    )
    attachments: list[Attachment] = []
    index_of: dict[int, int] = {}
    for instance, name, cframe, is_bone, uid in rows:
        holder = document.parents[instance]
        outer = index_of.get(holder)
        part = part_of.get(holder)
        if outer is not None:
            part, cframe = attachments[outer].part, attachments[outer].cframe @ cframe
        if part is not None:
            index_of[instance] = len(attachments)
            attachments.append(Attachment(name, part, cframe, is_bone, outer, instance, uid))
    return attachments


def _clips(document: Document) -> list[ClipSummary]:
    poses = sorted(
        pair
        for table in document.tables_of({"Pose"})
        for pair in zip(table.instances, table.names, strict=True)
    )
    parents = document.parents
    pairs: dict[int, set[tuple[str, str]]] = {}
    known: dict[int, tuple[int, str]] = {}
    for instance, name in poses:
        if above := known.get(parents[instance]):
            known[instance] = (above[0], name)
            pairs.setdefault(above[0], set()).add((above[1], name))
        elif parents[instance] != NIL and parents[parents[instance]] != NIL:
            known[instance] = (parents[parents[instance]], name)
    return [ClipSummary(document.name_of(clip), frozenset(names)) for clip, names in pairs.items()]


class _JointReader:
    """Reads a table of joints or constraints, however its class names its two ends."""

    def __init__(
        self,
        document: Document,
        parts: list[Part],
        part_of: dict[int | None, int],
        attachments: list[Attachment],
        container_of: dict[int, int | None],
    ) -> None:
        self._parents = document.parents
        self._parts = parts
        self._part_of = part_of
        self._container_of = container_of
        self._attachment_ends: dict[int | None, _End] = {
            attachment.source: (attachment.part, attachment.cframe) for attachment in attachments
        }

    def __call__(self, table: Table) -> Iterator[Joint | Link]:
        class_name = table.class_name
        has_transform = class_name == "AnimationConstraint"
        for instance, name, (part0, c0), (part1, c1), enabled, state, rigid, transform, uid in zip(
            table.instances,
            table.names,
            self._ends(table, 0),
            self._ends(table, 1),
            table.read(BOOL, "Enabled", default=True),
            table.read(INT, "State", default=STATE_ENABLED | STATE_CURRENT),
            table.read(BOOL, "IsKinematic", default=class_name not in LINKS),
            cframes(table, "Transform") if has_transform else [IDENTITY] * len(table.instances),
            read_uids(table),
            strict=True,
        ):
            container = self._container_of[self._parents[instance]]
            if not (rigid and class_name in JOINT_PRECEDENCE):
                yield Link(
                    class_name, part0, part1, enabled, name, container, None, instance, c0, c1, uid
                )
                continue
            if class_name == "WeldConstraint" and part0 is not None and part1 is not None:
                if not state & STATE_CURRENT or "CFrame0" not in table.columns:
                    c0 = self._parts[part0].cframe.inverse() @ self._parts[part1].cframe
                    c1 = IDENTITY
            yield Joint(
                class_name, part0, part1, c0, c1, enabled, name, transform, 0.0, container, None,
                instance, uid,
            )  # fmt: skip

    def _ends(self, table: Table, side: int) -> list[_End]:
        if table.class_name in (LINKS - SURFACE_LINKS) | ATTACHMENT_JOINTS:
            refs = table.read(REF, f"Attachment{side}")
            return [self._attachment_ends.get(ref, (None, IDENTITY)) for ref in refs]
        refs = table.read(REF, f"Part{side}")
        frames = cframes(table, f"C{side}", f"CFrame{side}")
        return list(zip(map(self._part_of.get, refs), frames, strict=True))
