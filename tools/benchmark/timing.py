"""One measurement: wall-clock time, and the peak memory of the process while it lasted."""

import gc
import importlib.util
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[3] / "shared"
#: Quick work is repeated for about this many seconds, and its best time is taken.
_PATIENCE = 1.0
_REPORT_PEAK = """import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
"""


class Taken(NamedTuple):
    seconds: float
    megabytes: float


def _peak(status: str) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def timed(work: Callable, before: Callable = lambda: None, most: int = 7) -> Taken:
    times, started = [], time.perf_counter()
    Path("/proc/self/clear_refs").write_text("5")
    while len(times) < most and (
        not times or time.perf_counter() - started < _PATIENCE * (3 if len(times) < 2 else 1)
    ):
        before()
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result
    return Taken(min(times), _peak(Path("/proc/self/status").read_text()))


def process(code: str, *arguments: object) -> Taken:
    """A whole Python process. Its peak leaves out any workers that it starts."""
    results = []
    command = [sys.executable, "-c", _REPORT_PEAK + code, *map(str, arguments)]
    taken = timed(
        lambda: results.append(
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        )
    )
    assert results[-1].returncode in (0, 1) and "Traceback" not in results[-1].stderr, results[
        -1
    ].stderr
    return Taken(taken.seconds, _peak(results[-1].stderr))


def command(*arguments: object) -> Taken:
    return process("from rootpart.cli import main; sys.exit(main())", *arguments)


def row(name: str, ours: Taken, baseline: str, theirs: Taken) -> tuple:
    return (name, ours.seconds, baseline, theirs.seconds, ours.megabytes)


def second_reader():
    """The small separate reader that comes with the test corpus."""
    spec = importlib.util.spec_from_file_location("rbxread", SHARED / "tools" / "rbxread.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
