"""Names that matter to a rig, because an animation finds its parts by name."""

from __future__ import annotations

from collections.abc import Iterable

from .instances import Model

ROOT_PART = "HumanoidRootPart"
#: The part that Studio's importer adds to a skinned mesh which is not a character.
IMPORTED_ROOT_PART = "RootPart"


def namesakes(model: Model, motors: Iterable[int]) -> dict[str, list[int]]:
    """The parts that a Pose could not tell apart, among the Part1s of ``motors``, by name."""
    by_name: dict[str, list[int]] = {}
    # A part that two motors name as Part1 is still one part.
    for part in dict.fromkeys(model.joints[motor].ends[1] for motor in motors):
        by_name.setdefault(model.parts[part].name, []).append(part)
    return {name: parts for name, parts in by_name.items() if len(parts) > 1}
