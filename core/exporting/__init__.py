"""From a `Model` back to a `Document`, keeping all that the files it came from had besides."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..bulk import in_bulk
from ..forest import Forest
from ..formats import Document
from . import ties
from .joints import write_joints
from .placement import Placement
from .values import write_containers, write_parts

__all__ = ["Export", "compose"]


class Export(NamedTuple):
    document: Document
    #: The instance that each part has become.
    instances: list[int]
    #: What the user should know, a sentence each.
    notes: list[str]


@in_bulk()
def compose(
    forest: Forest, documents: Mapping[int, Document] | None = None, whole: Collection[int] = ()
) -> Export:
    """The document that solves to ``forest``, whose model must be at rest.

    ``documents`` are the files that its parts and containers name. Of those in ``whole``, all is
    kept that the model has not removed; of the others, only what is inside the model's own items.
    """
    placement = Placement(forest.model, documents or {}, whole)
    notes = write_parts(placement, forest)
    write_containers(placement)
    notes += write_joints(placement)
    document, numbers, tie_notes = ties.finish(placement, forest)
    instances = [numbers[placed.instance] for placed in placement.parts]
    return Export(document, instances, notes + tie_notes)
