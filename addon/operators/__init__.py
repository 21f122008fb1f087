"""Operators are thin: each polls, calls into the packages below, and reports."""

import bpy

from . import (
    add_joints,
    armature,
    characters,
    convert_motion,
    edit_joints,
    export_animation,
    export_file,
    fix,
    import_animation,
    import_file,
    parts,
    pivots,
    select,
    sync,
    use_meshes,
)

_MODULES = (
    armature,
    import_animation,
    export_animation,
    convert_motion,
    use_meshes,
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
