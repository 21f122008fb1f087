"""Export proves itself: the bytes that it is about to write, posed, against Blender's own scene.

The scene is measured afresh here. Of our reading of it, the proof takes only which object each
written part claims to be.
"""

from __future__ import annotations

from collections.abc import Collection

from bpy.types import Depsgraph, Object

from ....core.assemblies.forest import Forest
from ....core.convert.write_model import Export
from ....core.errors import RootPartError
from ...read import part_details
from ...read.reading import Reading
from . import differences, evaluated_scene, readback

_MOST_TOLD = 3


def prove(
    data: bytes,
    export: Export,
    intended: Forest,
    reading: Reading,
    graph: Depsgraph,
    expected: Collection[Object],
    excused: Collection[Object],
) -> None:
    """Raise `RootPartError`, naming the parts, unless ``data`` is what ``graph`` shows.

    ``data`` was made from ``export``, that from ``intended``, and that from ``reading``. All that
    the ``expected`` objects show must be in it, but for the ``excused``.
    """
    file = readback.read(data, export, intended)
    names = (part.label for part in reading.model.parts)
    drawn = dict(zip(names, part_details.drawn(reading), strict=True))
    rows = [row for row, part in enumerate(intended.model.parts) if part.label in drawn]
    labels = [intended.model.parts[row].label for row in rows]
    seen = evaluated_scene.look(graph, [drawn[label] for label in labels], expected, excused)
    faults = differences.between(file, intended, rows, seen)
    faults += [f"{obj.name} is not in the file" for obj in seen.unclaimed]
    if faults:
        more = f"; and {len(faults) - _MOST_TOLD:,} more" if len(faults) > _MOST_TOLD else ""
        raise RootPartError(
            "Nothing was written, because the file would differ from the scene: "
            + "; ".join(faults[:_MOST_TOLD])
            + more
        )
