"""Operators, panels and the overlay, against what Blender itself takes for the same objects."""

import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import bpy
import gpu
import numpy as np
from shapes import SHAPES
from timing import Taken, row, timed

import rootpart
from rootpart.addon import auto_sync, live, views
from rootpart.addon.exporting.proof import prove_model
from rootpart.addon.read.reading import read
from rootpart.addon.sync import problems
from rootpart.addon.ui import lists
from rootpart.addon.ui.overlay import draw
from rootpart.core import solve
from rootpart.core.convert.write_model import compose
from rootpart.core.dom import roblox_files

ops = bpy.ops.rootpart


@contextmanager
def add_on():
    rootpart.register()
    try:
        yield
    finally:
        rootpart.unregister()


def empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def update() -> None:
    bpy.context.view_layer.update()


def updated(work):
    return lambda: (work(), update())


def hierarchy() -> list[tuple[bool, int | None]]:
    """Whether each object of the scene is a mesh, and its parent. Parents come first."""
    children = {}
    for obj in bpy.context.scene.objects:
        children.setdefault(obj.parent, []).append(obj)
    order = list(children.get(None, ()))
    for obj in order:
        order += children.get(obj, ())
    numbers = {obj: at for at, obj in enumerate(order)}
    return [(obj.type == "MESH", numbers.get(obj.parent)) for obj in order]


def bare_objects(wanted: list[bool]) -> list:
    """The fastest way to make placed objects: one mesh for all, and names in order."""
    mesh, link = bpy.data.meshes.new("Box"), bpy.context.scene.collection.objects.link
    mesh.from_pydata(
        [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], [], [(0, 1, 3, 2)]
    )
    first, made = len(bpy.data.objects), []
    for at, is_mesh in enumerate(wanted, first):
        made.append(obj := bpy.data.objects.new(f"O{at:07}", mesh if is_mesh else None))
        obj.location, obj.rotation_euler, obj.scale = (at % 50, 0, 0), (0, 0, 1), (1, 2, 1)
        link(obj)
    return made


def bare_parents(objects: list, tree: list[tuple[bool, int | None]]) -> None:
    inverse = objects[0].matrix_basis.inverted()
    for obj, (_, parent) in zip(reversed(objects), reversed(tree), strict=True):
        if parent is not None:
            obj.parent, obj.matrix_parent_inverse = objects[parent], inverse


def import_row(name: str, path: Path) -> tuple:
    """It leaves the file imported."""
    importing = timed(updated(lambda: ops.import_file(filepath=str(path))), empty, 3)
    tree = hierarchy()
    bare = timed(
        updated(lambda: bare_parents(bare_objects([mesh for mesh, _ in tree]), tree)), empty, 3
    )
    empty()
    ops.import_file(filepath=str(path))
    update()
    return row(name, importing, "bare objects", bare)


def proof_row(name: str, path: Path) -> tuple:
    """An export of the scene, beside the same with its proof taken out. They take turns."""

    def export() -> None:
        ops.export_file(filepath=str(path))

    proved, unproved = [], []
    for _ in range(2):
        proved.append(timed(export, most=10))
        with mock.patch.object(prove_model, "prove", lambda *_: None):
            unproved.append(timed(export, most=10))
    return row(name, min(proved), "without the proof", min(unproved))


def sync_row(name: str, path: Path) -> tuple:
    """From parts with joint records and no parents. It leaves them synced."""
    tree, parts = hierarchy(), []

    def loose_bare() -> None:
        empty()
        parts[:] = bare_objects([True for is_mesh, _ in tree if is_mesh])
        update()

    def bare_sync() -> None:
        meshes, helpers = (
            iter(parts),
            iter(bare_objects([False for is_mesh, _ in tree if not is_mesh])),
        )
        bare_parents([next(meshes if is_mesh else helpers) for is_mesh, _ in tree], tree)

    def loose() -> None:
        empty()
        ops.import_file(filepath=str(path))
        ops.restore()
        update()

    bare = timed(updated(bare_sync), loose_bare, 3)
    return row(name, timed(updated(ops.sync), loose, 3), "bare parents", bare)


@contextmanager
def viewport():
    """A function that draws the overlay, and one that lets the timer do what it has asked for."""
    gpu.init()
    with gpu.types.GPUOffScreen(8, 8).bind():

        def settle() -> None:
            for _ in range(3):
                draw.draw()
                live.current(bpy.context.scene)
                auto_sync.tick()

        yield settle


