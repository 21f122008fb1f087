"""Reads the BaseParts of a document."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import repeat
from operator import itemgetter
from typing import Any

from ..cframe import IDENTITY, CFrame
from ..dom.document import Document, Table
from ..dom.types import BLOB, BOOL, BY_NAME, CFRAME, ENUM, FLOAT, PHYSICS, VECTOR3
from ..model.classes import PARTS, Shape
from ..model.instances import Collision, Extras, Part, Solid
from ..model.materials import MATERIALS
from ..model.part_properties import PROPERTIES, Property
from ..model.sizes import legal_size
from . import collision
from .read_uids import read_uids

#: In the order of the PartType enum.
SHAPES: tuple[Shape, ...] = ("Ball", "Block", "Cylinder", "Wedge", "CornerWedge")

_MATERIAL_NAMES = {material.value: name for name, material in MATERIALS.items()}
_BLANK = Part()


def cframes(table: Table, *names: str) -> list[CFrame]:
    rows = table.read(CFRAME, *names, default=IDENTITY)
    if rows and rows[0] is rows[-1]:  # `Table.read` gives one tuple where all are alike.
        return [CFrame(*rows[0])] * len(rows)
    return list(map(partial(tuple.__new__, CFrame), rows))


def read_parts(document: Document, containers: Mapping[int, int | None]) -> list[Part]:
    """Every part, in file order. ``containers`` is keyed by instance."""
    variants = _Variants(document)
    parts: list[Part] = []
    for table in document.tables_of(PARTS):
        fields = _fields(table, variants)
        fields["container"] = map(
            containers.__getitem__, map(document.parents.__getitem__, table.instances)
        )
        columns = [fields.get(name) or repeat(getattr(_BLANK, name)) for name in Part._fields]
        rows = zip(*columns, strict=False) if table.instances else ()
        parts += map(partial(tuple.__new__, Part), rows)
    parts.sort(key=itemgetter(Part._fields.index("source")))
    return parts


def _fields(table: Table, variants: _Variants) -> dict[str, Iterable[Any]]:
    """A column of values for each of `Part`'s fields that a file gives."""
    columns = {row.field: _values(table, row) for row in PROPERTIES}
    fields: dict[str, Iterable[Any]] = {
        **columns,
        "name": table.names,
        "cframe": cframes(table, "CFrame"),
        "class_name": repeat(table.class_name),
        "shape": _shapes(table),
        "density": variants.densities(table, columns["material"]),
        "source": table.instances,
        "uid": read_uids(table),
        "extras": _extras(columns, len(table.instances)),
    }
    if table.class_name == "Terrain":
        fields |= {"anchored": repeat(True), "cframe": repeat(IDENTITY)}
    elif PARTS[table.class_name] == "Mesh":
        fields["collision"] = collisions = list(_collisions(table, fields["size"]))
        fields["solid"] = list(_solids(table, collisions))
    return fields


def _values(table: Table, row: Property) -> list[Any]:
    values = table.read(BY_NAME[row.type], row.name, default=row.saved(row.default))
    if row.items is None:
        return values
    names = {number: name for name, number in row.items.items()}
    return list(map(names.get, values, repeat(row.default)))


def _extras(columns: dict[str, list[Any]], count: int) -> list[Extras]:
    extras: list[Extras] = [()] * count
    for row in PROPERTIES:
        if row.is_extra and columns[row.field].count(row.default) < count:
            for index, value in enumerate(columns[row.field]):
                if value != row.default:
                    extras[index] += ((row.field, value),)
    return extras


def _shapes(table: Table) -> Iterable[Shape]:
    if fixed := PARTS[table.class_name]:
        return repeat(fixed)
    shapes = dict(enumerate(SHAPES))
    return map(shapes.get, table.read(ENUM, "shape", default=1), repeat(_BLANK.shape))


def _collisions(table: Table, sizes: Iterable[Any]) -> Iterator[Collision]:
    for size, initial, new, old in zip(
        sizes,
        table.read(VECTOR3, "InitialSize"),
        table.read(BLOB, "PhysicalConfigData"),
        table.read(BLOB, "PhysicsData"),
        strict=True,
    ):
        yield Collision(initial if _positive(*initial) else legal_size(size), new or old)


def _solids(table: Table, collisions: list[Collision]) -> Iterator[Solid | None]:
    """The engine's own mass data. It is saved in two places, which can disagree or hold NaN."""
    for (size, data), migrated, volume, center, (xx, yy, zz), (xy, xz, yz) in zip(
        collisions,
        table.read(BOOL, "InertiaMigrated"),
        table.read(FLOAT, "UnscaledVolume"),
        table.read(VECTOR3, "UnscaledCofm"),
        table.read(VECTOR3, "UnscaledVolInertiaDiags"),
        table.read(VECTOR3, "UnscaledVolInertiaOffDiags"),
        strict=True,
    ):
        unscaled = (volume, *center, xx, xy, xz, yy, yz, zz)
        header = collision.mass_header(data)
        sound = [
            numbers
            for numbers in ((unscaled, header) if migrated else (header, unscaled))
            # A blank MeshPart claims a volume of 1e-18.
            if numbers and math.isfinite(sum(numbers)) and numbers[0] > 1e-9 * math.prod(size)
        ]
        if not sound:
            yield None
            continue
        disputed = not migrated and not math.isclose(sound[0][0], sound[-1][0], rel_tol=1e-3)
        unconfirmed = disputed or not (migrated or sound[0] is header)
        yield Solid(size, sound[0][0], sound[0][1:4], sound[0][4:], unconfirmed)  # type: ignore[arg-type]


def _positive(*numbers: float) -> bool:
    return all(0 < number < math.inf for number in numbers)


class _Variants:
    """The densities that a file's MaterialVariants give, by name and base material."""

    def __init__(self, document: Document) -> None:
        self._densities: dict[tuple[str, str], float] = {}
        for table in document.tables_of({"MaterialVariant"}):
            bases = table.read(ENUM, "BaseMaterial", default=MATERIALS["Plastic"].value)
            for name, base, density in zip(table.names, bases, _custom(table), strict=True):
                if density is not None:
                    self._densities[name, _MATERIAL_NAMES.get(base, "")] = density
        self._overrides = {
            material: override
            for table in document.tables_of({"MaterialService"})
            for _, material in self._densities
            for override in table.text(f"{material}Name")
        }

    def densities(self, table: Table, materials: list[str]) -> list[float | None]:
        """A part's own density, else its variant's, else that of MaterialService's override."""
        custom = _custom(table)
        if not self._densities:
            return custom
        names = table.text("MaterialVariantSerialized")
        find = self._densities.get
        return [
            density
            if density is not None
            else find((name, material), find((self._overrides.get(material, ""), material)))
            for density, name, material in zip(custom, names, materials, strict=True)
        ]


def _custom(table: Table) -> list[float | None]:
    rows = table.read(PHYSICS, "CustomPhysicalProperties")
    if rows.count(PHYSICS.zero) == len(rows):
        return [None] * len(rows)
    return [row[1] if len(row) > 1 and not math.isnan(row[1]) else None for row in rows]
