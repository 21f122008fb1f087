"""Where Roblox puts a file's parts, with or without a clip playing.

This is an oracle, so it imports nothing of RootPart's. Frames are 4x4 matrices in Roblox's axes.
Every joint acts, as if the whole file were in Workspace.
"""

import math
from bisect import bisect_right
from typing import NamedTuple

import corpus
import numpy as np

#: The order in which the spanning tree takes joints.
RANKS = {
    "Weld": 0, "ManualWeld": 0, "Snap": 1, "Glue": 1, "ManualGlue": 1,
    "WeldConstraint": 2, "RigidConstraint": 2, "Motor": 3, "Motor6D": 3, "AnimationConstraint": 3,
}  # fmt: skip
PLAYED = ("Motor6D", "AnimationConstraint")
LINEAR, CONSTANT, ELASTIC, CUBIC, BOUNCE, CUBIC_V2 = range(6)
IN, OUT, IN_OUT = range(3)


class Joint(NamedTuple):
    instance: object
    part0: object
    part1: object
    c0: np.ndarray
    c1: np.ndarray
    enabled: bool


def posed(model_path, clip_path=None, time=0.0, clip_name=None):
    """Each part's world frame, by its instance."""
    return Engine(model_path).parts(clip_path and Clip(clip_path, clip_name), time)


def read(source):
    """A document of the second reader, from a path or as it is."""
    return source if isinstance(source, list) else corpus.second_reader().read(source)


def matrix(cframe):
    found = np.eye(4)
    if cframe is not None:
        found[:3, 3], found[:3, :3] = cframe[:3], np.reshape(cframe[3:], (3, 3))
    return found


def is_part(instance):
    is_adornment = instance.cls.endswith("Adornment")
    return "CFrame" in instance.props and np.shape(size_of(instance)) == (3,) and not is_adornment


def size_of(part):
    return part.props.get("size") or part.props.get("Size")


def attached(attachment):
    """The part that holds an Attachment or Bone, and its frame there at rest."""
    frame = np.eye(4)
    while attachment is not None and attachment.cls in ("Attachment", "Bone"):
        frame, attachment = matrix(attachment.props.get("CFrame")) @ frame, attachment.parent
    return attachment, frame


def joints(document):
    """Every rigid joint, in file order. A missing part is None."""
    found = []
    for own in document:
        props = own.props
        if own.cls not in RANKS or (own.cls in PLAYED[1:] and not props.get("IsKinematic")):
            continue
        enabled = props.get("Enabled", True)
        if own.cls == "WeldConstraint":
            parts = [props.get(f"Part{end}Internal", props.get(f"Part{end}")) for end in "01"]
            frames = [matrix(props.get(f"CFrame{end}")) for end in "01"]
            enabled = props.get("Enabled", props.get("State", 3) & 1)
            if all(parts) and (props.get("State") == 1 or "CFrame0" not in props):
                first, second = (matrix(part.props.get("CFrame")) for part in parts)
                frames = [np.linalg.inv(first) @ second, np.eye(4)]
        elif own.cls.endswith("Constraint"):
            ends = [attached(props.get(f"Attachment{end}")) for end in "01"]
            parts, frames = zip(*ends, strict=True)
        else:
            parts = [props.get(f"Part{end}", props.get(f"part{end}")) for end in "01"]
            frames = [matrix(props.get(f"C{end}")) for end in "01"]
        parts = [part if part is not None and is_part(part) else None for part in parts]
        found.append(Joint(own, *parts, *frames, bool(enabled)))
    return found


def sort_size(part):
    _, middle, longest = sorted(np.float32(size_of(part)))
    by_name = {"HumanoidRootPart": 10, "Torso": 5}.get(part.name, 1)
    multiplier = 20 if part.cls in ("Seat", "VehicleSeat") else by_name
    return math.floor(middle * longest * np.float32(50)) * multiplier


def scale_of(part):
    """The ScaleFactor of the Model that an Animator would play this part in."""
    models = [own for own in part.ancestors() if own.cls in ("Model", "Tool", "Actor")]
    rigs = [
        own
        for own in models
        if any(child.cls in ("Humanoid", "AnimationController") for child in own.children)
    ]
    return next((own.props.get("ScaleFactor", 1.0) for own in rigs + models), 1.0)


