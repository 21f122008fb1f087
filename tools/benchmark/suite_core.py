"""The Python API and the command line."""

from pathlib import Path

from shapes import SHAPES
from timing import command, process, row, second_reader, timed

from rootpart.core import Model, checks, load, physics, solve
from rootpart.core.convert.write_model import compose
from rootpart.core.dom import roblox_files, types
from rootpart.core.dom.draft import Draft


def networkx_time(model: Model):
    """Its spanning tree and a traversal. Building its graph is not counted."""
    import networkx

    graph = networkx.Graph()
    graph.add_nodes_from(range(len(model.parts)))
    scores = solve(model).score
    graph.add_weighted_edges_from(
        (j.part0, j.part1, -max(scores[j.part0], scores[j.part1])) for j in model.joints
    )
    return timed(lambda: list(networkx.dfs_edges(networkx.minimum_spanning_tree(graph))))


def check(path: Path):
    return checks.check(checks.Subject(solve(load(path))))


def rewrite(path: Path, target: Path) -> None:
    document, draft = roblox_files.read_document(path), Draft()
    part = draft.graft(document)[document.tables_of({"Part"})[0].instances[0]]
    draft.set(part, types.INT, "RootPriority", 1)
    roblox_files.write(draft.finish()[0], target)


def rows(shape: str, size: int, folder: Path):
    model, path = SHAPES[shape](size), folder / "model.rbxm"
    solving, forest = timed(lambda: solve(model)), solve(model)
    yield row("API: solve", solving, "networkx", networkx_time(model))
    yield row(
        "API: mass",
        timed(lambda: [physics.body_of(forest, root) for root in forest.members]),
        "solve",
        solving,
    )
    writing = timed(lambda: roblox_files.write(compose(forest).document, path))

    read = second_reader().read
    parsing = timed(lambda: read(path))
    yield row("API: write new", writing, "rbxread", parsing)
    yield row("API: load", timed(lambda: load(path)), "rbxread", parsing)
    yield row("API: load and check", timed(lambda: check(path)), "rbxread", parsing)
    yield row(
        "API: edit and rewrite",
        timed(lambda: rewrite(path, folder / "out.rbxm")),
        "rbxread",
        parsing,
    )

    start = process("import numpy")
    floor = start._replace(seconds=start.seconds + parsing.seconds)
    first = "#1" if shape == "rigs" else ""
    for arguments in (
        ("tree", path),
        ("tree", path, "--format", "json"),
        ("explain", path, model.parts[0].name + first),
        ("check", path),
        ("diff", path, folder / "out.rbxm"),
        ("convert", path, folder / "out.rbxmx"),
    ):
        name = f"CLI: {arguments[0]}{' as JSON' * ('json' in arguments)}"
        yield row(name, command(*arguments), "start-up and rbxread", floor)
