"""Walking collections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bpy.types import Collection


def collections_in(tops: Iterable[Collection]) -> Iterator[Collection]:
    """``tops`` and all in them. Blender's own `children_recursive` fails on deep nesting."""
    seen, pending = set(), list(tops)[::-1]
    while pending:
        if (collection := pending.pop()) not in seen:
            seen.add(collection)
            yield collection
            pending += collection.children.values()[::-1]  # type: ignore[arg-type]
