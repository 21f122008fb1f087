"""`rootpart explain`: everything about one part."""

from __future__ import annotations

from collections.abc import Iterator

from .. import physics, wording
from ..assemblies import explain
from ..assemblies.explain import name_of
from ..assemblies.forest import Forest
from ..errors import RootPartError
from ..model.instances import Model
from ..physics.mass import density_of
from ..rigging.rooting import make_root
from ..wording import counted, lines, number, vector
from . import tree

_MOST_RANKED = 10
_MOST_JOINTS = 30


def find(model: Model, wanted: str) -> int:
    """The part with this path, or the only one whose path ends so. ``#2`` picks among equals."""
    paths = [model.path(part) for part in model.parts]

    def matching(name: str) -> list[int]:
        exact = [index for index, path in enumerate(paths) if path == name]
        return exact or [
            index
            for index, path in enumerate(paths)
            if path.endswith(f".{name}") or model.parts[index].name == name
        ]

    matches = matching(wanted)
    name, _, nth = wanted.rpartition("#")
    if not matches and nth.isdecimal():
        matches = matching(name)[int(nth) - 1 :][:1]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        known = [*paths, *(part.name for part in model.parts)]
        raise RootPartError(f"no part is called {wanted!r}.{wording.hint(wanted, known)}")
    choices = wording.listed(paths[index] for index in matches)
    raise RootPartError(
        f"{len(matches):,} parts match {wanted!r}: {choices}. "
        "Give more of the path, or add #1, #2..."
    )


def text(forest: Forest, index: int) -> str:
    return lines(line for section in (_root, _joints, _body) for line in section(forest, index))


def _root(forest: Forest, index: int) -> Iterator[str]:
    model, assembly = forest.model, forest.assembly_of(index)
    part = model.parts[index]
    yield f"{model.path(part)}  ({part.class_name}, Size {vector(part.size)})"
    yield ""
    yield f"Root: {model.path(model.parts[assembly.root])}  ({tree.heading(forest, assembly)})"
    yield f"  {explain.why_root(forest, assembly)}"
    if closeness := explain.how_close(forest, assembly):
        yield f"  {closeness}"
    yield from (
        f"  {note.basis.title()}: {note.text}" for note in explain.caveats(forest, assembly)
    )
    if index != assembly.root:
        try:
            yield f"  To make {name_of(part)} the root: {make_root(forest, index).text}."
        except RootPartError as obstacle:
            yield f"  {obstacle}."

    yield ""
    yield "  Rank  Anchored  Massless  RootPriority  Size score  Part"
    for rank, (anchored, has_mass, priority, score, other) in enumerate(forest.ranking(index), 1):
        if rank <= _MOST_RANKED or other == index:
            flags = f"{'yes' if anchored else 'no':8}  {'no' if has_mass else 'yes':8}"
            name = name_of(model.parts[other]) + (" <" if other == index else "")
            yield f"  {rank:4}  {flags}  {priority:12}  {score:10,}  {name}"


def _joints(forest: Forest, index: int) -> Iterator[str]:
    model = forest.model
    names = [name_of(model.parts[part]) for part in reversed(forest.path_to_root(index))]
    if len(names) > _MOST_JOINTS:
        names[3:-3] = [f"({len(names) - 6:,} more)"]
    joints = forest.joints_at.get(index, [])
    yield ""
    yield f"Tree: {' > '.join(names)}" if joints else "Joints: none"
    yield from (f"  {_joint(forest, joint)}" for joint in joints[:_MOST_JOINTS])
    if len(joints) > _MOST_JOINTS:
        yield f"  and {len(joints) - _MOST_JOINTS:,} more"


def _joint(forest: Forest, index: int) -> str:
    model = forest.model
    joint, moving = model.joints[index], forest.moving_side(index)
    ends = " to ".join(
        "nil" if end is None else name_of(model.parts[end]) for end in (joint.part0, joint.part1)
    )
    if moving is None:
        effect = f"inactive [{forest.reason[index]}]. {explain.why_inactive(forest, index)}"
    else:
        carried = sum(1 for _ in forest.subtree(moving)) - 1
        effect = f"moves {name_of(model.parts[moving])}"
        effect += f" and {counted(carried, 'part')} beyond it." if carried else "."
    return f"{joint.name or joint.class_name} ({joint.class_name}, {ends}) {effect}"


def _body(forest: Forest, index: int) -> Iterator[str]:
    part, body = forest.model.parts[index], physics.body_of(forest, index)
    mass = physics.mass_of(forest, index)
    basis = f"{part.material}, density {number(density_of(part)[0])}" if mass else "massless"
    estimate = ", estimated" if mass and physics.part_mass(part).estimated else ""
    share = f" ({body.estimated_share:.0%} estimated)" if body.estimated_share else ""
    yield ""
    yield f"Mass: {number(mass)}  ({basis}{estimate})"
    yield f"  AssemblyMass             {number(body.mass)}{share if body.inertia else ''}"
    yield f"  AssemblyCenterOfMass     {vector(body.center_of_mass)}"
    inertia = " ".join(map(vector, body.inertia.rows)) if body.inertia else "infinite"
    yield f"  Inertia                  {inertia}"
    yield f"  AssemblyLinearVelocity   {vector(body.linear_velocity)}"
    yield f"  AssemblyAngularVelocity  {vector(body.angular_velocity)}"
    yield f"  IsGrounded               {str(physics.is_grounded(forest, index)).lower()}"
    yield f"  Ownership                {physics.ownership(forest, index).text}"
