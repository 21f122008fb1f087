"""What Blender shows and what an export holds, as surfaces in Roblox's world.

This is an oracle, so it imports nothing of RootPart's.
"""

import itertools
import json
import re
import struct
from typing import NamedTuple

import bpy
import engine
import numpy as np
from mathutils import Color, Matrix, Quaternion
from mathutils.bvhtree import BVHTree

FROM_BLENDER = np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
FROM_GLTF = np.diag([-1.0, 1, -1, 1])
TOLERANCE = 2e-3
#: The share of its diameter by which a mesh of few sides may miss a true ball or cylinder.
ROUNDING = 0.02


class Shape(NamedTuple):
    #: The names that it may go by in a file.
    names: tuple
    points: np.ndarray
    triangles: np.ndarray
    #: Red, green, blue and opacity from 0 to 255, where one plain colour covers it.
    color: tuple | None = None
    slack: float = 0.0

    def moved(self, matrix):
        return self._replace(points=carried(matrix, self.points))


def carried(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def stem(name):
    return re.sub(r"(_Geo)?(\.\d{3,})?$", "", name)


def shown():
    """Every surface that Blender draws now, by a key that lasts from frame to frame."""
    found = {}
    for entry in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = entry.object
        if obj.type != "MESH" or not entry.show_self:
            continue
        mesh = obj.to_mesh()
        points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
        obj.to_mesh_clear()
        names = (obj.name, entry.parent.name) if entry.is_instance else (obj.name,)
        if len(triangles):
            shape = Shape(tuple(map(stem, names)), points, triangles, _color(obj))
            key = (*names, *entry.persistent_id) if entry.is_instance else obj.name
            found[key] = shape.moved(FROM_BLENDER @ np.array(entry.matrix_world))
    return found


def _color(obj):
    materials = {slot.material for slot in obj.material_slots}
    if len(materials) != 1 or None in materials:
        return None
    *linear, alpha = materials.pop().diffuse_color
    return tuple(255 * value for value in (*Color(linear).from_scene_linear_to_srgb(), alpha))


def mesh_id(part):
    """The asset that gives a part its shape, or nothing."""
    return next(filter(None, map(part.props.get, ("MeshId", "MeshID", "MeshContent"))), b"")


def is_new(part):
    return part.cls == "MeshPart" and not mesh_id(part)


def shape_name(part):
    if part.cls == "MeshPart":
        return mesh_id(part).decode() or "a new mesh"
    by_class = {"WedgePart": 3, "CornerWedgePart": 4}.get(part.cls, 1)
    number = part.props.get("shape", part.props.get("Shape", by_class))
    return ("Ball", "Block", "Cylinder", "Wedge", "CornerWedge")[number]


def stand_ins(path):
    """What Blender draws for each asset of a file that it has just imported, in the unit box.

    A file holds no visual meshes, so this is all that can be known of an asset's shape.
    """
    found, shapes = [], shown().values()
    for part, frame in engine.posed(path).items():
        if mesh_id(part):
            to_unit = np.linalg.inv(frame @ np.diag([*engine.size_of(part), 1]))
            alike = [shape.moved(to_unit) for shape in shapes if part.name in shape.names]
            found.append((mesh_id(part), min(alike, key=lambda own: abs(own.points).max())))
    return found


class Written:
    """An exported file with its mesh file, as the engine would show it."""

    def __init__(self, path, assets):
        self.engine = engine.Engine(path)
        self._assets = assets
        beside = path.with_suffix(".meshes.glb")
        self._meshes = Glb(beside).meshes() if beside.exists() else []
        #: A mesh that goes out in pieces leaves an invisible part for them to be welded to.
        self._carriers = {
            whole
            for _, whole, piece, *_ in engine.joints(self.engine.document)
            if whole and piece and piece.name == f"{whole.name}_1"
            if whole.props.get("Transparency") == 1
        }

    def shapes(self, clip=None, time=0.0):
        """For each part, the shapes that it may have: several where meshes share its name."""
        found = []
        for part, frame in self.engine.parts(clip, time).items():
            if part in self._carriers:
                continue
            size = np.array(engine.size_of(part))
            color = part.props.get("Color3uint8")
            if color and not is_new(part):
                color = (*color, 255 * (1 - part.props.get("Transparency", 0)))
            else:
                color = None
            own = self._local(part, size, clip, time)
            found.append([s.moved(frame)._replace(names=(part.name,), color=color) for s in own])
        return found

    def _local(self, part, size, clip, time):
        sized = np.diag([*size, 1])
        if is_new(part):
            whole = re.sub(r"_\d+$", "", part.name)
            meshes = [mesh for mesh in self._meshes if mesh.name.startswith(whole)]
            assert meshes, f"{part.name} has no MeshId, and no mesh to upload"
            return [mesh.in_part(size, clip, time) for mesh in meshes]
        if asset := mesh_id(part):
            known = [shape for own, shape in self._assets if own == asset]
            return [shape.moved(sized) for shape in known]
        name = shape_name(part)
        if name in ("Ball", "Cylinder"):
            first = int(name == "Cylinder")
            size = np.append(size[:first], [size[first:].min()] * (3 - first))
            return [_round(name).moved(np.diag([*size, 1]))._replace(slack=ROUNDING * size[2])]
        return [_flat(name).moved(sized)]


def _flat(name):
    """The faces of a convex solid are the triangles that have all corners on one side."""
    points = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
    x, y, z = points.T
    points = points[{"Wedge": (y < 0) | (z > 0), "CornerWedge": (y < 0) | (x > z)}.get(name, x < 1)]
    triples = np.array(list(itertools.combinations(range(len(points)), 3)))
    a, b, c = points[triples].transpose(1, 0, 2)
    heights = np.einsum("tk,tpk->tp", np.cross(b - a, c - a), points - a[:, None])
    return Shape((), points, triples[(heights >= 0).all(axis=1) | (heights <= 0).all(axis=1)])


def _round(name, sides=32):
    tilts, turns = np.linspace(0, np.pi, 17), np.linspace(0, 2 * np.pi, sides + 1)
    outline = [(-1, 0), (-1, 1), (1, 1), (1, 0)]
    if name == "Ball":
        outline = list(zip(np.cos(tilts), np.sin(tilts), strict=True))
    points = [(x, r * np.cos(turn), r * np.sin(turn)) for x, r in outline for turn in turns]
    starts = np.arange(len(points)).reshape(len(outline), -1)[:-1, :-1].reshape(-1, 1, 1)
    halves = [(0, 1, sides + 1), (1, sides + 2, sides + 1)]
    return Shape((), np.array(points) / 2, (starts + halves).reshape(-1, 3))


class Upload(NamedTuple):
    """A mesh of a .glb, in Roblox's axes."""

    name: str
    shape: Shape
    #: For a skinned mesh, each vertex's weight for each bone, and the file that has the bones.
    weights: np.ndarray | None
    bones: list
    glb: object

    def in_part(self, size, clip, time):
        """A MeshPart has the axes of the file, and stretches its mesh's box to its Size."""
        points = now = self.shape.points
        if self.weights is not None:
            rest, posed = self.glb.bone_frames(), self.glb.bone_frames(clip, time)
            now = sum(
                carried(posed[bone] @ np.linalg.inv(rest[bone]), points) * weight[:, None]
                for bone, weight in zip(self.bones, self.weights.T, strict=True)
            )
        low, high = points.min(axis=0), points.max(axis=0)
        share = (now - (low + high) / 2) / np.maximum(high - low, 1e-9)
        return self.shape._replace(points=share * size)


class Glb:
    """As much of glTF 2.0 as holds meshes and skins."""

    TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}  # noqa: RUF012
    WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}  # noqa: RUF012

    def __init__(self, path):
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json, self.binary = json.loads(data[20 : 20 + length]), data[28 + length :]
        self.nodes = self.json["nodes"]
        #: Each node with its parent, parents first.
        self.order = [(top, None) for top in self.json["scenes"][0]["nodes"]]
        self.worlds = {None: np.eye(4)}
        for index, parent in self.order:
            node = self.nodes[index]
            x, y, z, w = node.get("rotation", (0, 0, 0, 1))
            turn = Quaternion((w, x, y, z))
            local = Matrix.LocRotScale(node.get("translation"), turn, node.get("scale"))
            self.worlds[index] = self.worlds[parent] @ np.array(local)
            self.order += [(child, index) for child in node.get("children", ())]

    def values(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        count, width = accessor["count"], self.WIDTHS[accessor["type"]]
        kind = self.TYPES[accessor["componentType"]]
        return np.frombuffer(self.binary, kind, count * width, start).reshape(count, width)

    def meshes(self):
        return [self._mesh(index) for index, node in enumerate(self.nodes) if "mesh" in node]

    def _mesh(self, index):
        node = self.nodes[index]
        pieces = self.json["meshes"][node["mesh"]]["primitives"]

        def column(name):
            return [self.values(piece["attributes"][name]) for piece in pieces]

        starts = np.cumsum([0, *map(len, column("POSITION"))])
        triangles = [self.values(p["indices"]) + at for p, at in zip(pieces, starts, strict=False)]
        points = np.concatenate(column("POSITION"))
        shape = Shape((), points, np.concatenate(triangles).reshape(-1, 3))
        if "skin" not in node:
            return Upload(node["name"], shape.moved(FROM_GLTF @ self.worlds[index]), None, [], self)
        skin = self.json["skins"][node["skin"]]
        bones = skin["joints"]
        weights = np.zeros((len(points), len(bones)))
        places = (np.arange(len(points))[:, None], np.concatenate(column("JOINTS_0")))
        np.add.at(weights, places, np.concatenate(column("WEIGHTS_0")))
        binds = self.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        points = sum(
            carried(FROM_GLTF @ self.worlds[bone] @ bind, points) * weight[:, None]
            for bone, bind, weight in zip(bones, binds, weights.T, strict=True)
        )
        return Upload(node["name"], shape._replace(points=points), weights, bones, self)

    def bone_frames(self, clip=None, time=0.0):
        """Each node as a Bone, which has no scale, with the Pose of its name."""
        rest, posed = {None: np.eye(4)}, {None: np.eye(4)}
        for index, parent in self.order:
            rest[index] = frame = FROM_GLTF @ self.worlds[index] @ FROM_GLTF
            frame[:3, :3] /= np.linalg.norm(frame[:3, :3], axis=0)
            posed[index] = posed[parent] @ np.linalg.inv(rest[parent]) @ frame
            if clip and (track := clip.by_name.get(self.nodes[index]["name"])):
                posed[index] = posed[index] @ clip.played(track, time)
        return posed


def is_in_place(shape, other):
    """Whether they have as many faces, and each vertex in the same place."""
    return (
        len(shape.triangles) == len(other.triangles)
        and shape.points.shape == other.points.shape
        and np.allclose(shape.points, other.points, rtol=0, atol=TOLERANCE)
    )


def distance(shape, others, is_posed, most=200):
    """How far a spread of points on ``shape`` is, at worst, from the surface of ``others``."""
    if any(is_in_place(shape, other) for other in others):
        return 0.0
    trees = [BVHTree.FromPolygons(own.points.tolist(), own.triangles.tolist()) for own in others]
    corners = shape.points[np.unique(shape.triangles)]
    middles = shape.points[shape.triangles].mean(axis=1)
    # Blender cuts a face into other triangles once a pose has bent it.
    spread = [
        own[:: -(-len(own) // most)] for own in ([corners] if is_posed else [corners, middles])
    ]
    extremes = corners[np.append(corners.argmin(axis=0), corners.argmax(axis=0))]
    return max(
        min((tree.find_nearest(point)[3] for tree in trees), default=np.inf)
        for point in np.concatenate([*spread, extremes]).tolist()
    )


def _near(shape):
    """Far from the origin, float32 blurs what a modifier does."""
    return TOLERANCE + 2e-5 * abs(shape.points).max()


def differences(shown_shapes, written_shapes, *, is_posed=False):
    """In words, each surface that is on one side alone. A mesh may be written in pieces."""

    def is_named(part, shape):
        return part.names[0].startswith(shape.names)

    found, parts = [], []
    for choices in written_shapes:
        alike = [shape for shape in shown_shapes if is_named(choices[0], shape)]
        part = choices[0]
        if len(choices) > 1:
            part = min(choices, key=lambda choice: distance(choice, alike, False))
        parts.append(part)
        if (gap := distance(part, alike, is_posed)) > _near(part) + part.slack:
            found.append(f"the file's {part.names[0]} is {gap:.3f} from the scene's")
    for shape in shown_shapes:
        alike = [part for part in parts if is_named(part, shape)]
        slack = max((part.slack for part in alike), default=0)
        if (gap := distance(shape, alike, is_posed)) > _near(shape) + slack:
            found.append(f"the scene's {shape.names[0]} is {gap:.3f} from the file's")
        elif shape.color and all(
            part.color and not np.allclose(part.color, shape.color, atol=1) for part in alike
        ):
            found.append(f"{shape.names[0]} is written with the colour {alike[0].color}")
    return found
