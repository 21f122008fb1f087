"""Scenes to hand from one version of Blender to another.

As a program, it exports each .blend in its first folder, and saves its own in the second.
"""

import sys
from pathlib import Path

import bpy
import corpus
import edited_rigs
import scenes
from blender_edits import EDITS
from edited_rigs import PROPS, RIGS

import rootpart

#: A rig, its state, and the edits that are made to it, each with its target.
SCENES = {
    "r6": (RIGS["r6"], "keyed", [("material", "part"), ("turn", "all")]),
    "r15": (RIGS["r15"], "boned", [("bevel_modifier", "part")]),
    "gun": (RIGS["gun"], "plain", [("double", "all")]),
    "joined": (RIGS["joined"], "boned", [("origin_to_cursor", "root"), ("add_text", "part")]),
    "parented": (RIGS["parented"], "keyed", [("material", "root")]),
    "skinned": (RIGS["skinned"], "keyed", []),
    "bus": (PROPS["bus"], "plain", []),
    "catapult": (PROPS["catapult"], "plain", []),
}


def save_all(folder):
    for name, (rig, state, edits) in SCENES.items():
        edited_rigs.build(rig, state)
        for edit, target in edits:
            edited_rigs.aim(rig, target)
            EDITS[edit].do()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"))
        _export(name, folder / "saver")


def open_all(folder):
    for name in SCENES:
        bpy.ops.wm.open_mainfile(filepath=str(folder / f"{name}.blend"))
        _export(name, folder / "opener")


def _export(name, folder):
    (folder := folder / name).mkdir(parents=True)
    bpy.ops.rootpart.export_file(filepath=str(folder / "rig.rbxm"))
    rig, state, _ = SCENES[name]
    if state != "plain":
        scenes.select(scenes.named(rig.part))
        bpy.ops.rootpart.export_animation(filepath=str(folder / "clip.rbxm"))


def contents(path):
    """Every property of a file, by the place and path of its instance."""
    reader = corpus.second_reader()
    document = reader.read(path)
    places = {own: place for place, own in enumerate(document)}
    return {
        (place, own.path(), name): places[value] if isinstance(value, reader.Instance) else value
        for own, place in places.items()
        for name, value in (own.props | {"ClassName": own.cls}).items()
    }


if __name__ == "__main__":
    rootpart.register()
    try:
        open_all(Path(sys.argv[1]))
        save_all(Path(sys.argv[2]))
    finally:
        rootpart.unregister()
