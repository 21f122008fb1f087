"""A .glb in Roblox's axes. This is an oracle, so it imports nothing of RootPart's."""

import json
import struct
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Quaternion

TYPES = {5121: np.uint8, 5123: np.uint16, 5125: np.uint32, 5126: np.float32}


class Mesh(NamedTuple):
    name: str
    data_name: str
    points: np.ndarray
    triangles: np.ndarray
    primitives: list
    material: dict
    #: The bytes of its colour's image.
    texture: bytes | None


class Bone(NamedTuple):
    name: str
    parent: int
    position: np.ndarray


class File:
    def __init__(self, path):
        data = path.read_bytes()
        size = struct.unpack_from("<I", data, 12)[0]
        self.tree, self._binary = json.loads(data[20 : 20 + size]), data[28 + size :]
        self._nodes = nodes = self.tree.get("nodes", [])
        self._above = {c: at for at, node in enumerate(nodes) for c in node.get("children", ())}
        self.meshes = [self._mesh(at) for at, node in enumerate(nodes) if "mesh" in node]
        self.bones = {
            at: Bone(nodes[at]["name"], self._above[at], self._world(at)[:3, 3] * (-1, 1, -1))
            for skin in self.tree.get("skins", ())
            for at in skin["joints"]
        }

    def column(self, index):
        accessor = self.tree["accessors"][index]
        numbers = np.frombuffer(self._view(accessor), TYPES[accessor["componentType"]])
        return numbers.reshape(accessor["count"], -1)

    def _view(self, user):
        view = self.tree["bufferViews"][user["bufferView"]]
        return self._binary[view["byteOffset"] :][: view["byteLength"]]

    def _world(self, at):
        node = self._nodes[at]
        x, y, z, w = node.get("rotation", (0, 0, 0, 1))
        own = Matrix.LocRotScale(
            node.get("translation"), Quaternion((w, x, y, z)), node.get("scale")
        )
        return self._world(self._above[at]) @ own if at in self._above else np.array(own)

    def _mesh(self, at):
        mesh, world = self.tree["meshes"][self._nodes[at]["mesh"]], self._world(at)
        first = mesh["primitives"][0]
        points = self.column(first["attributes"]["POSITION"]) @ world[:3, :3].T + world[:3, 3]
        material = self.tree["materials"][first["material"]] if "material" in first else {}
        texture = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
        if texture:
            texture = self._view(
                self.tree["images"][self.tree["textures"][texture["index"]]["source"]]
            )
        triangles = self.column(first["indices"]).reshape(-1, 3)
        names = (self._nodes[at]["name"], mesh["name"])
        return Mesh(*names, points * (-1, 1, -1), triangles, mesh["primitives"], material, texture)
