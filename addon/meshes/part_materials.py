"""A part's colour and transparency, as a Blender material and back."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Material
from mathutils import Color

from ..data.transaction import Transaction
from . import shaders

Look = tuple[tuple[int, int, int], float]

_NEW_SHADER = (0.8, 0.8, 0.8, 1.0)


def material(changes: Transaction, look: Look) -> Material:
    """A material of this look. One that an earlier import made is used again, if it is unedited."""
    color, transparency = look
    name = "Roblox #{:02X}{:02X}{:02X}".format(*color)
    name += f" {transparency:.0%}" if transparency else ""
    existing = bpy.data.materials.get(name)
    if existing and not existing.library and look_of(existing) == rounded(look):
        if not shaders.has_image(existing):
            return existing
    made = changes.made(bpy.data.materials.new(name))
    give(made, look)
    return made


def give(material: Any, look: Look) -> None:
    """Make a material show this look, in the viewport and in a render. Its textures stay."""
    linear: Any = Color([channel / 255 for channel in look[0]]).from_srgb_to_scene_linear()
    alpha = 1 - rounded(look)[1]
    material.diffuse_color = (*linear, alpha)
    if alpha < 1:
        material.surface_render_method = "BLENDED"
        if not shaders.has_nodes(material):
            material.use_nodes = True  # Blender 4 renders a material without nodes opaque.
    for shader in shaders.opaque(material) or ():
        if shader.node.type == "BSDF_PRINCIPLED":
            shader.node.inputs["Base Color"].default_value = (*linear, 1)
            shader.node.inputs["Alpha"].default_value = alpha


def rounded(look: Look) -> Look:
    """``look`` as it comes back from a material."""
    return (look[0], round(min(1.0, max(0.0, look[1])), 4))


def stored(numbers: Any) -> Look:
    """The look that an object's stored data holds."""
    r, g, b = map(round, numbers[:3])
    return rounded(((r, g, b), numbers[3]))


def look_of(material: Any) -> Look:
    """The colour and transparency that a material gives."""
    rgba = viewport = material.diffuse_color[:]
    # People edit the shader and leave the viewport colour, so the shader wins once it is edited.
    if (feeding := shaders.opaque(material)) is not None:
        shown = [(shader.share, _rgba(shader, viewport)) for shader in feeding if shader.share]
        total = sum(share for share, _ in shown)
        mixed = [sum(share * rgba[channel] for share, rgba in shown) for channel in range(4)]
        shaded = [*(channel / total for channel in mixed[:3]), mixed[3]] if total else None
        if shaded is None:
            rgba = (*viewport[:3], 0.0)
        elif any(abs(a - b) > 1e-6 for a, b in zip(shaded, _NEW_SHADER, strict=True)):
            rgba = shaded
    color: Any = Color(rgba[:3]).from_scene_linear_to_srgb()
    r, g, b = (round(255 * min(1, max(0, channel))) for channel in color)
    return rounded(((r, g, b), 1 - rgba[3]))


def _rgba(shader: shaders.Shader, viewport: tuple[float, ...]) -> tuple[float, ...]:
    """The viewport colour stands in for whatever varies over the surface."""
    color = shader.value("Base Color", "Color")
    if isinstance(color, float):
        color = (color, color, color, 1.0)
    elif not isinstance(color, tuple) or len(color) < 4:
        color = viewport
    alpha = shader.value("Alpha") if "Alpha" in shader.node.inputs else 1.0
    # Blender 5 gives nodes to a material that had none, and copies its alpha only into the colour.
    if not isinstance(alpha, float) or (alpha == 1 and color[3] == viewport[3]):
        alpha = viewport[3]
    return (*color[:3], alpha)
