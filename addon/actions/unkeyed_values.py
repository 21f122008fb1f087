"""Values that the user set over their keys, which Blender forgets at any change of frame."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from ..data import fcurves
from ..data.transaction import Transaction

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_PATH = re.compile(rf"(?P<owner>.*?)(?:\.?(?P<name>\w+)|\[(?P<key>{_QUOTED})\])")


@contextmanager
def kept(more: Iterable[tuple[Any, str]] = ()) -> Iterator[None]:
    """Every keyed property gets its present value back when the block ends.

    ``more`` has the data-block and path of properties that are about to be keyed.
    """
    values = _values(more)
    try:
        yield
    finally:
        _put_back(values)


def guard(changes: Transaction) -> None:
    """Have every keyed property get its present value back, if the transaction fails.

    Call it before changing any action, so that this comes after the actions are put back.
    """
    if values := _values():

        def put_back() -> None:
            # Blender plays an action that has changed at its next update, so that comes first.
            layer: Any = bpy.context.view_layer
            layer.update()
            _put_back(values)

        changes.on_failure(put_back)


def _values(more: Iterable[tuple[Any, str]] = ()) -> dict[tuple[Any, str], Any]:
    values = {}
    for block, path in {*_keyed(), *more}:
        # A curve can outlive what it keyed.
        with suppress(ValueError):
            values[block, path] = _value(block, path)
    return values


def _put_back(values: dict[tuple[Any, str], Any]) -> None:
    for (block, path), value in values.items():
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
    if match := _PATH.fullmatch(path):
        owner = block.path_resolve(match["owner"]) if match["owner"] else block
        if match["name"]:
            setattr(owner, match["name"], value)
        else:
            owner[bpy.utils.unescape_identifier(match["key"][1:-1])] = value
            block.update_tag()
