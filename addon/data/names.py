"""Between Blender's object names, which are unique, and Roblox's, which need not be."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

import bpy
from bpy.types import Object

#: Helpers' names start with this. It sorts after letters, which keeps them together in lists, and
#: Blender only creates objects quickly when each name sorts after the ones before it.
HELPER_MARK = "~"

_NOT_PARTS = ("_Att", "_InnerCage", "_OuterCage")
_NUMBER = re.compile(r"\.\d{3,}$")
_LONGEST = 54  # Bytes. Blender 4 allows 63, and a number may follow.


def stem(name: str) -> str:
    """A Blender name without its ``.001``."""
    return _NUMBER.sub("", name) if "." in name else name


def roblox_name(name: str) -> str:
    return stem(name).removesuffix("_Geo")


def is_part_name(name: str) -> bool:
    return "_" not in name or not stem(name).endswith(_NOT_PARTS)


def unique(wanted: Sequence[str], taken: Collection[str]) -> list[str]:
    """The nearest names that Blender will accept unchanged."""
    used = set(taken)
    counts: dict[str, int] = {}
    made = []
    for name in wanted:
        if name not in counts:
            if not (name.isascii() and name.isprintable() and 0 < len(name) <= _LONGEST):
                printable = "".join(filter(str.isprintable, name[:_LONGEST]))
                name = printable.encode()[:_LONGEST].decode(errors="ignore") or "Part"
        base = name
        while name in used:
            counts[base] = count = counts.get(base, 0) + 1
            name = f"{stem(base)}.{count:03}"
        used.add(name)
        made.append(name)
    return made


def new_objects(names: Sequence[str], data: Sequence[Any]) -> list[Object]:
    """Objects with these names, or the nearest free ones, made in the order that is fastest."""
    names = unique(names, bpy.data.objects.keys())
    made: list[Any] = [None] * len(names)
    keys = [name.lower() for name in names]
    for index in sorted(range(len(names)), key=keys.__getitem__):
        made[index] = bpy.data.objects.new(names[index], data[index])
    return made
