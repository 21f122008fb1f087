"""Time each feature beside its baseline: `python3 tools/dev.py python tools/benchmark`.

Each suite runs in a process of its own for each shape and size. The table is Markdown.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import SHAPES

SUITES = ("targets", "core", "blender")
MOST_IN_BLENDER = 50_000


def work(suite: str, shape: str, size: str, output: str) -> None:
    rows = importlib.import_module(f"suite_{suite}").rows
    with tempfile.TemporaryDirectory() as folder:
        Path(output).write_text(json.dumps(list(rows(shape, int(size), Path(folder)))))


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[16, 1_000, 10_000, 100_000])
    parser.add_argument("--work", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.work:
        work(*arguments.work)
        return

    print("| Work | Shape | Parts | Time | Baseline | Its time | Ratio | Peak MB |")
    print("|---|---|--:|--:|---|--:|--:|--:|")
    for suite in arguments.suites:
        cases = [(shape, size) for shape in arguments.shapes for size in arguments.sizes]
        for shape, size in [("", 0)] if suite == "targets" else cases:
            size = min(size, MOST_IN_BLENDER) if suite == "blender" else size
            with tempfile.NamedTemporaryFile() as output:
                command = [
                    sys.executable,
                    Path(__file__).parent,
                    "--work",
                    suite,
                    shape,
                    str(size),
                    output.name,
                ]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                for name, time, baseline, its_time, peak in json.load(output):
                    cells = (
                        name,
                        shape,
                        f"{size:,}" if size else "",
                        seconds(time),
                        baseline,
                        seconds(its_time),
                    )
                    print(
                        "|",
                        " | ".join(cells),
                        f"| {time / its_time:.2f} | {peak:.0f} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
