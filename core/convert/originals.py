"""What an imported file looked like just after import. Only a difference from that is an edit."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from ..assemblies import pose
from ..assemblies.solver import solve
from ..cframe import IDENTITY, CFrame
from ..dom.document import Document
from ..model.classes import PARTS
from ..model.instances import Container, Part
from ..model.legal import made_legal
from .read_model import extract


class Original:
    def __init__(self, document: Document) -> None:
        self.document = document
        model = made_legal(extract(document))
        model = replace(
            model, joints=[joint._replace(transform=IDENTITY) for joint in model.joints]
        )
        self.model = model
        #: Where import put each part, by instance, with the motors at rest.
        self.placed = dict(
            zip((part.source for part in model.parts), pose.posed(solve(model)), strict=True)
        )
        holders = {part.container for part in model.parts}
        shown = {index for holder in holders for index in model.ancestors(holder)}
        items: list[Any] = [
            *model.parts,
            *(
                c
                for i, c in enumerate(model.containers)
                if i in shown and c.class_name not in PARTS
            ),
            *model.connections,
        ]
        #: By instance, all that a scene shows. What is missing from the scene has been deleted.
        self.shown: dict[int, Any] = {
            item.source: item for item in items if item.source is not None
        }
        self.attachments = {point.source: point for point in model.attachments}

    def children_of(self, item: Part | Container) -> list[int]:
        """The instances that the file has directly in one of its parts or containers."""
        assert item.source is not None
        return self.document.children.get(item.source, [])


def is_moved(new: CFrame, old: CFrame) -> bool:
    """Whether a frame differs by more than a trip through Blender's float32 explains."""
    if new == old:
        return False
    reach = max(abs(old.x), abs(old.y), abs(old.z))
    # Saved rotations drift from true ones, and Blender shows the nearest true one.
    skew = math.dist((old.inverse() @ old)[3:], IDENTITY[3:])
    return (
        math.dist(new[:3], old[:3]) > 1e-4 + 2e-6 * reach + 4 * skew
        or math.dist(new[3:], old[3:]) > 4e-5 + 2 * skew
    )
