"""What a mesh file holds, in Roblox's axes and in studs, whichever format it is in."""

from __future__ import annotations

from typing import NamedTuple

from ..dom.types import Values


class SavedMesh(NamedTuple):
    name: str
    #: The name of its mesh data, which the importer is reported to use instead.
    data_name: str
    points: Values
    #: Three indices into `points` for each, anticlockwise from the front.
    triangles: Values
    material_count: int
    #: Each bone's weight on each point.
    weights: dict[str, Values]
    #: Where each of those bones is.
    bones: dict[str, Values]
