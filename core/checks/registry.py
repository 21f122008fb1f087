"""What a rule is given, what it returns, and the list of them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from ..assemblies.explain import name_of
from ..assemblies.forest import Assembly, Forest, Reason
from ..assemblies.ranking import NAME_MULTIPLIERS
from ..model.classes import MOTORS
from ..model.instances import Joint, Link, Part
from ..rigging.edits import Edit
from ..rigging.rig_index import RigIndex
from ..rigging.rooting import Remedy
from ..wording import counted

T = TypeVar("T")
Severity = Literal["error", "warning", "note"]


class SceneFacts(NamedTuple):
    """What only Blender knows. Each maps a part to a phrase that goes in the message."""

    out_of_sync: Mapping[int, str] = {}
    #: Parts in assemblies that Sync leaves alone, and those of them that can be converted.
    refused: Mapping[int, str] = {}
    convertible: frozenset[int] = frozenset()
    distorted: Mapping[int, str] = {}
    out_of_size: Mapping[int, str] = {}
    loose_constraints: Sequence[tuple[int, str]] = ()


class Finding(NamedTuple):
    rule: str
    severity: Severity
    path: str
    message: str
    fix: str
    #: The parts to select, and the edits that carry out the fix if it can be automatic.
    parts: tuple[int, ...] = ()
    edits: tuple[Edit, ...] = ()
    #: For a fix that is one of the add-on's own commands, its name.
    command: Literal["sync", "convert_motion"] | None = None


class Problem(NamedTuple):
    """One thing that a rule has found."""

    item: Part | Joint | Link
    message: str
    remedy: Remedy
    #: None for the rule's own.
    severity: Severity | None = None
    #: Problems of one rule with the same ``repeat`` become one finding. It is what to count them
    #: as, "Snap between anchored parts", and then its plural.
    repeat: tuple[str, str] | None = None
    #: Repeats are gathered for the whole file, or for each value of this.
    scope: int | None = None
    parts: tuple[int, ...] = ()
    command: Literal["sync", "convert_motion"] | None = None


@dataclass(eq=False)
class Subject:
    """A solved model, and the look-ups that several rules need."""

    forest: Forest
    scene: SceneFacts = field(default_factory=SceneFacts)
    #: Paths that rootpart.toml pins, but that no part has.
    missing_roots: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.model = self.forest.model
        self.rig_index = RigIndex(self.model)
        self._shared: dict[object, list[Any]] = {}

    def shared(self, find: Callable[[Subject], Iterable[T]]) -> list[T]:
        """What ``find`` yields, worked out once for all the rules that ask."""
        if find not in self._shared:
            self._shared[find] = list(find(self))
        return self._shared[find]

    def name(self, part: int | None) -> str:
        return "nil" if part is None else name_of(self.model.parts[part])

    @cached_property
    def assemblies(self) -> list[Assembly]:
        """Those of more than one part."""
        roots = {self.forest.root[part] for part in self.forest.children}
        return [self.forest.assembly_of(root) for root in sorted(roots)]

    @cached_property
    def motors(self) -> dict[int, list[int]]:
        """The active motors under each root that has any."""
        motors: dict[int, list[int]] = {}
        for index, joint in self.joints(None):
            if joint.class_name in MOTORS:
                motors.setdefault(self.forest.root[joint.ends[0]], []).append(index)
        return motors

    @cached_property
    def expected_roots(self) -> list[int]:
        """Pinned parts, and the HumanoidRootParts of assemblies that have none."""
        root = self.forest.root
        pinned = [index for index, part in enumerate(self.model.parts) if part.pinned]
        settled = {root[part] for part in pinned}
        return pinned + [part for part in self.rig_index.root_parts if root[part] not in settled]

    @cached_property
    def statues(self) -> list[list[int]]:
        """Each group of parts that motors join, but that is anchored throughout, gear aside."""
        statues = []
        seen: set[int | None] = set()
        for _, joint in self.joints("both-anchored"):
            if joint.class_name in MOTORS and joint.part0 not in seen:
                group = self.forest.connected([joint.ends[0]])
                seen.update(group)
                if all(self.model.parts[part].anchored or self.is_gear(part) for part in group):
                    statues.append(sorted(group))
        return statues

    def is_animated(self, root: int) -> bool:
        """Whether an Animator is likely to drive an assembly's motors, and not only scripts."""
        part = self.model.parts[root]
        is_character = self.rig_at(root) is not None or part.name in NAME_MULTIPLIERS
        motors = [self.model.joints[index] for index in self.motors.get(root, ())]
        is_new = any(motor.label is not None and motor.source is None for motor in motors)
        return bool(motors) and (is_character or is_new or bool(self.model.clips))

    def joints(self, *reasons: Reason | None) -> Iterator[tuple[int, Joint]]:
        """The joints that are inactive for one of these reasons. None selects the active ones."""
        indices = sorted(index for reason in reasons for index in self._by_reason.get(reason, ()))
        return ((index, self.model.joints[index]) for index in indices)

    def rig_at(self, part: int | None) -> int | None:
        return None if part is None else self.rig_index.rig_of.get(self.model.parts[part].container)

    def is_gear(self, part: int) -> bool:
        return self.model.parts[part].container in self.rig_index.gear_of

    @cached_property
    def _by_reason(self) -> dict[Reason | None, list[int]]:
        joints: dict[Reason | None, list[int]] = {}
        for index, reason in enumerate(self.forest.reason):
            joints.setdefault(reason, []).append(index)
        return joints


_Finder = Callable[[Subject], Iterable[Problem]]


class Rule(NamedTuple):
    id: str
    severity: Severity
    summary: str
    find: _Finder

    def run(self, subject: Subject) -> Iterator[Finding]:
        groups: dict[object, list[Problem]] = {}
        for number, problem in enumerate(self.find(subject)):
            key = (problem.repeat, problem.severity, problem.scope) if problem.repeat else number
            groups.setdefault(key, []).append(problem)
        return (self._finding(subject, problems) for problems in groups.values())

    def _finding(self, subject: Subject, problems: list[Problem]) -> Finding:
        first = problems[0]
        path, message, fix = subject.model.path(first.item), first.message, first.remedy.text
        if len(problems) > 1 and first.repeat:
            message = f"{counted(len(problems), *first.repeat)}. The first is {path}: {message}"
            fix += ", and likewise for the others"
            path = _shared_path(subject, problems) or path
        parts = [part for problem in problems for part in problem.parts or _ends(problem.item)]
        edits = tuple(edit for problem in problems for edit in problem.remedy.edits)
        severity = first.severity or self.severity
        return Finding(
            self.id, severity, path, message, f"{fix}.", tuple(dict.fromkeys(parts)), edits,
            first.command,
        )  # fmt: skip


RULES: dict[str, Rule] = {}


def rule(id: str, severity: Severity) -> Callable[[_Finder], _Finder]:
    """Register a rule. The first line of its docstring says what it finds."""

    def register(find: _Finder) -> _Finder:
        RULES[id] = Rule(id, severity, (find.__doc__ or "").splitlines()[0], find)
        return find

    return register


def _ends(item: Part | Joint | Link) -> list[int]:
    ends = () if isinstance(item, Part) else (item.part1, item.part0)
    return [end for end in ends if end is not None]


def _shared_path(subject: Subject, problems: list[Problem]) -> str:
    model = subject.model
    holders = {problem.item.container for problem in problems}
    shared = sorted(set.intersection(*(set(model.ancestors(holder)) for holder in holders)))
    is_named = shared and problems[0].item.label is None
    return model.path(model.containers[shared[-1]]) if is_named else ""
