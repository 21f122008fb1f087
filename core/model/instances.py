"""What a file or a scene says, before any rule is applied.

Everything here is immutable, and refers to everything else by index into the `Model`'s tuples.
Those are in file order, which decides ties. ``source`` is the instance's number in the document
that it was read from; where a model mixes several, ``document`` tells which. ``label`` replaces the
dotted path where a front end has its own names. ``uid`` is an id that lasts from one version of a
file or a scene to the next, where it has one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ..cframe import IDENTITY, ZERO, CFrame, Vector3
from .classes import ACCESSORIES, Shape

DEFAULT_SIZE: Vector3 = (4.0, 1.2, 2.0)

#: The class of the container at the top of a place. It has no name in a path.
PLACE = "DataModel"

RigType = Literal["R6", "R15", "Custom"]

#: Fields and their values. They are pairs, not a dictionary, so that a part can be hashed.
Extras = tuple[tuple[str, Any], ...]


class Solid(NamedTuple):
    """A shape's mass properties at density 1, measured when the part had ``size``."""

    size: Vector3
    volume: float
    center: Vector3
    #: xx, xy, xz, yy, yz, zz, about the centre.
    inertia: tuple[float, float, float, float, float, float]
    estimated: bool = False


class Collision(NamedTuple):
    """A mesh's collision geometry as the engine saved it, when the part had ``size``."""

    size: Vector3
    data: bytes


class Part(NamedTuple):
    """A BasePart."""

    name: str = "Part"
    size: Vector3 = DEFAULT_SIZE
    cframe: CFrame = IDENTITY
    anchored: bool = False
    massless: bool = False
    root_priority: int = 0
    class_name: str = "Part"
    shape: Shape = "Block"
    container: int | None = None
    material: str = "Plastic"
    #: From custom physical properties or a material variant. None leaves it to the material.
    density: float | None = None
    solid: Solid | None = None
    collision: Collision | None = None
    can_collide: bool = True
    color: tuple[int, int, int] = (163, 162, 165)
    transparency: float = 0.0
    velocity: Vector3 = ZERO
    angular_velocity: Vector3 = ZERO
    #: The user expects this part to be its assembly's root. The engine knows nothing of it.
    pinned: bool = False
    #: It is drawn as a mesh that Roblox does not have yet, whatever its class.
    has_new_mesh: bool = False
    label: str | None = None
    document: int | None = None
    source: int | None = None
    #: The `part_properties` that no rule reads. One that is not here stays as the part's file has
    #: it, or else has its default.
    extras: Extras = ()
    uid: str | None = None


class Joint(NamedTuple):
    """A rigid joint: ``Part0 * C0 * Transform = Part1 * C1``."""

    class_name: str
    part0: int | None
    part1: int | None
    c0: CFrame = IDENTITY
    c1: CFrame = IDENTITY
    enabled: bool = True
    name: str = ""
    transform: CFrame = IDENTITY
    current_angle: float = 0.0
    container: int | None = None
    label: str | None = None
    source: int | None = None
    uid: str | None = None

    @property
    def ends(self) -> tuple[int, int]:
        """Part0 and Part1, of a joint that is known to have both."""
        return _ends(self)

    def other(self, part: int) -> int | None:
        """The end that is not ``part``."""
        return self.part1 if part == self.part0 else self.part0


class Link(NamedTuple):
    """A hinge, rope, spring or the like: it joins assemblies without merging them."""

    class_name: str
    part0: int | None
    part1: int | None
    enabled: bool = True
    name: str = ""
    container: int | None = None
    label: str | None = None
    source: int | None = None
    #: Its Attachments' frames, in each part's own.
    c0: CFrame = IDENTITY
    c1: CFrame = IDENTITY
    uid: str | None = None

    @property
    def ends(self) -> tuple[int, int]:
        """As `Joint.ends`."""
        return _ends(self)


def _ends(connection: Joint | Link) -> tuple[int, int]:
    if connection.part0 is None or connection.part1 is None:
        raise ValueError(f"a {connection.class_name} lacks a part")
    return connection.part0, connection.part1


class Attachment(NamedTuple):
    """An Attachment or a Bone. ``cframe`` is in the part's frame, however deep it is nested."""

    name: str
    part: int
    cframe: CFrame = IDENTITY
    is_bone: bool = False
    #: The attachment that this one is nested in, which comes earlier.
    parent: int | None = None
    source: int | None = None
    uid: str | None = None


class Container(NamedTuple):
    """Any ancestor of a part or a joint: a Model, Tool, Folder, service or another part."""

    name: str
    class_name: str = "Model"
    #: The container that holds this one, which comes earlier.
    parent: int | None = None
    primary_part: int | None = None
    #: R6 or R15 where it holds a Humanoid; Custom where it holds an AnimationController.
    rig: RigType | None = None
    hip_height: float = 0.0
    #: A Tool's Grip, or an Accessory's AttachmentPoint.
    grip: CFrame = IDENTITY
    scale: float = 1.0
    source: int | None = None
    document: int | None = None


class ClipSummary(NamedTuple):
    """A KeyframeSequence, as far as a rig's joints matter to it."""

    name: str
    #: The parent Pose's name and the Pose's own, for everything that it animates.
    pairs: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Model:
    """Parts and what joins them. Without a place container, all of it is in Workspace."""

    parts: Sequence[Part] = ()
    joints: Sequence[Joint] = ()
    containers: Sequence[Container] = ()
    links: Sequence[Link] = ()
    attachments: Sequence[Attachment] = ()
    clips: Sequence[ClipSummary] = ()

    def __post_init__(self) -> None:
        for field in self.__dataclass_fields__:
            object.__setattr__(self, field, tuple(getattr(self, field)))

    @property
    def connections(self) -> list[Joint | Link]:
        """The joints, and then the links, that have both their parts."""
        every: list[Joint | Link] = [*self.joints, *self.links]
        return [item for item in every if item.part0 is not None and item.part1 is not None]

    def ancestors(self, container: int | None) -> Iterator[int]:
        """``container`` and those around it, innermost first."""
        while container is not None:
            yield container
            container = self.containers[container].parent

    def path(self, item: Part | Joint | Link | Container) -> str:
        """The names from the top of the file down to ``item``, joined by dots."""
        if isinstance(item, Container):
            above = item.parent
        elif item.label is not None:
            return item.label
        else:
            above = item.container
        around = (self.containers[index] for index in self.ancestors(above))
        names = [container.name for container in around if container.class_name != PLACE]
        return ".".join([*reversed(names), item.name or item.class_name])

    @cached_property
    def accessory_containers(self) -> frozenset[int]:
        """The containers that are an Accessory, or inside one."""
        inside: set[int] = set()
        for index, container in enumerate(self.containers):
            if container.class_name in ACCESSORIES or container.parent in inside:
                inside.add(index)
        return frozenset(inside)

    def is_massless(self, part: Part) -> bool:
        """Whether the engine treats ``part`` as massless: by its flag, or under an Accessory."""
        return part.massless or part.container in self.accessory_containers
