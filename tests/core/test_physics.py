"""Mass, inertia, motion and ownership. The figures are Studio's, to the digits that were read."""

import itertools
import math
from dataclasses import replace

import corpus
import numpy as np
import pytest
from models import chain, cube, index, model
from pytest import approx

from rootpart.core import CFrame, Container, Model, Part, load, physics, solve
from rootpart.core.convert.read_model import extract
from rootpart.core.dom import roblox_files, types
from rootpart.core.dom.draft import Draft
from rootpart.core.model.instances import Link, Solid
from rootpart.core.rigging.block_rigs import stock_rig


def body(found, part=0):
    return physics.body_of(solve(found if isinstance(found, Model) else Model([found])), part)


BLOCK = body(Part(size=(4, 2, 6)))


@pytest.mark.parametrize(
    ("fields", "mass", "center"),
    [
        ({"size": (4, 2, 6)}, 33.6, (0, 0, 0)),
        ({"shape": "Ball"}, 2.9321532, (0, 0, 0)),
        ({"shape": "Cylinder"}, 17.592918, (0, 0, 0)),
        ({"density": 3}, 144, (0, 0, 0)),
        ({"shape": "Wedge"}, 16.8, (0, -0.6666667, 1)),
        ({"shape": "CornerWedge"}, 11.2, (0.25, -1, -0.75)),
    ],
)
def test_mass_of_each_primitive(fields, mass, center):
    found = body(Part(**{"size": (2, 4, 6)} | fields))
    assert found.mass == approx(mass, rel=1e-7)
    assert found.center_of_mass == approx(center, abs=1e-7)
    assert found.estimated_share == 0


def test_torque_and_its_inverse():
    assert BLOCK.torque_for((1, 2, 3)) == approx((112, 291.2, 168))
    assert BLOCK.torque_for((1, 2, 3), (1, 2, 3)) == approx((-425.6, 459.2, 235.2))
    found = BLOCK.angular_acceleration_from((1, 2, 3), (1, 2, 3))
    assert found == approx((4.808929, -1.140110, -1.146429), abs=1e-6)


def test_assembly_mass():
    one, bar, two = cube("one"), Part("bar", (4, 1, 1)), cube("two", 2)
    assert body(chain(one, bar, two)).mass == approx(9.1)
    assert body(chain(one, bar._replace(massless=True), two)).mass == approx(6.3)
    assert body(chain(two, cube("four", 4), cube("b", 2))).mass == approx(56)
    assert body(stock_rig("R6")).mass == approx(12.6)


def test_anchored_assembly_is_infinite_and_centred_on_its_anchor():
    found = body(chain(cube("a", 2, (1, 2, 3), anchored=True), cube("b", 4, (9, 9, 9))))
    assert (found.mass, found.center_of_mass) == (math.inf, (1, 2, 3))
    assert found.apply_impulse_at_position((5, 5, 5), (0, 0, 0)) == found
    assert found.torque_for((1, 0, 0))[0] == math.inf


def test_wholly_massless_assembly_weighs_what_its_root_does():
    assert body(chain(cube("a", 2, massless=True), cube("b", massless=True))).mass == approx(5.6)


def test_velocity_at_a_point():
    found = body(chain(cube("big", 4), cube("small", 2, (4, 0, 0))))._replace(
        angular_velocity=(0, 2, 0)
    )
    assert found.velocity_at((4, 0, 0)) == approx((0, 0, -7.1), abs=0.05)


@corpus.needed
def test_saved_mass_data_of_a_union():
    document = roblox_files.read_document(corpus.FORMAT_TESTS / "models/netassetref/binary.rbxm")
    # The file has two volumes. Until a part is marked as migrated, which one counts is not known.
    disputed = extract(document).parts[0]
    assert (disputed.solid.volume, disputed.solid.estimated) == (approx(15.07, abs=0.005), True)
    draft = Draft()
    draft.set(draft.graft(document)[disputed.source], types.BOOL, "InertiaMigrated", True)
    union = extract(draft.finish()[0]).parts[0]
    assert union.solid.volume == approx(16)
    assert union.solid.inertia == approx((10.666667, 6.4, 0, 36.906666, 0, 36.906666), abs=1e-5)
    # Two blocks of that volume have the same moments.
    halves = [
        Part(name, (4, 1, 2), CFrame(0.8 * side, -0.5 * side), density=1)
        for name, side in (("a", 1), ("b", -1))
    ]
    assert body(chain(*halves)).inertia == approx(union.solid.inertia, abs=1e-5)


