"""Binary glTF as Blender's exporter writes it: finishing such a file, and reading it back."""

from __future__ import annotations

import json
import struct
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ..dom.types import Values
from . import pictures
from .saved_meshes import SavedMesh

#: The magic word, the version and the file's size; then the JSON chunk's size and tag.
_HEAD = struct.Struct("<4sIII4s")
_CHUNK = struct.Struct("<I4s")
_NUMBERS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
#: Studio's importer rotates a glTF file by 180 degrees about Y.
_TO_ROBLOX = np.array([-1, 1, -1])

_SIDE_FILE = {"RootPart": "side file"}


def finished(data: bytes, names: Mapping[str, str], *, is_side_file: bool) -> bytes:
    """With nodes and meshes renamed by ``names``, and no folder named in it or in its pictures."""
    tree, binary = _opened(data)
    for named in (*tree.get("nodes", ()), *tree.get("meshes", ()), *tree.get("skins", ())):
        named["name"] = names.get(named["name"], named["name"])
    for scene in tree.get("scenes", ()):
        scene["name"] = "Scene"
    for named in (*tree.get("images", ()), *tree.get("materials", ())):
        named["name"] = PureWindowsPath(named.get("name", "")).name
    if is_side_file:
        tree["asset"]["extras"] = _SIDE_FILE

    images, packed = {image.get("bufferView") for image in tree.get("images", ())}, bytearray()
    for index, view in enumerate(tree.get("bufferViews", ())):
        start = view.get("byteOffset", 0)
        content = binary[start : start + view["byteLength"]]
        content = pictures.without_notes(content) if index in images else content
        view["byteOffset"], view["byteLength"] = len(packed), len(content)
        packed += content + bytes(-len(content) % 4)
    if packed:
        tree["buffers"] = [{"byteLength": len(packed)}]
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    body = text + (_CHUNK.pack(len(packed), b"BIN\0") + packed if packed else b"")
    return _HEAD.pack(b"glTF", 2, _HEAD.size + len(body), len(text), b"JSON") + body


def is_side_file(path: Path) -> bool:
    """Whether RootPart wrote it to go with another file."""
    try:
        return bool(_opened(path.read_bytes())[0]["asset"]["extras"] == _SIDE_FILE)
    except (ValueError, LookupError, TypeError, struct.error):
        return False


def meshes(data: bytes) -> list[SavedMesh]:
    tree, binary = _opened(data)
    nodes, meshes = tree.get("nodes", []), []
    worlds = _worlds(nodes)

    def read(index: int) -> Values:
        accessor = tree["accessors"][index]
        start = tree["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        width, number = _WIDTHS[accessor["type"]], _NUMBERS[accessor["componentType"]]
        start += accessor.get("byteOffset", 0)
        return np.frombuffer(binary, number, accessor["count"] * width, start).reshape(-1, width)

    for node, world in zip(nodes, worlds, strict=True):
        if "mesh" not in node:
            continue
        mesh = tree["meshes"][node["mesh"]]
        primitives = mesh["primitives"]
        attributes = primitives[0]["attributes"]
        points = np.insert(read(attributes["POSITION"]).astype(float), 3, 1, axis=1)
        weights, bones = {}, {}
        if "skin" in node:
            skin = tree["skins"][node["skin"]]
            unbound = read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
            slots, shares = read(attributes["JOINTS_0"]), read(attributes["WEIGHTS_0"])
            motions = (worlds[skin["joints"]] @ unbound)[slots]
            points = np.einsum("nk,nkij,nj->ni", shares, motions, points)
            for slot in np.unique(slots[shares > 0]).tolist():
                joint = skin["joints"][slot]
                weights[nodes[joint]["name"]] = (shares * (slots == slot)).sum(axis=1)
                bones[nodes[joint]["name"]] = worlds[joint, :3, 3] * _TO_ROBLOX
        else:
            points = points @ world.T
        triangles = read(primitives[0]["indices"]).reshape(-1, 3)
        shape = (points[:, :3] * _TO_ROBLOX, triangles, len(primitives))
        meshes.append(SavedMesh(node["name"], mesh["name"], *shape, weights, bones))
    return meshes


def _opened(data: bytes) -> tuple[Any, bytes]:
    end = _HEAD.size + _HEAD.unpack_from(data)[3]
    return json.loads(data[_HEAD.size : end]), data[end + _CHUNK.size :]


def _worlds(nodes: list[Any]) -> Values:
    worlds = np.tile(np.eye(4), (len(nodes), 1, 1))
    for node, matrix in zip(nodes, worlds, strict=True):
        x, y, z, w = node.get("rotation", (0, 0, 0, 1))
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
        matrix[:3, 3] = node.get("translation", 0)
    children = {child for node in nodes for child in node.get("children", ())}
    pending = [index for index in range(len(nodes)) if index not in children]
    for index in pending:
        for child in nodes[index].get("children", ()):
            worlds[child] = worlds[index] @ worlds[child]
            pending.append(child)
    return worlds
