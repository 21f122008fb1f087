"""Random scenes, for property-based tests."""

import excuses
import numpy as np
import scenes
from hypothesis import strategies as st


def triples(*values):
    return st.tuples(*[st.sampled_from(values)] * 3)


places = triples(-7, -2.5, 0, 1, 3.25)
turns = triples(0, 0, 0.3, -1.1, np.pi / 2, 2.5)
sizes = triples(0.5, 0.7, 1, 1, 2, 3)
picks = st.integers(0, 11)
boxes = st.tuples(sizes, places, turns, st.booleans(), st.sampled_from([(0, 0, 0), (0.5, 0, -0.5)]))
NATIVE = ["parent", "empty", "child_of", "fixed"]
RECORDS = ["WELD", "WELD_CONSTRAINT", "MOTOR6D", "MOTOR6D"]


def layouts(kinds):
    ties = st.tuples(st.sampled_from(kinds), picks, picks)
    return st.tuples(
        st.lists(boxes, min_size=2, max_size=7), st.lists(ties, min_size=1, max_size=8)
    )


def build(layout):
    scenes.empty()
    shapes, ties = layout
    parts = [
        scenes.box(f"P{n}", size, at, turn, in_mesh=in_mesh, origin=origin)
        for n, (size, at, turn, in_mesh, origin) in enumerate(shapes)
    ]
    for kind, a, b in sorted(ties, key=lambda tie: tie[0] in RECORDS):
        a, b = a % len(parts), b % len(parts)
        # Parents and targets come earlier than their children, so there are no cycles.
        holder, child = parts[min(a, b)], parts[max(a, b)]
        if a == b:
            holder.rootpart.anchored = True
        elif kind in RECORDS:
            attempt(scenes.join, parts[a], parts[b], kind)
        elif kind == "fixed":
            scenes.rigid_body_constraint(parts[a], parts[b])
        elif child.parent or child.constraints:
            continue
        elif kind == "child_of":
            scenes.child_of(child, holder)
        else:
            if kind == "empty":
                between = scenes.add("Between", at=(1, 2, 3), turn=(0.4, 0, 0))
                scenes.parent(between, holder)
                holder = between
            scenes.parent(child, holder)
    return parts


def attempt(operator, *arguments, **properties):
    """An operator may refuse only for a reason that is true, and must then change nothing."""
    before = scenes.state()
    try:
        operator(*arguments, **properties)
    except RuntimeError as error:
        if not excuses.is_true(str(error)):
            raise
        assert scenes.state() == before
