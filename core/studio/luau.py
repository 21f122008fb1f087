"""Python values as Luau source. Text only ever becomes a string literal."""

from __future__ import annotations

import math
from collections.abc import Sequence
from importlib import resources
from typing import Any, NamedTuple

from ..cframe import CFrame

_ESCAPES = [
    chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:03}"
    for byte in range(256)
]


class EnumItem(NamedTuple):
    enum: str
    name: str


class Vector(NamedTuple):
    """Becomes a Vector3, where a plain tuple becomes a table."""

    x: float
    y: float
    z: float


def program(name: str, shared: Sequence[str], **tables: list[dict[str, Any]]) -> str:
    """The program ``name``: its opening comment, these tables, the ``shared`` files, the rest."""
    comment, _, body = _source(name).partition("\n\n")
    data = [
        "\n".join([f"local {key} = {{", *(f"\t{literal(row)}," for row in rows), "}"])
        for key, rows in tables.items()
    ]
    return "\n\n".join([comment, *data, *(_source(file).rstrip() for file in shared), body])


def literal(value: Any) -> str:
    """A dictionary's keys must be identifiers, and its None values are left out."""
    match value:
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float():
            return f"{value:.9g}" if math.isfinite(value) else "0"
        case str():
            return literal(value.encode())
        case bytes():
            return '"' + "".join(map(_ESCAPES.__getitem__, value)) + '"'
        case CFrame():
            return f"CFrame.new({', '.join(literal(float(number)) for number in value)})"
        case Vector():
            return f"Vector3.new({', '.join(map(literal, value))})"
        case EnumItem(enum, name):
            return f"Enum[{literal(enum)}][{literal(name)}]"
        case dict():
            fields = (f"{key} = {literal(item)}" for key, item in value.items() if item is not None)
            return "{ " + ", ".join(fields) + " }"
    return "{ " + ", ".join(map(literal, value)) + " }"


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(f"{name}.luau").read_text("utf-8")
