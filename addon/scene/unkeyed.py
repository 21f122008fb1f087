"""Values that the user set over their keys, which Blender forgets at any change of frame."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from . import curves


@contextmanager
def kept() -> Iterator[None]:
    """Every keyed property gets its present value back when the block ends."""
    values = list(_keyed_values())
    try:
        yield
    finally:
        for owner, name, value in values:
            if _value(owner, name) != value:
                setattr(owner, name, value)


def _keyed_values() -> Iterator[tuple[Any, str, Any]]:
    data: Any = bpy.data
    blocks = (*data.objects, *data.shape_keys) if data.actions else ()
    for block in (block for block in blocks if block.animation_data):
        for path in {curve.data_path for curve in curves.all_curves(block)}:
            above, _, name = path.rpartition(".")
            # A curve can outlive what it keyed, and a custom property is no attribute.
            with suppress(ValueError, AttributeError):
                owner = block.path_resolve(above) if above else block
                yield owner, name, _value(owner, name)


def _value(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    return value[:] if hasattr(value, "__len__") else value
