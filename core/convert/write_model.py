"""From a `Model` back to a `Document`, keeping all that the files it came from had besides."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..assemblies.forest import Forest
from ..dom.document import Document
from ..gc_pause import gc_paused
from . import losses, ties
from .originals import Original
from .placement import Placement
from .write_colors import write_colors
from .write_joints import write_joints
from .write_moves import follow
from .write_shapes import write_shapes
from .write_values import write_containers, write_parts


class Export(NamedTuple):
    document: Document
    #: The instance that each part has become.
    instances: list[int]
    #: What the user should know, a sentence each.
    notes: list[str]


@gc_paused()
def compose(
    forest: Forest, originals: Mapping[int, Original] | None = None, whole: Collection[int] = ()
) -> Export:
    """The document that solves to ``forest``, whose model must be at rest.

    ``originals`` are the files that its parts and containers name. Of those in ``whole``, all is
    kept that the model has not removed; of the others, only what is inside the model's own items.
    """
    placement = Placement(forest.model, originals or {}, whole)
    notes = write_shapes(placement)
    write_parts(placement, forest)
    write_colors(placement)
    write_containers(placement)
    notes += write_joints(placement)
    follow(placement)
    document, numbers, tie_notes = ties.finish(placement, forest)
    instances = [numbers[placed.instance] for placed in placement.parts]
    # Chunks that we do not know may hold anything, so they go only with the whole of their file.
    chunks = [chunk for key in whole for chunk in (originals or {})[key].document.foreign_chunks]
    document = replace(document, suffix=placement.suffix, foreign_chunks=chunks)
    return Export(
        document, instances, notes + tie_notes + losses.notes(forest.model, originals or {})
    )
