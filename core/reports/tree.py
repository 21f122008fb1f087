"""`rootpart tree`: the whole forest, as text, JSON or DOT."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .. import physics
from ..assemblies import explain
from ..assemblies.explain import name_of
from ..assemblies.forest import Assembly, Forest
from ..gc_pause import gc_paused
from ..wording import as_json, counted, finite, lines, number, plain

#: Lists of lone parts and inactive joints are cut here in text. JSON has them all.
_MOST_LISTED = 20
_DEEPEST_INDENT = 40


def jointed(forest: Forest) -> list[Assembly]:
    """The assemblies of more than one part."""
    return [forest.assembly_of(root) for root, parts in forest.members.items() if len(parts) > 1]


def summary(forest: Forest) -> str:
    model = forest.model
    counts = (
        counted(len(model.parts), "part"),
        counted(len(model.joints), "joint"),
        counted(len(forest.members), "assembly", "assemblies"),
    )
    return ", ".join(counts) if model.parts else "no parts"


def heading(forest: Forest, assembly: Assembly) -> str:
    """The facts that go beside an assembly's name."""
    body = physics.body_of(forest, assembly.root)
    facts = [counted(len(assembly.parts), "part")]
    facts.append("anchored" if assembly.anchored else f"mass {number(body.mass)}")
    if body.estimated_share and not assembly.anchored:
        facts[-1] += f" ({max(body.estimated_share, 0.01):.0%} estimated)"
    if assembly.stored:
        facts.append("in storage" if forest.as_saved else "in storage, previewed as if inserted")
    return ", ".join(facts)


def held_by(forest: Forest, part: int) -> str:
    """The joint between a part and its parent, in a few words."""
    index = forest.joint[part]
    if index is None:
        return ""
    joint = forest.model.joints[index]
    name = "" if joint.name in ("", joint.class_name) else f" {joint.name}"
    is_reversed = forest.has_reversed_motor(part)
    return f"{joint.class_name}{name}{', reversed' if is_reversed else ''}"


def text(forest: Forest, title: str) -> str:
    return lines(_text(forest, title))


def _text(forest: Forest, title: str) -> Iterator[str]:
    model = forest.model
    yield f"{title}: {summary(forest)}"
    for assembly in jointed(forest):
        yield ""
        yield f"{model.path(model.parts[assembly.root])}  ({heading(forest, assembly)})"
        sentences = (explain.why_root(forest, assembly), explain.how_close(forest, assembly))
        yield from (f"  {sentence}" for sentence in sentences if sentence)
        yield from (
            f"  {note.basis.title()}: {note.text}" for note in explain.caveats(forest, assembly)
        )
        yield from _branches(forest, assembly.root)

    lone = [root for root, parts in forest.members.items() if len(parts) == 1]
    if lone:
        yield from ("", f"{counted(len(lone), 'part')} with no active joint:")
    for root in lone[:_MOST_LISTED]:
        facts = heading(forest, forest.assembly_of(root)).removeprefix("1 part, ")
        yield f"  {model.path(model.parts[root])}  ({facts})"
    yield from _rest(len(lone))

    inactive = [index for index, reason in enumerate(forest.reason) if reason]
    if inactive:
        yield from ("", f"{counted(len(inactive), 'inactive joint')}:")
    for index in inactive[:_MOST_LISTED]:
        path = model.path(model.joints[index])
        yield f"  {path}  [{forest.reason[index]}] {explain.why_inactive(forest, index)}"
    yield from _rest(len(inactive))


def _rest(count: int) -> Iterator[str]:
    if count > _MOST_LISTED:
        yield f"  and {count - _MOST_LISTED:,} more; --format json lists them all"


