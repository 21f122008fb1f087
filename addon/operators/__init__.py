"""Operators are thin: poll, call into `scene`, report."""

import bpy

from . import (
    animation,
    characters,
    export_file,
    hierarchy,
    import_file,
    join,
    joints,
    parts,
    pivots,
    problems,
    select,
)

_MODULES = (
    animation,
    hierarchy,
    export_file,
    import_file,
    join,
    joints,
    pivots,
    parts,
    select,
    characters,
    problems,
)

register, unregister = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)