def move_rows(obj):
    """Our handler, and the remaking of batches without their drawing, beside Blender's update."""
    handlers, clock, times = bpy.app.handlers.depsgraph_update_post, [], []
    handlers.insert(0, lambda *_: clock.append(time.perf_counter()))
    chunks = [chunk for layer in draw._chunks.values() for chunk in layer]
    for _ in range(15):
        obj.location.x += 0.01
        clock[:] = [time.perf_counter()]
        update()
        clock.append(time.perf_counter())
        moved = draw._places.update(frozenset())
        for chunk in chunks:
            if moved is None or not chunk.anchors.isdisjoint(moved):
                chunk.make(draw._places, draw._shader_for(chunk.layer, 1))
        times.append(np.diff([*clock, time.perf_counter()]))
    handlers.pop(0)
    peak = timed(lambda: None, most=1).megabytes
    blenders, handler, batches = (Taken(own, peak) for own in np.median(times, axis=0).tolist())
    yield row("Handler: move", handler, "Blender's update", blenders)
    yield row("Overlay: move", batches, "Blender's update", blenders)


def interface_rows(leaf):
    scene = bpy.context.scene
    reading = timed(lambda: read(scene).forest, most=3)
    bpy.context.view_layer.objects.active = leaf

    def afresh() -> None:
        live.current(scene).answers.clear()

    with viewport() as settle:
        yield row("Overlay: first draw", timed(settle, afresh, 3), "read and solve", reading)
        asking = timed(
            lambda: (
                list(draw._layers(bpy.context, bpy.context.window_manager.rootpart)),
                views.active(bpy.context),
            )
        )
        yield row("Overlay and panel: redraw", asking, "read and solve", reading)
        yield from move_rows(leaf)

    uid = leaf.session_uid
    for name, fill in (
        ("root", lambda analysis: views.part_view(analysis, uid, -1)),
        ("mass", lambda analysis: views.mass_view(analysis, uid)),
        (
            "lists",
            lambda analysis: (
                lists.ASSEMBLIES._fill(analysis, False),
                lists.BRANCHES._fill(analysis, uid),
            ),
        ),
        ("problems", lambda analysis: problems.find(analysis.reading)),
    ):
        yield row(
            f"Panel: {name}",
            timed(lambda fill=fill: fill(live.current(scene)), afresh, 3),
            "read and solve",
            reading,
        )

    def toggle() -> None:
        leaf.rootpart.anchored = not leaf.rootpart.anchored

    def settled() -> None:
        update()
        live.current(scene)

    # The analysis alone: the hierarchy that follows it is Sync's work, and is timed next.
    resyncs = (auto_sync._resync_scene, auto_sync.resync)
    auto_sync._resync_scene = auto_sync.resync = lambda *_: None
    yield row(
        "Property: Anchored, analysis",
        timed(toggle, settled, 2),
        "read and solve",
        reading,
    )
    auto_sync._resync_scene, auto_sync.resync = resyncs
    yield row("Property: Anchored, with Sync", timed(toggle, settled, 2), "read and solve", reading)


def rows(shape: str, size: int, folder: Path):
    roblox_files.write(compose(solve(SHAPES[shape](size))).document, path := folder / "model.rbxm")
    with add_on():
        yield import_row("Operator: import", path)
        yield sync_row("Operator: sync", path)
        yield proof_row("Proof: export", folder / "out.rbxm")
        scene = bpy.context.scene
        reading = read(scene)
        leaf = reading.objects[reading.forest.order[-1]]
        yield from interface_rows(leaf)

        def reparent() -> None:
            leaf.parent, leaf.matrix_parent_inverse = leaf.parent, leaf.matrix_parent_inverse.copy()

        one = timed(updated(reparent), most=3)
        for part in reading.forest.connected([reading.part_index.part_of[leaf]]):
            if reading.objects[part].rootpart.anchored:
                reading.objects[part].rootpart.anchored = False
        for name, work in (
            ("make root", ops.make_root),
            ("select assembly", ops.select),
            ("export", lambda: ops.export_file(filepath=str(folder / "out.rbxm"))),
            ("restore", ops.restore),
        ):
            yield row(f"Operator: {name}", timed(updated(work), most=1), "reparenting one", one)
