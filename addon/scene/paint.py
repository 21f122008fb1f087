"""A part's colour and transparency, as a Blender material and back."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Material
from mathutils import Color

from .transaction import Transaction

Look = tuple[tuple[int, int, int], float]


def material(changes: Transaction, look: Look) -> Material:
    """A material of this look. One that an earlier import made is used again, if it is unedited."""
    color, transparency = look
    name = "Roblox #{:02X}{:02X}{:02X}".format(*color)
    name += f" {transparency:.0%}" if transparency else ""
    found = bpy.data.materials.get(name)
    if found and not found.library and look_of(found) == rounded(look):
        return found
    made: Any = changes.made(bpy.data.materials.new(name))
    linear: Any = Color([channel / 255 for channel in color]).from_srgb_to_scene_linear()
    made.diffuse_color = (*linear, 1 - rounded(look)[1])
    if shader := _shader(made):
        shader.inputs["Base Color"].default_value = (*linear, 1)
        shader.inputs["Alpha"].default_value = made.diffuse_color[3]
    return made  # type: ignore[no-any-return]


def rounded(look: Look) -> Look:
    """``look`` as it comes back from a material."""
    return (look[0], round(min(1.0, max(0.0, look[1])), 4))


def look_of(found: Any) -> Look:
    """The colour and transparency that a material gives."""
    rgba = found.diffuse_color[:]
    # People edit the shader and leave the viewport colour, so the shader wins.
    if (shader := _shader(found)) and not shader.inputs["Base Color"].is_linked:
        base = (
            *shader.inputs["Base Color"].default_value[:3],
            shader.inputs["Alpha"].default_value,
        )
        is_untouched = all(abs(a - b) < 1e-6 for a, b in zip(base, (0.8, 0.8, 0.8, 1), strict=True))
        rgba = rgba if is_untouched else base
    color: Any = Color(rgba[:3]).from_scene_linear_to_srgb()
    r, g, b = (round(255 * min(1, max(0, channel))) for channel in color)
    return rounded(((r, g, b), 1 - rgba[3]))


def _shader(found: Any) -> Any:
    nodes = found.node_tree.nodes if found.node_tree else ()
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