class Engine:
    """A model or place, read once and posed any number of times."""

    def __init__(self, source):
        self.document = read(source)
        parts = list(filter(is_part, self.document))
        around = {part: [] for part in parts}
        for joint in _spanning_tree(parts, joints(self.document)):
            around[joint.part0].append((joint, joint.part1))
            around[joint.part1].append((joint, joint.part0))
        #: The root of each part's assembly.
        self.root = {}
        #: Each active joint with the part that it places, parents first.
        self.steps = []
        # The sort is stable, so of equals the later in the file comes first.
        for root in sorted(parts, key=_claim)[::-1]:
            pending = [] if root in self.root else [root]
            for part in pending:
                self.root[part] = root
                onward = [step for step in around[part] if step[1] not in self.root]
                self.steps += onward
                pending += [other for _, other in onward]

    def parts(self, clip=None, time=0.0):
        """Each part's world frame."""
        frames = {part: matrix(part.props["CFrame"]) for part in self.root}
        for joint, part in self.steps:
            transform = matrix(joint.instance.props.get("Transform"))
            if clip and joint.instance.cls in PLAYED:
                track = clip.by_pair.get((joint.part0.name, joint.part1.name))
                if track:
                    transform = clip.played(track, time, scale_of(self.root[part]))
            offset = joint.c0 @ transform @ np.linalg.inv(joint.c1)
            if part is joint.part1:
                frames[part] = frames[joint.part0] @ offset
            else:
                frames[part] = frames[joint.part1] @ np.linalg.inv(offset)
        return {part: frames[part] for part in self.document if part in frames}

    def bones(self, clip=None, time=0.0):
        """Each Bone's world frame."""
        frames = self.parts(clip, time)
        for own in self.document:
            if own.cls in ("Attachment", "Bone") and own.parent in frames:
                frames[own] = frames[own.parent] @ matrix(own.props.get("CFrame"))
                if clip and own.cls == "Bone" and (track := clip.by_name.get(own.name)):
                    scale = scale_of(self.root[attached(own)[0]])
                    frames[own] = frames[own] @ clip.played(track, time, scale)
        return {own: frame for own, frame in frames.items() if own.cls == "Bone"}


def _claim(part):
    props = part.props
    is_worn = any(own.cls in ("Accessory", "Hat", "Accoutrement") for own in part.ancestors())
    return (
        props.get("Anchored", False),
        not (props.get("Massless") or is_worn),
        props.get("RootPriority", 0),
        sort_size(part),
    )


def _spanning_tree(parts, every_joint):
    """Kruskal's, with all anchored parts as one node."""
    ground = object()
    leaders = {part: ground for part in parts if part.props.get("Anchored")}

    def leader(node):
        way = []
        while node in leaders:
            way.append(node)
            node = leaders[node]
        leaders.update(dict.fromkeys(way, node))
        return node

    def order(joint):
        return RANKS[joint.instance.cls], -max(sort_size(joint.part0), sort_size(joint.part1))

    usable = [joint for joint in every_joint if joint.enabled and joint.part0 and joint.part1]
    usable.reverse()
    for joint in sorted(usable, key=order):
        first, second = leader(joint.part0), leader(joint.part1)
        if first is not second:
            leaders[first] = second
            yield joint