INSIDE = {
    "Block": lambda x, y, z: x < 1,
    "Ball": lambda x, y, z: x * x + y * y + z * z < 0.25,
    "Cylinder": lambda x, y, z: y * y + z * z < 0.25,
    "Wedge": lambda x, y, z: y < z,
    "CornerWedge": lambda x, y, z: (y < x) & (y < -z),
}


@pytest.mark.parametrize("shape", INSIDE)
def test_inertia_agrees_with_numerical_integration(shape):
    size = {"Ball": (3, 3, 3), "Cylinder": (5, 3, 3)}.get(shape, (2, 4, 6))
    axes = [(np.arange(count) + 0.5) / count - 0.5 for count in (101, 103, 107)]
    grid = np.stack(np.meshgrid(*axes), -1).reshape(-1, 3)
    points = grid[INSIDE[shape](*grid.T)] * size
    mass = 0.7 * math.prod(size) * len(points) / len(grid)
    spread = np.cov(points.T, bias=True) * mass
    found = body(Part(size=size, shape=shape))
    assert found.mass == approx(mass, rel=2e-3)
    assert found.center_of_mass == approx(points.mean(axis=0), abs=3e-3)
    assert np.array(found.inertia.rows) == approx(
        np.trace(spread) * np.eye(3) - spread, abs=2e-3 * np.trace(spread)
    )


def test_saved_data_scales_with_the_size():
    unit_box = Solid((1, 1, 1), 1, (0, 0, 0), (1 / 6, 0, 0, 1 / 6, 0, 1 / 6))
    found = body(Part(size=(4, 2, 6), shape="Mesh", solid=unit_box))
    assert (found.mass, *found.inertia) == approx((BLOCK.mass, *BLOCK.inertia))


def test_mesh_without_data_is_an_estimate_and_its_share_is_stated():
    assert body(
        chain(cube("mesh", shape="Mesh"), Part("rest", (3, 1, 1)))
    ).estimated_share == approx(0.25)


def test_impulse_through_the_centre_of_mass_gives_no_spin():
    still = body(
        chain(cube("a", 2, (1, 2, 3)), Part("b", (1, 2, 5), CFrame.angles(1, 2, 3), shape="Wedge"))
    )
    struck = still.apply_impulse_at_position((3, 4, 5), still.center_of_mass)
    assert struck.angular_velocity == (0, 0, 0)
    assert np.multiply(struck.linear_velocity, still.mass) == approx((3, 4, 5))


def test_impulse_off_centre_spins_by_the_inverse_inertia():
    assert BLOCK.apply_impulse_at_position((0, 56, 0), (1, 0, 0)).angular_velocity == approx(
        (0, 0, 1)
    )


def test_free_flight_falls_and_turns():
    spinning = BLOCK.apply_angular_impulse((0, 0, 56)).apply_impulse((33.6, 0, 0))
    *_, after_a_second = itertools.islice(spinning.flight(0.25), 5)
    assert after_a_second == approx(CFrame.angles(z=1).at((1, -98.1, 0)))


def test_massless_shell_changes_nothing_about_the_sample_car(samples):
    car = load(samples / "car.rbxm")
    shell = index(car, "Shell")
    without = replace(car, joints=[joint for joint in car.joints if joint.part1 != shell])
    assert len(without.joints) < len(car.joints)
    assert body(car) == body(without)


def test_ownership_follows_mechanisms_and_anchors():
    parts = [cube("body"), cube("wheel"), cube("post", anchored=True), cube("door"), cube("stone")]
    forest = solve(
        model(parts, links=[Link("HingeConstraint", 0, 1), Link("HingeConstraint", 2, 3)])
    )
    owners = [physics.ownership(forest, part)[:3] for part in range(5)]
    assert owners == [
        ("automatic", True, (0, 1)), ("automatic", True, (0, 1)),
        ("server", False, (2,)), ("automatic", True, (3,)), ("automatic", True, (4,)),
    ]  # fmt: skip
    assert [physics.is_grounded(forest, part) for part in (2, 3)] == [True, False]


def test_nothing_in_a_world_model_is_simulated():
    forest = solve(Model([cube("a", container=0)], containers=[Container("View", "WorldModel")]))
    assert physics.ownership(forest, 0).owner == "none"


@corpus.every_roblox_file
def test_no_real_part_is_silently_weightless(path):
    forest = solve(load(path))
    for at, part in enumerate(forest.model.parts):
        if part.class_name != "Terrain":
            mass = physics.mass_of(forest, at)
            assert math.isfinite(mass)
            assert (mass > 0) == (forest.root[at] == at or not forest.model.is_massless(part))
