"""The command line: arguments in, a report on standard output, an exit code."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NoReturn

from ..core import solve, wording
from ..core.assemblies.forest import Forest
from ..core.errors import ReadError, RootPartError
from ..core.gc_pause import gc_paused
from ..core.reports import findings
from . import jobs
from .runner import Runner

CLEAN, FOUND, FAILED = 0, 1, 2
_INTERRUPTED = 130

_Arguments = argparse.Namespace


def main(argv: Sequence[str] | None = None, worker_command: Sequence[str] | None = None) -> int:
    """Run one command. ``worker_command`` starts another of this program, if Python cannot."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        arguments = _parser().parse_args(argv)
        with gc_paused():
            code: int = arguments.run(arguments, Runner(worker_command))
        sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except RootPartError as error:
        print(f"rootpart: {wording.plain(str(error))}", file=sys.stderr)
        return FAILED
    except MemoryError:
        pass  # The traceback holds on to what took the memory until this block ends.
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLEAN
    except KeyboardInterrupt:
        return _INTERRUPTED
    else:
        return code
    print("rootpart: there is not enough memory to finish", file=sys.stderr)
    return FAILED


def _forest(file: str, arguments: _Arguments, runner: Runner) -> Forest:
    return solve(runner.one(jobs.read_model, file), as_saved=arguments.as_saved)


def _tree(arguments: _Arguments, runner: Runner) -> int:
    from ..core.reports import page, tree

    forest = _forest(arguments.file, arguments, runner)
    write = page.tree_page if arguments.format == "html" else getattr(tree, arguments.format)
    sys.stdout.write(write(forest, arguments.file))
    if not forest.model.parts and arguments.format in ("json", "dot"):
        print(f"rootpart: {wording.plain(arguments.file)}: no parts", file=sys.stderr)
    return CLEAN


def _explain(arguments: _Arguments, runner: Runner) -> int:
    from ..core.reports import part

    forest = _forest(arguments.file, arguments, runner)
    if not forest.model.parts:
        raise ReadError(arguments.file, "it has no parts")
    try:
        index = part.find(forest.model, arguments.part)
    except RootPartError as error:
        raise ReadError(arguments.file, str(error)) from error
    sys.stdout.write(part.text(forest, index))
    return CLEAN


def _check(arguments: _Arguments, runner: Runner) -> int:
    from .checking import check

    run = check(
        arguments.paths,
        replace(runner, count=arguments.jobs, timeout=arguments.timeout),
        config=arguments.config,
        baseline=arguments.baseline,
        as_saved=arguments.as_saved,
        draw=arguments.format == "html",
    )
    run.strict = arguments.strict
    if arguments.format == "html":
        from ..core.reports import page

        sys.stdout.write(page.check_page(run))
    else:
        sys.stdout.write(getattr(findings, arguments.format)(run))
    if any(report.error for report in run.files):
        return FAILED
    fails = any(run.fails(finding) for report in run.files for finding in report.findings)
    return FOUND if fails else CLEAN


def _diff(arguments: _Arguments, runner: Runner) -> int:
    from ..core.reports import difference

    old, new = (_forest(file, arguments, runner) for file in (arguments.old, arguments.new))
    changes = difference.changes(old, new)
    sys.stdout.write(wording.lines(changes or ["No root, joint or mass has changed."]))
    return FOUND if changes else CLEAN


def _convert(arguments: _Arguments, runner: Runner) -> int:
    notes = runner.one(jobs.convert, arguments.input, arguments.output, arguments.animations)
    sys.stdout.write(wording.lines([*notes, f"Wrote {arguments.output}"]))
    return CLEAN


def _probe(arguments: _Arguments, runner: Runner) -> int:
    from ..core.studio import probe

    sys.stdout.write(probe.script())
    return CLEAN


def _worker(arguments: _Arguments, runner: Runner) -> NoReturn:
    from . import workers

    workers.serve()


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < 1e6:
            raise argparse.ArgumentTypeError(f"{text} is not above zero and below a million")
        return kind(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "rootpart",
        description="Roblox's assemblies, roots and joint trees, without Studio.",
        epilog="Files: .rbxm .rbxmx .rbxl .rbxlx, and with Blender .blend .fbx .glb .gltf. "
        "Exit codes: 0 clean; 1 problems or a difference; 2 bad usage or an unreadable file.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        run: Callable[..., object], text: str, *operands: str, formats: Sequence[str] = ()
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__.strip("_"), help=text, description=text)
        sub.set_defaults(run=run)
        for operand in operands:
            sub.add_argument(operand, metavar=operand.upper())
        if formats:
            sub.add_argument("--format", choices=formats, default="text")
        return sub

    tree = command(
        _tree, "show each assembly's root and tree", "file", formats=("text", "json", "dot", "html")
    )
    explain = command(_explain, "say why a part has its root, joints and mass", "file", "part")
    check = command(
        _check, "find what will go wrong", formats=("text", "json", "junit", "github", "html")
    )
    check.add_argument("paths", nargs="+", metavar="PATH", help="files, folders or globs")
    check.add_argument("--strict", action="store_true", help="fail on warnings too")
    check.add_argument(
        "--jobs", type=_positive(int), default=Runner.count, metavar="N", help="files at a time"
    )
    check.add_argument(
        "--timeout", type=_positive(float), default=Runner.timeout, metavar="SECONDS",
        help="give up on a file after this long (default: %(default)g)",
    )  # fmt: skip
    check.add_argument("--config", metavar="FILE", help="instead of the nearest rootpart.toml")
    check.add_argument(
        "--baseline", metavar="FILE", help="an earlier JSON report, whose findings are left out"
    )
    diff = command(_diff, "compare roots, joints and mass", "old", "new")
    for sub in (tree, explain, check, diff):
        sub.add_argument(
            "--as-saved", action="store_true", help="do not preview rigs in storage as if inserted"
        )
    convert = command(_convert, "write a .rbxm, .rbxmx, .rbxl or .rbxlx", "input", "output")
    convert.add_argument(
        "--animations", action="store_true", help="write every action as a KeyframeSequence instead"
    )
    command(_probe, "print a Studio script that tests our guesses against the engine")
    commands.add_parser("worker").set_defaults(run=_worker)
    return parser
