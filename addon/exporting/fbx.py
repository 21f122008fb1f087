"""FBX as Blender's exporter writes it: finishing such a file, and reading it back."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from ...core.mesh_files import pictures
from ...core.mesh_files.saved_meshes import SavedMesh
from ...core.studio import importer
from ..data.matrix_math import Array

_ADDERS = dict(
    zip(
        b"BCZYILFDRSilfdbc",
        "bool char int8 int16 int32 int64 float32 float64 bytes string "
        "int32_array int64_array float32_array float64_array bool_array byte_array".split(),
        strict=True,
    )
)
#: Between an object's name and its class.
_MARK = b"\0\1"
_SIDE_FILE = b"RootPart side file"


def finish(
    path: Path, names: Mapping[str, str], texture: Callable[[str], bytes], *, is_side_file: bool
) -> None:
    """Rename objects by ``names``, embed each image's ``texture``, and take out every path."""
    root, version = _library("parse_fbx").parse(str(path))
    header, objects = _child(root, b"FBXHeaderExtension"), _child(root, b"Objects").elems
    _set(_child(header, b"SceneInfo"), b"Original|ApplicationNativeFile", b"")
    if is_side_file:
        _child(header, b"Creator").props[0] = _SIDE_FILE
    textures = {_name(video): texture(_name(video)) for video in objects if video.id == b"Video"}
    # An importer unpacks pictures by these names, so no two may be alike.
    files = {
        name: f"{number} {PureWindowsPath(name).stem}"
        + (".jpg" if data.startswith(pictures.JPEG) else ".png")
        for number, (name, data) in enumerate(textures.items(), 1)
    }
    for element in objects:
        name, _, kind = element.props[1].partition(_MARK)
        if element.id in (b"Texture", b"Video"):
            media = name if element.id == b"Video" else _child(element, b"Media").props[0]
            image = media.partition(_MARK)[0].decode()
            _embed(element, files[image].encode(), textures[image])
        if element.id in (b"Model", b"Geometry", b"NodeAttribute", b"Deformer", b"Pose"):
            element.props[1] = names.get(name.decode(), name.decode()).encode() + _MARK + kind
        elif element.id in (b"Video", b"Material"):
            element.props[1] = PureWindowsPath(name.decode()).name.encode() + _MARK + kind
        for table in _children(element, b"Properties70"):
            # Custom properties hold whatever other add-ons keep, paths among it.
            table.elems[:] = [
                row
                for row in table.elems
                if b"U" not in row.props[3] or importer.is_face_property(row.props[0].decode())
            ]
    _library("encode_bin").write(str(path), _encoded(root), version)


def is_side_file(path: Path) -> bool:
    """Whether RootPart wrote it to go with another file."""
    with path.open("rb") as file:
        return _SIDE_FILE in file.read(4096)


def meshes(path: Path) -> list[SavedMesh]:
    """Blender writes Z forward and Y up for us, which are Roblox's own axes."""
    root, _ = _library("parse_fbx").parse(str(path))
    objects = {element.props[0]: element for element in _child(root, b"Objects").elems}
    below: dict[int, list[Any]] = {}
    for kind, child, parent, *_ in (link.props for link in _child(root, b"Connections").elems):
        if kind == b"OO":
            below.setdefault(parent, []).append(objects[child])

    def under(parent: Any, kind: bytes) -> list[Any]:
        return [child for child in below.get(parent.props[0], ()) if child.id == kind]

    models = [
        (element, _placement(element)) for element in below.get(0, ()) if element.id == b"Model"
    ]
    for model, world in models:
        models.extend((child, world @ _placement(child)) for child in under(model, b"Model"))
    worlds, meshes = {model.props[0]: world for model, world in models}, []
    for model, world in models:
        for geometry in under(model, b"Geometry"):
            points = _array(geometry, b"Vertices").reshape(-1, 3) @ world[:3, :3].T + world[:3, 3]
            weights, bones = {}, {}
            skins = under(geometry, b"Deformer")
            for cluster in (deformer for skin in skins for deformer in under(skin, b"Deformer")):
                if _children(cluster, b"Indexes"):
                    (bone,) = under(cluster, b"Model")
                    weights[_name(bone)] = shares = np.zeros(len(points))
                    shares[_array(cluster, b"Indexes")] = _array(cluster, b"Weights")
                    bones[_name(bone)] = worlds[bone.props[0]][:3, 3]
            triangles = _fans(_array(geometry, b"PolygonVertexIndex"))
            shape = (points, triangles, len(under(model, b"Material")))
            meshes.append(SavedMesh(_name(model), _name(geometry), *shape, weights, bones))
    return meshes


def _library(name: str) -> Any:
    return importlib.import_module(f"io_scene_fbx.{name}")


def _children(element: Any, kind: bytes) -> list[Any]:
    return [child for child in element.elems if child.id == kind]


def _child(element: Any, kind: bytes) -> Any:
    return _children(element, kind)[0]


def _array(element: Any, kind: bytes) -> Array:
    return np.array(_child(element, kind).props[0])


def _name(element: Any) -> str:
    return str(element.props[1].partition(_MARK)[0].decode())


def _set(element: Any, name: bytes, value: bytes) -> None:
    for row in _child(element, b"Properties70").elems:
        if row.props[0] == name:
            row.props[4] = value


def _embed(element: Any, file: bytes, content: bytes) -> None:
    _set(element, b"Path", file)
    for child in element.elems:
        if child.id.lower() in (b"filename", b"relativefilename"):
            child.props[0] = file
        elif child.id == b"Media":
            name, _, kind = child.props[0].partition(_MARK)
            child.props[0] = PureWindowsPath(name.decode()).name.encode() + _MARK + kind
    if element.id == b"Video":
        element.elems.append(type(element)(b"Content", [content], bytearray(b"R"), []))


def _encoded(root: Any) -> Any:
    new = _library("encode_bin").FBXElem
    pending = [(root, top := new(b""))]
    for parsed, made in pending:
        for code, value in zip(parsed.props_type, parsed.props, strict=True):
            getattr(made, f"add_{_ADDERS[code]}")(value)
        made.elems = [new(child.id) for child in parsed.elems]
        pending += zip(parsed.elems, made.elems, strict=True)
    return top


def _placement(model: Any) -> Array:
    rows = {row.props[0]: row.props[4:] for row in _child(model, b"Properties70").elems}
    rotation = Euler(np.radians(rows.get(b"Lcl Rotation", (0, 0, 0))).tolist())
    place, scale = rows.get(b"Lcl Translation"), rows.get(b"Lcl Scaling")
    return np.array(Matrix.LocRotScale(place, rotation, scale))


def _fans(corners: Array) -> Array:
    """Polygons as triangles. The last corner of each is saved with its bits flipped."""
    is_last = corners < 0
    vertices, is_first = np.where(is_last, ~corners, corners), np.roll(is_last, 1)
    first = np.maximum.accumulate(np.where(is_first, np.arange(len(corners)), 0))
    inner = np.flatnonzero(~is_first & ~is_last)
    triangles: Array = vertices[np.column_stack([first[inner], inner, inner + 1])]
    return triangles
