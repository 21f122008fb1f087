"""The script that asks Studio what nobody has published, and prints our answers beside its own."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from .. import physics
from ..assemblies import pose
from ..assemblies.forest import Forest
from ..assemblies.solver import solve
from ..cframe import CFrame, Vector3
from ..convert.read_model import extract
from ..convert.write_model import compose
from ..dom import types
from ..dom.binary import binary_writer
from ..dom.document import Document
from ..dom.draft import Draft
from ..model.instances import Joint, Model, Part
from ..rigging.joining import new_joint
from . import luau
from .rows import Row, joint_row, part_row

_CLASSES = ("Weld", "Snap", "WeldConstraint", "Motor6D")
_LIFT = CFrame.angles(x=0.5).at((0, 1, 0))


def _numbers(*values: float) -> str:
    return " ".join(f"{0 if abs(value) < 0.0005 else value:.3f}" for value in values)


def _offset(forest: Forest) -> str:
    first, second = pose.posed(forest)
    return _numbers(*(first.inverse() @ second).position)


def _shared(forest: Forest) -> str:
    return str(forest.root[0] == forest.root[1]).lower()


#: Our answer to each kind of question. probe.luau has the engine's, under the same names.
_ANSWERS: dict[str, Callable[[Forest], str]] = {
    "root": lambda forest: forest.model.parts[forest.root[0]].name,
    "shared": _shared,
    "feature": _shared,
    "inactive": lambda forest: ", ".join(
        joint.name for joint, why in zip(forest.model.joints, forest.reason, strict=True) if why
    ),
    "mass": lambda forest: _numbers(physics.body_of(forest, 0).mass),
    "torque": lambda forest: _numbers(*physics.body_of(forest, 0).torque_for((1, 2, 3))),
    "animated": _offset,
    "angled": _offset,
}


def script() -> str:
    cases = (_tree_cases, _root_cases, _class_cases, _mass_cases, _motor_cases)
    return luau.program("probe", ["builder"], CASES=[case for group in cases for case in group()])


def _case(question: str, ask: str, model: Model, **more: object) -> Row:
    return {
        "question": question,
        "ask": ask,
        "ours": _ANSWERS[ask](solve(model)),
        "parts": [part_row(part) for part in model.parts],
        "joints": [joint_row(joint) for joint in model.joints],
    } | more


def _joined(parts: list[Part], *joints: tuple[str, int, int]) -> Model:
    """Parts in a row, and joints that are named for their class and their ends."""
    model = Model(
        [part._replace(cframe=CFrame(8 * index, 50, 0)) for index, part in enumerate(parts)]
    )
    made = [
        new_joint(model, kind, a, b)._replace(name=f"{kind} {parts[a].name}-{parts[b].name}")
        for kind, a, b in joints
    ]
    return replace(model, joints=made)


def _cube(name: str, side: float, class_name: str = "Part") -> Part:
    return Part(name, (side, side, side), class_name=class_name)


def _tree_cases() -> Iterator[Row]:
    for first, second in itertools.permutations(_CLASSES, 2):
        model = _joined([_cube("A", 3), _cube("B", 2)], (first, 0, 1), (second, 0, 1))
        yield _case(f"1. A {first}, then a {second}: which is inactive?", "inactive", model)
    ring = [_cube("Torso", 2), _cube("Big", 4), _cube("C", 1), _cube("D", 3)]
    model = _joined(ring, ("Weld", 0, 2), ("Weld", 1, 3), ("Weld", 2, 1), ("Weld", 3, 0))
    yield _case("2. Do multipliers count in the order of a loop?", "inactive", model)


def _root_cases() -> Iterator[Row]:
    def contest(question: str, first: Part, second: Part) -> Row:
        return _case(f"3. {question}", "root", _joined([first, second], ("Weld", 0, 1)))

    def plate(name: str, size: Vector3) -> Part:
        return Part(name, size)

    tie = _joined([_cube("First", 2), _cube("Second", 2)], ("Weld", 0, 1))
    yield _case("3. Who wins a tie?", "root", tie)
    data = binary_writer.write(compose(solve(tie)).document)
    yield _case("3. Who wins a tie in a loaded file?", "root", tie, file=data)
    yield contest(
        "Does a 0.7 x 1 face score 35?",
        plate("35 or 34", (0.7, 1, 0.1)),
        plate("34", (0.69, 1, 0.1)),
    )
    yield contest(
        "Do the multipliers of a Seat named Torso stack?",
        _cube("Torso", 1, "Seat"),
        _cube("Cube", 6),
    )
    yield contest("Does letter case matter?", _cube("torso", 2), _cube("Cube", 3))
    yield contest(
        "Does a side under 0.05 count as 0.05?", plate("Thin", (40, 0.01, 0.01)), _cube("Cube", 1)
    )


def _class_cases() -> Iterator[Row]:
    pair = [_cube("A", 3), _cube("B", 2)]
    for class_name in ("RigidConstraint", "Glue"):
        model = _joined(pair, (class_name, 0, 1))
        yield _case(f"4. Does a {class_name} make one assembly?", "shared", model)
    yield _case("4. Does a VelocityMotor make one assembly?", "feature", _joined(pair))


def _mass_cases() -> Iterator[Row]:
    mesh = _unmigrated_mesh()
    data = binary_writer.write(mesh)
    yield _case("5. What does an unmigrated mesh weigh?", "mass", extract(mesh), file=data)
    truss = Part("Truss", (2, 6, 2), class_name="TrussPart", shape="Truss")
    yield _case("5. What does a truss weigh?", "mass", Model([truss]))
    for shape in ("Ball", "Cylinder", "Wedge", "CornerWedge"):
        size = (2, 2, 2) if shape == "Ball" else (4, 2, 2) if shape == "Cylinder" else (2, 4, 6)
        model = Model([Part(shape, size, shape=shape)])
        yield _case(f"5. What torque turns a {shape} by (1, 2, 3)?", "torque", model)


def _unmigrated_mesh() -> Document:
    """It collides as a box of volume 8, but says that its volume is 4."""
    draft = Draft()
    mesh = draft.add("MeshPart", "Mesh")
    for name in ("size", "InitialSize"):
        draft.set(mesh, types.VECTOR3, name, (2, 2, 2))
    draft.set(mesh, types.SHARED, "PhysicalConfigData", b"CSGPHS\0\0\0\0BLOCK")
    draft.set(mesh, types.BOOL, "InertiaMigrated", False)
    draft.set(mesh, types.FLOAT, "UnscaledVolume", 4)
    draft.set(mesh, types.VECTOR3, "UnscaledVolInertiaDiags", (2, 2, 2))
    for name in ("UnscaledCofm", "UnscaledVolInertiaOffDiags"):
        draft.set(mesh, types.VECTOR3, name, (0, 0, 0))
    return draft.finish()[0]


def _motor_cases() -> Iterator[Row]:
    parts = [_cube("Body", 3)._replace(anchored=True), _cube("Arm", 1)]

    def posed(motor: Joint, **fields: object) -> Model:
        return replace(_joined(parts), joints=[motor._replace(transform=_LIFT, **fields)])  # type: ignore[arg-type]

    (backwards,) = _joined(parts, ("Motor6D", 1, 0)).joints
    (forwards,) = _joined(parts, ("Motor6D", 0, 1)).joints
    for outer, inner in (("Arm", "Body"), ("Body", "Arm")):
        question = f"6. Where does a reversed motor put Arm, with the Pose {inner} in {outer}?"
        yield _case(question, "animated", posed(backwards), outer=outer, inner=inner, pose=_LIFT)
    yield _case(
        "6. Where do CurrentAngle and a Transform together put Arm?",
        "angled", posed(forwards, current_angle=1.0),
        outer="Body", inner="Arm", pose=_LIFT, angle=1.0,
    )  # fmt: skip
