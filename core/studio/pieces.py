"""Changing a model's parts into ones that Studio's importer can give a mesh."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..assemblies.ranking import legal_priority
from ..assemblies.solver import solve
from ..cframe import CFrame, Vector3
from ..model.classes import PARTS, SEATS
from ..model.instances import Model, Part
from ..physics.mass import part_mass
from ..rigging.edits import apply
from ..rigging.joining import new_joint
from ..rigging.rig_index import RigIndex
from ..rigging.rooting import make_root

#: Classes that do something which a MeshPart cannot.
_WORKING = SEATS | {"SpawnLocation", "FlagStand", "Platform", "SkateboardPlatform"}

Box = tuple[CFrame, Vector3]


def can_be_mesh(part: Part) -> bool:
    return part.class_name not in _WORKING


def carrier(part: Part) -> Part:
    """An invisible part with the class, Size and mass of ``part``, so that it ranks the same.

    It does not collide, since its box would close every gap in the mesh.
    """
    bare = part._replace(has_new_mesh=False, transparency=1.0, can_collide=False)
    bare = bare._replace(solid=None, collision=None)
    if PARTS[part.class_name] == "Mesh":
        bare = bare._replace(class_name="Part", shape="Block")
    mass = part_mass(part).mass
    if part_mass(bare).mass == mass:
        return bare
    return bare._replace(density=mass / part_mass(bare._replace(density=1.0)).mass)


def piece(model: Model, whole: Part, name: str, label: str, box: Box) -> Part:
    """A MeshPart that shows some of ``whole``. It adds no mass, and cannot take the root."""
    # Only a massless carrier does not outrank its pieces by that alone.
    priority = legal_priority(whole.root_priority - 1) if model.is_massless(whole) else 0
    return whole._replace(
        name=name, label=label, cframe=box[0], size=box[1], class_name="MeshPart", shape="Mesh",
        anchored=False, massless=True, root_priority=priority, pinned=False, has_new_mesh=True,
        solid=None, collision=None, document=None, source=None,
    )  # fmt: skip


def with_pieces(model: Model, pieces: Iterable[tuple[int, Part]]) -> Model:
    """Each new part comes last, welded to the part that it is given with."""
    pieces, first = list(pieces), len(model.parts)
    model = replace(model, parts=[*model.parts, *(part for _, part in pieces)])
    welds = [
        new_joint(model, "WeldConstraint", whole, index)._replace(label=f"{part.label} weld")
        for index, (whole, part) in enumerate(pieces, first)
    ]
    return replace(model, joints=[*model.joints, *welds])


def reframed(model: Model, boxes: Mapping[int, Box]) -> Model:
    """Some parts with a new CFrame and Size. No joint, attachment or grip moves in the world."""
    if not boxes:
        return model
    parts, containers, rig_index = list(model.parts), list(model.containers), RigIndex(model)
    shifts: dict[int | None, CFrame] = {}
    for index, (cframe, size) in boxes.items():
        shifts[index] = cframe.inverse() @ parts[index].cframe
        parts[index] = parts[index]._replace(cframe=cframe, size=size)
        gear = parts[index].container
        if (
            gear is not None
            and rig_index.gear_of.get(gear) == gear
            and rig_index.handle_of(gear) == index
        ):
            containers[gear] = containers[gear]._replace(grip=shifts[index] @ containers[gear].grip)

    def moved(part: int | None, frame: CFrame) -> CFrame:
        return shifts[part] @ frame if part in shifts else frame

    return replace(
        model,
        parts=parts,
        containers=containers,
        joints=[j._replace(c0=moved(j.part0, j.c0), c1=moved(j.part1, j.c1)) for j in model.joints],
        links=[k._replace(c0=moved(k.part0, k.c0), c1=moved(k.part1, k.c1)) for k in model.links],
        attachments=[a._replace(cframe=moved(a.part, a.cframe)) for a in model.attachments],
    )


def with_roots(model: Model, roots: Iterable[int], *, as_saved: bool) -> tuple[Model, list[str]]:
    """``model`` with these parts as roots again, and what the user should know of that."""
    forest = solve(model, as_saved=as_saved)
    remedies = [make_root(forest, root) for root in roots if forest.root[root] != root]
    return apply(model, [edit for remedy in remedies for edit in remedy.edits]), [
        f"{remedy.text} in the file, or a skinned mesh's box would have changed the root."
        for remedy in remedies
    ]
