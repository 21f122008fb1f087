"""RootPart: Roblox's assemblies, roots and joint trees, computed and mirrored in Blender.

Importing this package has no side effects and does not import ``bpy``.
"""


def register() -> None:
    """Blender's entry point for enabling the add-on."""
    from . import addon

    addon.register()


def unregister() -> None:
    """Blender's entry point for disabling the add-on."""
    from . import addon

    addon.unregister()
