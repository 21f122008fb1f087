"""An exported file, read back, with its parts where the engine would put them at rest."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ....core.assemblies import pose
from ....core.assemblies.forest import Forest
from ....core.assemblies.solver import solve
from ....core.cframe import IDENTITY, CFrame
from ....core.convert.read_model import extract
from ....core.convert.write_model import Export
from ....core.dom import roblox_files
from ....core.dom.document import Document, Table
from ....core.errors import RootPartError
from ....core.model.classes import ATTACHMENT_JOINTS, LINKS, PARTS
from ....core.model.legal import made_legal

_PHYSICAL = frozenset({
    "CanCollide", "CustomPhysicalProperties", "InertiaMigrated", "Material", "RotVelocity",
    "UnscaledCofm", "UnscaledVolInertiaDiags", "UnscaledVolInertiaOffDiags", "UnscaledVolume",
    "Velocity",
})  # fmt: skip


class File(NamedTuple):
    forest: Forest
    #: Where the engine puts each part.
    cframes: list[CFrame]
    #: The part that each part of the intended model has become.
    parts: list[int]
    #: The instances that name a mesh which Roblox has. It is read only where a mesh is new.
    assets: set[int]


def read(data: bytes, export: Export, intended: Forest) -> File:
    document = roblox_files.parse(data, is_ours=True)
    model = made_legal(extract(_lean(document)))
    forest = solve(model, as_saved=intended.as_saved)
    unposed = {
        index: IDENTITY for index, joint in enumerate(model.joints) if joint.transform != IDENTITY
    }

    # A model that is written as a place gains a Workspace, which comes first.
    shift = document.is_place and not export.document.is_place
    part_of = {part.source: index for index, part in enumerate(model.parts)}
    parts = [part_of.get(instance + shift, -1) for instance in export.instances]
    if -1 in parts:
        lost = intended.model.parts[parts.index(-1)]
        raise RootPartError(f"Nothing was written, because the file would lack {lost.label}")
    has_new = any(part.has_new_mesh for part in intended.model.parts)
    return File(forest, pose.posed(forest, unposed), parts, _assets(document) if has_new else set())


def _lean(document: Document) -> Document:
    """Less the properties that affect no part's place or look, which saves decoding them."""
    unwanted = {"Pose", *LINKS} - ATTACHMENT_JOINTS
    if not document.tables_of(ATTACHMENT_JOINTS):
        unwanted |= {"Attachment", "Bone"}
    tables = []
    for table in document.tables:
        if table.class_name in unwanted:
            table = Table("", table.instances)
        elif table.class_name in PARTS:
            columns = {
                name: column for name, column in table.columns.items() if name not in _PHYSICAL
            }
            table = replace(table, columns=columns)
        tables.append(table)
    return replace(document, tables=tables)


def _assets(document: Document) -> set[int]:
    return {
        instance
        for table in document.tables_of({"MeshPart"})
        for name in ("MeshContent", "MeshId", "MeshID")
        if (column := table.columns.get(name)) and column.is_address
        for instance, asset in zip(table.instances, column.values.tolist(), strict=True)
        if asset
    }