class Clip:
    """A file's first KeyframeSequence, or the one with this name."""

    def __init__(self, source, name=None):
        self.instance = next(
            own
            for own in read(source)
            if own.cls == "KeyframeSequence" and name in (None, own.name)
        )
        keyframes = [own for own in self.instance.children if own.cls == "Keyframe"]
        keyframes.sort(key=lambda own: own.props["Time"])
        self.times = [own.props["Time"] for own in keyframes]
        #: Time, name and value.
        self.markers = [
            (keyframe.props["Time"], own.name, own.text("Value"))
            for keyframe in keyframes
            for own in keyframe.children
            if own.cls == "KeyframeMarker"
        ]
        #: Lists of (time, Pose): by the names of its parent and itself, and by its own alone.
        self.by_pair, self.by_name = {}, {}
        is_linear = True
        for time, keyframe in zip(self.times, keyframes, strict=True):
            for pose in corpus.second_reader().walk(keyframe.children):
                if pose.cls == pose.parent.cls == "Pose" and pose.props.get("Weight", 1):
                    self.by_pair.setdefault((pose.parent.name, pose.name), []).append((time, pose))
                    self.by_name.setdefault(pose.name, []).append((time, pose))
                    is_linear &= pose.props.get("EasingStyle", LINEAR) == LINEAR
        gaps = np.diff(self.times)
        self.blends_quaternions = is_linear and (len(gaps) < 2 or np.ptp(gaps) < 1e-4)

    def played(self, track, time, scale=1.0):
        """The Transform that one list of Poses gives. Times are float32, as in the file."""
        time = float(np.float32(time))
        after = bisect_right(track, time, key=lambda key: np.float32(key[0]))
        (start, first), (end, second) = track[max(after - 1, 0)], track[min(after, len(track) - 1)]
        share = 0.0
        if end > start and time > np.float32(start):
            style, way = (first.props.get(f"Easing{name}", 0) for name in ("Style", "Direction"))
            share = _eased((time - start) / (end - start), style, way)
        a, b = (matrix(pose.props.get("CFrame")) for pose in (first, second))
        blend = _blend_quaternions if self.blends_quaternions else _blend_vectors
        found = np.eye(4)
        found[:3, :3] = _rotation(blend(_quaternion(a), _quaternion(b), share))
        found[:3, 3] = (a[:3, 3] + (b[:3, 3] - a[:3, 3]) * share) * scale
        return found


def _eased(u, style, direction):
    if style == LINEAR:
        return u
    if style == CONSTANT:
        return float(direction == IN or (direction == IN_OUT and u >= 0.5))
    if style == CUBIC and direction != IN_OUT:
        direction = 1 - direction

    def ease_in(t, period=0.3):
        if style == ELASTIC:
            return -(2 ** (10 * (t - 1))) * math.sin((t - 1 - period / 4) * math.tau / period)
        return 1 - _bounce_out(1 - t) if style == BOUNCE else t**3

    if direction == IN:
        return ease_in(u)
    if direction == OUT:
        return 1 - ease_in(1 - u)
    return ease_in(2 * u, 0.45) / 2 if u < 0.5 else 1 - ease_in(2 - 2 * u, 0.45) / 2


def _bounce_out(t):
    for end, middle, floor in ((1, 0, 0), (2, 1.5, 0.75), (2.5, 2.25, 0.9375)):
        if t < end / 2.75:
            return 7.5625 * (t - middle / 2.75) ** 2 + floor
    return 7.5625 * (t - 2.625 / 2.75) ** 2 + 0.984375


def _quaternion(frame):
    """(x, y, z, w) with w not negative: the chief eigenvector, after Bar-Itzhack."""
    turn = frame[:3, :3]
    skew = [turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]]
    table = np.empty((4, 4))
    table[:3, :3] = turn + turn.T - np.trace(turn) * np.eye(3)
    table[3, :3], table[:3, 3], table[3, 3] = skew, skew, np.trace(turn)
    found = np.linalg.eigh(table)[1][:, -1]
    return -found if found[3] < 0 else found


def _rotation(quaternion):
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def _blend_quaternions(a, b, share):
    return a * (1 - share) + (b if a @ b >= 0 else -b) * share


def _blend_vectors(a, b, share):
    """Each key is a rotation vector, or that less a full turn. The closest pair is blended."""

    def forms(quaternion):
        sine = np.linalg.norm(quaternion[:3])
        axis, angle = quaternion[:3] / (sine or 1), 2 * math.atan2(sine, quaternion[3])
        return axis * angle, axis * (angle - math.tau)

    pairs = [(first, second) for first in forms(a) for second in forms(b)]
    first, second = min(pairs, key=lambda pair: np.linalg.norm(pair[0] - pair[1]))
    vector = first + (second - first) * share
    angle = np.linalg.norm(vector)
    return np.append(vector / (angle or 1) * math.sin(angle / 2), math.cos(angle / 2))
