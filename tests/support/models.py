"""Small models, written as briefly as the rules can be stated."""

from hypothesis import strategies as st

from rootpart.core import CFrame, Container, Joint, Model, Part, solve
from rootpart.core.model.classes import JOINT_PRECEDENCE
from rootpart.core.rigging.joining import new_joint


def cube(name, side=1.0, at=(0, 0, 0), **fields):
    return Part(name, (side, side, side), CFrame(*at), **fields)


def model(parts, *joints, containers=(), **more):
    """Each joint is a class and two names, and holds as its parts stand."""
    names, bare = [part.name for part in parts], Model(parts)
    made = [
        joint
        if isinstance(joint, Joint)
        else new_joint(bare, joint[0], *map(names.index, joint[1:]))
        for joint in joints
    ]
    return Model(parts, made, containers, **more)


def chain(*parts, class_name="Weld", **more):
    joints = [(class_name, a.name, b.name) for a, b in zip(parts, parts[1:], strict=False)]  # noqa: RUF007
    return model(parts, *joints, **more)


def index(found, name):
    return [part.name for part in found.parts].index(name)


def root_name(found, name=None):
    return found.parts[solve(found).root[index(found, name) if name else 0]].name


def shape(forest):
    """A forest by paths, so that two orders of the same parts compare equal."""
    found = forest.model
    paths = [found.path(part) for part in found.parts]

    def path(part):
        return "" if part is None else paths[part]

    joints = zip(found.joints, forest.reason, strict=True)
    return (
        sorted(zip(paths, map(path, forest.parent), map(path, forest.root), strict=True)),
        sorted((j.class_name, path(j.part0), path(j.part1), reason or "") for j, reason in joints),
    )


_sides = st.sampled_from([0.01, 0.7, 1, 1, 2, 2, 3, 6.3])
_rarely = st.sampled_from([False] * 4 + [True])
_numbers = st.floats(-3, 3, width=32)
cframes = st.builds(
    lambda a, b: CFrame.angles(*a).at(b), st.tuples(*[_numbers] * 3), st.tuples(*[_numbers] * 3)
)
parts = st.builds(
    Part,
    name=st.sampled_from(["Part", "Part", "Torso", "HumanoidRootPart"]),
    size=st.tuples(_sides, _sides, _sides),
    cframe=cframes,
    anchored=_rarely,
    massless=_rarely,
    root_priority=st.sampled_from([0, 0, 0, 1, -1, 127, 500]),
    class_name=st.sampled_from(["Part", "Part", "Part", "Seat", "VehicleSeat"]),
    container=st.sampled_from([None, None, None, 0]),
    extras=st.just(()),
    uid=st.none(),
).map(lambda part: Part(*part[:7], container=part.container))


@st.composite
def random_models(draw, most=9):
    found = draw(st.lists(parts, min_size=1, max_size=most))
    ends = st.sampled_from([*range(len(found))] * 5 + [None])
    joints = st.builds(
        lambda *fields: Joint(*fields[:5], not fields[5]),
        st.sampled_from(sorted(JOINT_PRECEDENCE)), ends, ends, cframes, cframes, _rarely,
    )  # fmt: skip
    return Model(found, draw(st.lists(joints, max_size=2 * most)), [Container("Hat", "Accessory")])
