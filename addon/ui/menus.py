"""Entries in Blender's own menus."""

from typing import Any

import bpy


def _import(menu: Any, _: Any) -> None:
    menu.layout.operator("rootpart.import_file", text="Roblox (.rbxm, .rbxl)")
    menu.layout.operator("rootpart.import_animation", text="Roblox Animation (.rbxm)")


def _export(menu: Any, _: Any) -> None:
    menu.layout.operator("rootpart.export_file", text="Roblox (.rbxm, .rbxl)")
    menu.layout.operator("rootpart.export_animation", text="Roblox Animation (.rbxm)")


def _add(menu: Any, _: Any) -> None:
    menu.layout.operator_menu_enum("rootpart.add_rig", "kind", icon="OUTLINER_OB_ARMATURE")


_ENTRIES = {
    "TOPBAR_MT_file_import": _import,
    "TOPBAR_MT_file_export": _export,
    "VIEW3D_MT_add": _add,
}


def register() -> None:
    for name, draw in _ENTRIES.items():
        getattr(bpy.types, name).append(draw)


def unregister() -> None:
    for name, draw in _ENTRIES.items():
        getattr(bpy.types, name).remove(draw)