def _branches(forest: Forest, root: int) -> Iterator[str]:
    rails: list[str] = []
    for part, depth in forest.subtree(root):
        name, parent = name_of(forest.model.parts[part]), forest.parent[part]
        if parent is None:
            yield f"  {name}"
            continue
        is_last = forest.children[parent][-1] == part
        del rails[depth - 1 :]
        indent = "".join(rails[:_DEEPEST_INDENT]) + (
            f"({depth}) " if depth > _DEEPEST_INDENT else ""
        )
        yield f"  {indent}{'└─' if is_last else '├─'} {name}  ({held_by(forest, part)})"
        rails.append("   " if is_last else "│  ")


@gc_paused()
def json(forest: Forest, title: str) -> str:
    model, owners = forest.model, physics.Owners(forest)
    parts = [
        {
            "path": model.path(part),
            "root": forest.root[index],
            "parent": forest.parent[index],
            "joint": forest.joint[index],
            "mass": finite(physics.mass_of(forest, index)),
            "mass_estimated": physics.part_mass(part).estimated,
            "class": part.class_name,
            "size": [finite(side) for side in part.size],
            "score": forest.score[index],
        }
        for index, part in enumerate(model.parts)
    ]
    joints = [
        {
            "path": model.path(joint),
            "class": joint.class_name,
            "part0": joint.part0,
            "part1": joint.part1,
            "active": reason is None,
            "reason": reason,
        }
        for joint, reason in zip(model.joints, forest.reason, strict=True)
    ]
    linked = list(dict.fromkeys(owners.mechanisms.values()))
    numbers = {root: index for index, roots in enumerate(linked) for root in roots}
    assemblies = [
        _assembly(forest, assembly, owners) | {"mechanism": numbers.get(assembly.root)}
        for assembly in forest.assemblies
    ]
    return as_json(
        {"parts": parts, "joints": joints, "assemblies": assemblies, "mechanisms": linked}
    )


def _assembly(forest: Forest, assembly: Assembly, owners: physics.Owners) -> dict[str, Any]:
    body, ownership = physics.body_of(forest, assembly.root), owners.of(assembly.root)
    return {
        "root": assembly.root,
        "decided_by": assembly.decided_by,
        "anchored": assembly.anchored,
        "mass": finite(body.mass),
        "center_of_mass": [*map(finite, body.center_of_mass)],
        "runner_up": assembly.runner_up,
        "stored": assembly.stored,
        "estimated_mass_share": finite(body.estimated_share),
        "inertia": body.inertia and [[*map(finite, row)] for row in body.inertia.rows],
        "linear_velocity": [*map(finite, body.linear_velocity)],
        "angular_velocity": [*map(finite, body.angular_velocity)],
        "grounded": physics.is_grounded(forest, assembly.root),
        "owner": ownership.owner,
        "can_set_owner": ownership.can_be_set,
        "shares_owner": len(ownership.shared_with) > 1,
        "caveats": [caveat._asdict() for caveat in explain.caveats(forest, assembly)],
    }


def dot(forest: Forest, title: str) -> str:
    """Parts that have a joint. Roots are bold, anchors filled, and inactive joints dashed."""
    model = forest.model
    rows = [f"digraph {_quoted(title)} {{", "  rankdir=LR; node [shape=box];"]
    for index, part in enumerate(model.parts):
        if index in forest.joints_at or not model.joints:
            style = ["bold"] * (forest.root[index] == index) + ["filled"] * part.anchored
            rows.append(f'  p{index} [label={_quoted(name_of(part))}, style="{",".join(style)}"];')
    for index, (joint, reason) in enumerate(zip(model.joints, forest.reason, strict=True)):
        if (child := forest.moving_side(index)) is not None:
            label = _quoted(held_by(forest, child))
            rows.append(f"  p{forest.parent[child]} -> p{child} [label={label}];")
        elif joint.part0 is not None and joint.part1 is not None:
            look = f"label={_quoted(f'{joint.name or joint.class_name}: {reason}')}, style=dashed"
            rows.append(f"  p{joint.part0} -> p{joint.part1} [{look}, dir=none, constraint=false];")
    return "\n".join([*rows, "}\n"])


def _quoted(text: str) -> str:
    escaped = plain(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
