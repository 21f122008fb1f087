"""The Blender add-on: the only code that imports ``bpy`` or ``mathutils``."""

from . import auto_sync, command, fields, handlers, operators, properties, ui

_MODULES = (properties, handlers, auto_sync, operators, fields, ui, command)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
