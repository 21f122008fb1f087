"""Opening .blend, FBX and glTF files for the command line. It replaces the open file."""

from __future__ import annotations

import os

import bpy
from bpy.types import Scene

from ..core.checks import SceneFacts
from ..core.errors import ReadError, RootPartError
from ..core.files import suffix_of
from ..core.model.instances import Model
from . import properties
from .data import importers, mesh_cache
from .data.stored import check_versions
from .read import part_details
from .read.reading import read
from .sync import problems
from .upkeep import follow_edits


def read_model(file: str) -> Model:
    return part_details.detailed(read(open_file(file)))


def read_for_checks(file: str, *, detailed: bool) -> tuple[Model, SceneFacts]:
    reading = read(open_file(file))
    facts = problems.scene_facts(reading, with_hierarchy=suffix_of(file) == ".blend")
    return (part_details.detailed(reading) if detailed else reading.model), facts


def convert(file: str, target: str, *, animations: bool) -> list[str]:
    from .animation import export_clips
    from .exporting import export_model

    scene = open_file(file)
    try:
        if animations:
            return export_clips.export_all(scene, target)
        errors, notes = export_model.export(scene, target)
        return [f"error[{error.rule}] {error.path}: {error.message}" for error in errors] + notes
    except RootPartError as error:
        raise ReadError(file, str(error)) from error


def open_file(file: str) -> Scene:
    """Open a file with its scripts and Python drivers off."""
    if not hasattr(bpy.types.Object, "rootpart"):
        properties.register()
    mesh_cache.forget()
    path = os.path.abspath(file)
    try:
        if suffix_of(path) == ".blend":
            bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            importers.import_scene(path)
    except RuntimeError as error:
        raise ReadError(file, importers.cause_of(error, path)) from error
    scene, layer = bpy.context.scene, bpy.context.view_layer
    assert scene is not None and layer is not None
    layer.update()
    try:
        check_versions([scene, *scene.objects, *bpy.data.collections])
    except RootPartError as error:
        raise ReadError(file, str(error)) from error
    follow_edits.catch_up(scene)
    layer.update()
    return scene
