"""Make the samples again: `python3 tools/dev.py python samples/make.py`."""

import math
from dataclasses import replace
from pathlib import Path

import bpy

import rootpart
from rootpart.addon.rigging.add_model import build
from rootpart.core import CFrame, Container, Model, Part
from rootpart.core.model.instances import Link
from rootpart.core.rigging.block_rigs import stock_rig
from rootpart.core.rigging.joining import new_joint


def joined(model: Model, *joints: tuple[str, int, int]) -> Model:
    return replace(model, joints=[new_joint(model, *joint) for joint in joints])


def car() -> Model:
    """The seat is the root by its multiplier, and the shell, though largest, is massless."""
    body = {"container": 0, "color": (196, 40, 28)}
    parts = [
        Part("Chassis", (5, 1, 10), CFrame(0, 1.5, 0), container=0, color=(99, 95, 98)),
        Part(
            "Seat",
            (2, 1, 2),
            CFrame(0, 2.5, 1),
            class_name="VehicleSeat",
            container=0,
            color=(27, 42, 53),
        ),
        Part(
            "Shell",
            (5.4, 1.6, 11),
            CFrame(0, 2.1, 0),
            massless=True,
            can_collide=False,
            transparency=0.5,
            **body,
        ),
        Part("Bonnet", (5, 1, 3.5), CFrame(0, 3.4, -3.5), massless=True, shape="Wedge", **body),
    ]
    links = []
    for side, x in (("Left", -3.3), ("Right", 3.3)):
        for end, z in (("Front", -3.5), ("Rear", 3.5)):
            hub = CFrame(x, 0, z)
            links.append(Link("HingeConstraint", 0, len(parts), name="Axle", container=0, c0=hub))
            wheel = Part(f"{end}{side}Wheel", (1, 3, 3), CFrame(x, 1.5, z), shape="Cylinder")
            parts.append(wheel._replace(container=0, material="Rubber", color=(27, 42, 53)))
    model = Model(parts, containers=[Container("Car", primary_part=1)], links=links)
    return joined(model, ("Weld", 1, 0), ("WeldConstraint", 0, 2), ("Motor6D", 0, 3))


def welded(anchors: int) -> Model:
    """Four parts in a row, with no end anchored, or one, or both."""
    sides = {"A": 2, "B": 3, "C": 2.5, "D": 1.5}
    parts, x = [], -math.fsum(sides.values()) / 2
    for name, side in sides.items():
        is_anchored = name in "AD"[:anchors]
        parts.append(
            Part(name, (side,) * 3, CFrame(x + side / 2, 1.5, 0), is_anchored, container=0)
        )
        x += side
    model = Model(parts, containers=[Container("Row")])
    return joined(model, *(("WeldConstraint", at, at + 1) for at in range(3)))


SAMPLES = {
    "r6": stock_rig("R6"),
    "r15": stock_rig("R15"),
    "car": car(),
    "no_anchor": welded(0),
    "one_anchor": welded(1),
    "two_anchors": welded(2),
}


def main() -> None:
    rootpart.register()
    try:
        for name, model in SAMPLES.items():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            bpy.context.preferences.filepaths.save_version = 0
            build(bpy.context.scene, model, name)
            # Blender would save the home folder of whoever runs this.
            for area in (area for screen in bpy.data.screens for area in screen.areas):
                if area.type == "FILE_BROWSER" and area.spaces[0].params:
                    area.spaces[0].params.directory = b"//"
            path = Path(__file__).resolve().with_name(name)
            bpy.ops.rootpart.export_file(filepath=f"{path}.rbxm")
            bpy.ops.wm.save_as_mainfile(filepath=f"{path}.blend", compress=True, copy=True)
    finally:
        rootpart.unregister()


if __name__ == "__main__":
    main()
