"""The three laws of export, held over a run of edits.

Same: the file, posed as the engine would pose it, is what Blender evaluates.
Still: an edit that moves no vertex changes no shape, pivot, attachment or motion.
Together: moving, turning or scaling a whole model does the same to all of it.

This is an oracle: of RootPart it knows only the operators.
"""

from collections import Counter
from typing import NamedTuple

import bpy
import engine
import looking
import numpy as np
from looking import TOLERANCE

FRAMES = (1, 5, 12)
#: The properties that `Model:ScaleTo` multiplies, by class.
LENGTHS = {
    "Humanoid": ("HipHeight",),
    "SpringConstraint": ("FreeLength",),
    "RopeConstraint": ("Length",),
    "RodConstraint": ("Length",),
}


class RefusedError(Exception):
    """An export wrote nothing."""


class State(NamedTuple):
    #: `looking.shown` on each of `FRAMES`.
    film: list
    #: See `facts`.
    facts: dict

    def moved(self, matrix):
        """What the third law expects after the whole model has gone through ``matrix``."""
        scale = np.cbrt(np.linalg.det(matrix))
        unscaled = np.diag([1 / scale] * 3 + [1])
        rules = {
            "frame": lambda frame: matrix @ frame @ unscaled,
            "length": lambda length: np.multiply(length, scale),
            "word": lambda word: word,
        }
        return State(
            [{key: shape.moved(matrix) for key, shape in still.items()} for still in self.film],
            {key: rules[key[0]](value) for key, value in self.facts.items()},
        )


def film():
    """What Blender shows on each of `FRAMES`. It ends on the first."""
    found = []
    for frame in reversed(FRAMES):
        bpy.context.scene.frame_set(frame)
        found.insert(0, looking.shown())
    return found


def facts(file):
    """All that a file says about where things are, in the world, by kind and name."""
    frames, found, counts = file.parts(), {}, Counter()

    def note(kind, label, value):
        counts[label] += 1
        found[kind, label, counts[label]] = value

    for part, frame in frames.items():
        note("word", f"the shape of {part.name}", looking.shape_name(part))
        note("word", f"the root of {part.name}", file.root[part].name)
        if looking.mesh_id(part):
            note("frame", f"the CFrame of {part.name}", frame)
            note("length", f"the Size of {part.name}", engine.size_of(part))
        elif not looking.is_new(part):
            note("length", f"the sides of {part.name}", sorted(engine.size_of(part)))
    for own, part0, part1, c0, c1, enabled in engine.joints(file.document):
        if part0 and part1:
            label = f"{own.cls} from {part0.name} to {part1.name}"
            note("word", f"whether the {label} is on", enabled)
            first, second = frames[part0] @ c0, frames[part1] @ c1
            if own.cls in engine.PLAYED:
                note("frame", f"end 0 of the {label}", first)
                note("frame", f"end 1 of the {label}", second)
            else:
                gap = (first @ np.linalg.inv(second) - np.eye(4)) @ frames[part1][:, 3]
                note("length", f"the pull of the {label}", np.linalg.norm(gap))
    for own in file.document:
        holder, frame = engine.attached(own)
        if holder is not own and holder in frames:
            note("frame", f"{own.name} of {holder.name}", frames[holder] @ frame)
        if own.props.get("WorldPivotData") and not own.props.get("PrimaryPart"):
            note("frame", f"the pivot of {own.name}", engine.matrix(own.props["WorldPivotData"]))
        for name in LENGTHS.get(own.cls, ()):
            note("length", f"the {name} of {own.name}", own.props.get(name, 0))
    return found


def changed_facts(expected, found):
    def is_same(key):
        if key not in expected or key not in found:
            return False
        if key[0] == "word":
            return expected[key] == found[key]
        return np.allclose(expected[key], found[key], rtol=0, atol=TOLERANCE)

    def told(value):
        if isinstance(value, str | bool | None):
            return value
        return np.round(value[:3].T if np.ndim(value) == 2 else value, 3).tolist()

    return [
        f"{key[1]} is {told(found.get(key))}, not {told(expected.get(key))}"
        for key in expected | found
        if not is_same(key)
    ]


def moved_shapes(expected, found):
    """The keys of the shapes that have a vertex somewhere else."""
    return [
        key
        for key in expected | found
        if not (key in expected and key in found and looking.is_in_place(expected[key], found[key]))
    ]


def motion_between(before, after):
    """The matrix that takes the largest shape from one `looking.shown` to the next."""
    key = max(before, key=lambda key: np.ptp(before[key].points, axis=0).prod())
    old, new = (np.insert(own[key].points, 3, 1, axis=1) for own in (before, after))
    return np.linalg.lstsq(old, new, rcond=None)[0].T


def _run(operator, path, **options):
    try:
        operator(filepath=str(path), **options)
    except RuntimeError as error:
        if "Traceback" in str(error):
            raise
        raise RefusedError(str(error).strip()) from None


def export(folder):
    """Export to a folder of its own, so that no earlier mesh file is taken for this one's."""
    own = folder / str(len(list(folder.iterdir())))
    own.mkdir()
    _run(bpy.ops.rootpart.export_file, path := own / "rig.rbxm")
    return path


def hold(law, faults):
    assert not faults, f"{law}: " + "; ".join(faults[:4])


def check_model(path, assets, expected=None, law="Still"):
    """Hold the export at ``path`` to the first law, and to ``expected``. Returns what is so now."""
    written = looking.Written(path, assets)
    state = State(film(), facts(written.engine))
    if expected is not None:
        for frame, before, after in zip(FRAMES, expected.film, state.film, strict=True):
            hold(
                law, [f"{key} is elsewhere on frame {frame}" for key in moved_shapes(before, after)]
            )
    hold("Same", looking.differences(state.film[0].values(), written.shapes()))
    if expected is not None:
        hold(law, changed_facts(expected.facts, state.facts))
    return state


def check_clip(path, assets, state):
    """Export what the scene plays, and hold it to the first law on the model at ``path``."""
    scene = bpy.context.scene
    moving = moved_shapes(state.film[0], state.film[1])
    names = [key for key in moving if key in scene.objects.keys()]  # noqa: SIM118
    if not names:
        return
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.objects.active = scene.objects[min(names)]
    _run(bpy.ops.rootpart.export_animation, out := path.with_name("clip.rbxm"), scene_range=True)
    written, clip = looking.Written(path, assets), engine.Clip(out)
    # A clip is for one assembly.
    roots = written.engine.root
    own = {root for part, root in roots.items() if part.name == looking.stem(min(names))}
    played = {part.name for part, root in roots.items() if root in own}
    for frame, shown in zip(FRAMES[1:], state.film[1:], strict=True):
        shapes = written.shapes(clip, (frame - FRAMES[0]) / scene.render.fps)
        faults = looking.differences(
            [shape for shape in shown.values() if played.intersection(shape.names)],
            [choices for choices in shapes if choices[0].names[0] in played],
            is_posed=True,
        )
        hold(f"Same on frame {frame}", faults)
