"""Which copy of a Model each part belongs to. Twins are a part and its duplicates, oldest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ..model.classes import ACCESSORIES, TOOLS
from ..model.rig_names import ROOT_PART
from .rig_index import HANDLE

T = TypeVar("T", bound=Hashable)


def key_name(class_name: str) -> str:
    """The name of the part that a container has only one of. A PrimaryPart is the next best."""
    return HANDLE if class_name in TOOLS | ACCESSORIES else ROOT_PART


def is_enough(class_name: str, copied: int) -> bool:
    """Whether so many copied parts, with the key part among them, make a second container."""
    return copied > 1 or key_name(class_name) == HANDLE


def clusters(parts: Iterable[T], pairs: Iterable[tuple[T, T]]) -> Iterator[list[T]]:
    """The parts that ``pairs`` tie together, without going through any other part."""
    ties: dict[T, list[T]] = {part: [] for part in parts}
    for one, other in pairs:
        if one in ties and other in ties:
            ties[one].append(other)
            ties[other].append(one)
    while ties:
        first, pending = ties.popitem()
        cluster = [first]
        while pending:
            if (part := pending.pop()) in ties:
                cluster.append(part)
                pending += ties.pop(part)
        yield cluster


def are_joined(tied: Iterable[Sequence[T]], leaders: Mapping[T, int]) -> bool:
    return any(sum(part in leaders for part in cluster) > 1 for cluster in tied)


def assigned(
    twins: Iterable[Sequence[T]], tied: Iterable[Sequence[T]], leaders: Mapping[T, int]
) -> dict[T, int]:
    """Each part's copy: that of the leader it is joined to, or else by its age among its twins."""
    by_age = {
        part: age * len(leaders) // len(group) for group in twins for age, part in enumerate(group)
    }
    copy_of = dict(by_age)
    for cluster in tied:
        copies = [leaders[part] for part in cluster if part in leaders]
        if len(copies) < 2:
            usual = Counter(copies or map(by_age.__getitem__, cluster)).most_common(1)[0][0]
            copy_of |= dict.fromkeys(cluster, usual)
    return copy_of | dict(leaders)
