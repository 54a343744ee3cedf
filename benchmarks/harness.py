"""What the benchmarks share: running commands under a clock, and reporting against targets."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
GRIDEXPLORE = [sys.executable, "-m", "gridexplore"]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class Timed(NamedTuple):
    cpu: float  # seconds, with those of the processes that it waited for
    wall: float
    megabytes: float
    status: int
    output: str


def level(name: str) -> str:
    """A level of the benchmarks' own by its path, and any other as it is."""
    path = HERE / "levels" / f"{name}.toml"
    return str(path) if path.exists() else name


def timed(*command: object, env: dict[str, str] | None = None, may_fail: bool = False) -> Timed:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=os.environ | ONE_THREAD | (env or {})
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode and not may_fail:
            raise RuntimeError(f"{command} failed:\n{errors.read()}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Timed(usage.ru_utime + usage.ru_stime, wall, megabytes, process.returncode, output.read())


def baseline(script: str, *arguments: object, python: str = sys.executable) -> Any:
    """The JSON line of a script in baselines/."""
    return json.loads(timed(python, HERE / "baselines" / script, *arguments).output)


class Scorecard:
    """Prints a Markdown table a row at a time, and remembers any miss."""

    def __init__(self) -> None:
        self.missed = False

    def section(self, title: str, *columns: str) -> None:
        print(f"\n### {title}\n\n| {' | '.join(columns)} | |\n{'|---' * (len(columns) + 1)}|", flush=True)

    def row(self, *cells: object, met: bool | None = None) -> None:
        self.missed |= met is not None and not met
        verdict = "" if met is None else "met" if met else "**missed**"
        print(f"| {' | '.join(map(str, cells))} | {verdict} |", flush=True)

    def run(self, parts: dict[str, Any]) -> None:
        """Run the parts named on the command line, or all of them, and exit 1 if a target was missed."""
        if unknown := set(sys.argv[1:]) - parts.keys():
            sys.exit(f"unknown part {min(unknown)!r}; choose from {', '.join(parts)}")
        for name in sys.argv[1:] or parts:
            parts[name](self)
        sys.exit(self.missed)
