"""Materials and images in the forms that Blender's exporters and Studio's importer take."""

from __future__ import annotations

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.mesh_files import pictures
from ..data.transaction import Transaction
from ..meshes import shaders


def exportable(changes: Transaction, material: Any) -> Any:
    """The exporters want the colour's image plugged straight into a Principled BSDF.

    The mesh's UVs already hold what any nodes did to an image's coordinates.
    """
    textures = shaders.textures(material)
    if not textures:
        return material
    shader = _principled(material)
    feeding = sorted(shaders.opaque(material) or (), key=lambda shader: -shader.share)
    image = next(filter(None, (shader.image("Base Color", "Color") for shader in feeding)), None)
    links = shader.inputs["Base Color"].links if shader else ()
    is_plugged = image is None or (links and links[0].from_node.type == "TEX_IMAGE")
    if is_plugged and not any(node.inputs["Vector"].is_linked for node, _ in textures):
        return material
    copy = changes.made(material.copy())
    tree, shader = copy.node_tree, _principled(copy)
    for link in list(tree.links):
        if link.to_node.type == "TEX_IMAGE":
            tree.links.remove(link)
    if is_plugged:
        return copy
    if shader is None:
        tree.nodes.clear()
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        tree.links.new(shader.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs[0])
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return copy


def images_of(material: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node.image for node in nodes if node.type == "TEX_IMAGE" and node.image]


def is_missing(image: Any) -> bool:
    return not image.size[0]


def content(image: Any) -> bytes:
    """An image as Blender shows it now, saved or not, as a PNG or a JPEG without notes."""
    saved = b""
    if image.packed_file and not image.is_dirty:
        saved = image.packed_file.data
    elif image.source == "FILE" and not image.is_dirty:
        with suppress(OSError):
            saved = Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()
    if not saved.startswith((pictures.PNG, pictures.JPEG)):
        saved = b"" if is_missing(image) else _encoded(image)
    return pictures.without_notes(saved)


def _principled(material: Any) -> Any:
    """The Principled BSDF that is plugged straight into the output."""
    output = material.node_tree.get_output_node("EEVEE")
    nodes = [link.from_node for link in output.inputs["Surface"].links] if output else []
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)


def _encoded(image: Any) -> bytes:
    """Saving an image changes it, so a copy of its pixels is saved."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    copy: Any = bpy.data.images.new(
        image.name, *image.size, alpha=bool(pixels[3::4].min() < 1), float_buffer=image.is_float,
        is_data=image.colorspace_settings.is_data,
    )  # fmt: skip
    try:
        copy.pixels.foreach_set(pixels)
        copy.file_format = "PNG"
        with tempfile.TemporaryDirectory() as folder:
            copy.save(filepath=str(path := Path(folder, "texture.png")))
            return path.read_bytes()
    finally:
        bpy.data.images.remove(copy)
