"""FBX, glTF and OBJ through Blender's own importers, with one file unit as one stud."""

from __future__ import annotations

import re
from typing import Any

import bpy
from bpy.types import Object

from ...core.errors import ReadError
from ...core.files import ensure_readable, suffix_of
from .transaction import Transaction

SUFFIXES = (".fbx", ".glb", ".gltf", ".obj")

_KINDS = (
    "objects",
    "meshes",
    "armatures",
    "actions",
    "cameras",
    "lights",
    "collections",
    "materials",
    "images",
)


def import_scene(path: str) -> list[Object]:
    """The objects that the file adds. Raises Blender's `RuntimeError` if it cannot be read."""
    ensure_readable(path)
    before = set(bpy.data.objects)
    operators: Any = bpy.ops
    match suffix_of(path):
        case ".fbx":
            # Blender takes an FBX unit to be a centimetre times the file's own factor.
            operators.import_scene.fbx(filepath=path, global_scale=100 / _fbx_unit(path))
        case ".glb" | ".gltf":
            operators.import_scene.gltf(filepath=path)
        case ".obj":
            operators.wm.obj_import(filepath=path, use_split_groups=True)
        case _:
            raise ReadError(path, f"it is not one of {', '.join(SUFFIXES)}")
    return [obj for obj in bpy.data.objects if obj not in before]


def borrow(changes: Transaction, path: str) -> tuple[list[Any], float]:
    """A file's objects and frame rate. All it brings but materials goes when ``changes`` ends."""
    before = {kind: set(getattr(bpy.data, kind)) for kind in _KINDS}
    layer: Any = bpy.context.view_layer
    selected, active = list(layer.objects.selected), layer.objects.active
    scene: Any = bpy.context.scene
    timing = (scene.render.fps, scene.render.fps_base)
    try:
        objects = import_scene(path)
        rate = scene.render.fps / scene.render.fps_base
    except RuntimeError as error:
        raise ReadError(path, cause_of(error, path)) from error
    finally:
        for kind in _KINDS:
            for block in set(getattr(bpy.data, kind)) - before[kind]:
                changes.made(block)
                if kind not in ("materials", "images"):
                    changes.remove(block)
        for obj in selected:
            obj.select_set(True)
        layer.objects.active = active
        scene.render.fps, scene.render.fps_base = timing
    layer.update()
    return objects, rate


def cause_of(error: RuntimeError, path: str) -> str:
    """Blender's complaint, on one line and without the path."""
    rows = [
        row for row in str(error).splitlines() if row.strip() and not row.startswith("Location")
    ]
    said = re.sub(rf"""^Error: |["']?{re.escape(path)}["']?""", "", rows[-1] if rows else "")
    return f"Blender cannot read it: {' '.join(said.split())}"


def _fbx_unit(path: str) -> float:
    with open(path, "rb") as file:
        start = file.read(1 << 20)
    # The setting's name, its type and two more strings, then its value as a double.
    match = re.search(rb"\x0f\0\0\0UnitScaleFactorS.{0,40}?S\0\0\0\0D(.{8})", start, re.DOTALL)
    unit: float = memoryview(match[1]).cast("d")[0] if match else 1.0
    return unit if unit > 0 else 1.0
