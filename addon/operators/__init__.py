"""Operators are thin: poll, call into `scene`, report."""

import bpy

from . import (
    add_joints,
    animation,
    characters,
    edit_joints,
    export_file,
    fix,
    import_file,
    parts,
    pivots,
    select,
    sync,
)

_MODULES = (
    animation,
    sync,
    export_file,
    import_file,
    add_joints,
    edit_joints,
    pivots,
    parts,
    select,
    characters,
    fix,
)

register, unregister = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)
