"""The parts of an export, as the separate reader sees them."""

import bpy
import corpus
import engine
import numpy as np


def parts(folder):
    """Export the scene into ``folder``. Returns its parts by name."""
    bpy.ops.rootpart.export_file(filepath=str(path := folder / "out.rbxm"))
    return {own.name: own for own in corpus.second_reader().read(path) if engine.is_part(own)}


def kind(part):
    """Its class, or for a Part its shape."""
    shapes = ("Ball", "Block", "Cylinder", "Wedge", "CornerWedge")
    return shapes[part.props.get("shape", 1)] if part.cls == "Part" else part.cls


def has_upload(folder):
    """Whether the last export came with a mesh file. It is removed, ready for the next."""
    found = list(folder.glob("out.*.*"))
    for path in found:
        path.unlink()
    return bool(found)


def assert_fills(part, points):
    """The part's box is the box of these points, which are in Blender's world."""
    frame = np.linalg.inv(engine.matrix(part.props["CFrame"]))
    local = (points[:, [0, 2, 1]] * (-1, 1, 1)) @ frame[:3, :3].T + frame[:3, 3]
    half = np.array(engine.size_of(part)) / 2
    assert np.allclose([local.min(axis=0), local.max(axis=0)], [-half, half], atol=2e-3)
