"""Values that the user set over their keys, which Blender forgets at any change of frame."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from ..data import fcurves

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_PATH = re.compile(rf"(?P<owner>.*?)(?:\.?(?P<name>\w+)|\[(?P<key>{_QUOTED})\])")


@contextmanager
def kept(more: Iterable[tuple[Any, str]] = ()) -> Iterator[None]:
    """Every keyed property gets its present value back when the block ends.

    ``more`` has the data-block and path of properties that are about to be keyed.
    """
    values = []
    for block, path in {*_keyed(), *more}:
        # A curve can outlive what it keyed.
        with suppress(ValueError):
            values.append((block, path, _value(block, path)))
    try:
        yield
    finally:
        for block, path, value in values:
            if _value(block, path) != value:
                _set(block, path, value)


def _keyed() -> Iterator[tuple[Any, str]]:
    data: Any = bpy.data
    for block in (*data.objects, *data.shape_keys) if data.actions else ():
        if block.animation_data:
            yield from ((block, curve.data_path) for curve in fcurves.all_curves(block))


def _value(block: Any, path: str) -> Any:
    value = block.path_resolve(path)
    return value[:] if hasattr(value, "__len__") else value


def _set(block: Any, path: str, value: Any) -> None:
    if found := _PATH.fullmatch(path):
        owner = block.path_resolve(found["owner"]) if found["owner"] else block
        if found["name"]:
            setattr(owner, found["name"], value)
        else:
            owner[bpy.utils.unescape_identifier(found["key"][1:-1])] = value
            block.update_tag()
