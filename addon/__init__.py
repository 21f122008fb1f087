"""The Blender add-on: the only code that imports ``bpy`` or ``mathutils``."""

from . import command, live, operators, properties, ui

_MODULES = (properties, live, operators, ui, command)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
