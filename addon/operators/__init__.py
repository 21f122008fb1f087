"""Operators are thin: poll, call into `scene`, report."""

import bpy

from . import hierarchy, import_file

_MODULES = (hierarchy, import_file)

register, unregister = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)
