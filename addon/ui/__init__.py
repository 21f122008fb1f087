"""Panels, lists, menus and the overlay. They draw what `live` has cached, and compute nothing."""

import bpy

from . import lists, menus, settings
from .overlay import draw
from .panels import animation, joints, part, physics, scene

_PANELS = (part, joints, physics, animation, scene)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in (lists, *_PANELS) for cls in module.CLASSES]
)
_MODULES = (settings, menus, draw)


def register() -> None:
    _register_classes()
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
    _unregister_classes()
