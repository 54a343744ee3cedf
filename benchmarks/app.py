"""The real app on a 200×50 pseudo-terminal: python benchmarks/app.py [start] [race] [pace] [replay] [endurance].

`endurance` takes ten minutes, and reads memory from /proc, so it needs Linux.
"""

import json
import os
import pty
import re
import select
import statistics
import subprocess
import tempfile
import termios
import time
from pathlib import Path

from harness import GRIDEXPLORE, Scorecard, timed

FOUR = "watch four-rooms:slip=0.1 -a ucb-vi -a ps-vi -a psrl -a q-learning --episodes 1000000000"
POSITION = rb"episode ([\d,]+)/[\d,]+ \xc2\xb7 step"


class App:
    def __init__(self, line: str, **env: str) -> None:
        self.pipe, side = pty.openpty()
        termios.tcsetwinsize(side, (50, 200))
        terminal = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "COLUMNS": "200", "LINES": "50"}
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            [*GRIDEXPLORE, *line.split()],
            stdin=side,
            stdout=side,
            stderr=side,
            env=os.environ | terminal | env,
        )

    def __enter__(self) -> "App":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def read(self, seconds: float, until: bytes | None = None) -> bytes:
        parts, deadline = [b""], time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.pipe], [], [], left)[0]:
                parts.append(os.read(self.pipe, 1 << 20))
                if until and re.search(until, parts[-2][-200:] + parts[-1]):
                    return b"".join(parts)
        if until:
            raise TimeoutError(f"never saw {until!r}")
        return b"".join(parts)

    def answer(self, keys: bytes, expected: bytes) -> float:
        """Seconds from a key to its effect on the screen."""
        self.read(0.1)
        began = time.perf_counter()
        os.write(self.pipe, keys)
        self.read(60, expected)
        return time.perf_counter() - began

    def flat_out(self) -> None:
        self.read(120, b"steps/s")
        self.answer(b"+" * 9, b"flat out")
        self.read(1)

    def progress(self, seconds: float) -> tuple[float, float]:
        """Frames and episodes a second."""
        episodes = [int(found.replace(b",", b"")) for found in re.findall(POSITION, self.read(seconds))]
        return len(set(episodes)) / seconds, (episodes[-1] - episodes[0]) / seconds

    def megabytes(self) -> float:
        return (
            int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGE_SIZE")
            / 1e6
        )


def start(card: Scorecard) -> None:
    card.section("Starting", "", "Measured", "Target")
    for title, line, sign in (
        ("home", "", b"103 states"),
        ("watch", "watch four-rooms -a ucb-vi", b"Four rooms"),
    ):
        waits = []
        for _ in range(3):
            with App(line) as app:
                app.read(30, sign)
                waits.append(time.perf_counter() - app.began)
        card.row(
            f"first frame of {title}",
            f"{statistics.median(waits):.2f} s",
            "1 s",
            met=statistics.median(waits) <= 1,
        )
    with tempfile.TemporaryDirectory() as cache, App(FOUR, NUMBA_CACHE_DIR=cache) as app:
        app.read(30, b"getting ready")
        waits = [
            app.answer(key, sign)
            for _ in range(25)
            for key, sign in ((b"i", b"\xe2\x94\x8c"), (b"i", b"\xe2\x94\x8c"))
        ]
    card.row(
        "longest wait for a key while compiling",
        f"{1000 * max(waits):.0f} ms",
        "500 ms",
        met=max(waits) <= 0.5,
    )


def race(card: Scorecard) -> None:
    card.section("Four agents, flat out", "", "Measured", "Target")
    with App(FOUR) as app:
        app.flat_out()
        frames, _ = app.progress(5)
        card.row("frames a second", f"{frames:.0f}", 30, met=frames >= 30)
        waits = [
            app.answer(key, sign)
            for _ in range(60)
            for key, sign in ((b"\t", b" value "), (b"\x1b[Z", b" bonus \x1b"))
        ]
        slow = statistics.quantiles(waits, n=20)[-1]
        shown = f"{1000 * statistics.median(waits):.0f} ms, {1000 * slow:.0f} ms"
        card.row("key to screen: median, 95th percentile", shown, "50 ms", met=slow <= 0.05)
        app.read(2000 / frames)
        later, _ = app.progress(5)
        card.row("frame time after 2,000 frames", f"{frames / later:.2f}×", "1.5×", met=frames / later <= 1.5)
        began = time.perf_counter()
        os.write(app.pipe, b"q")
        while app.process.poll() is None:
            app.read(0.01)
        card.row("quitting", f"{(wait := time.perf_counter() - began):.2f} s", "1 s", met=wait <= 1)


def pace(card: Scorecard) -> None:
    card.section("Flat out against headless, in episodes a second", "", "App", "Headless", "Ratio")
    for name, agent, episodes in (
        ("four-rooms:slip=0.1", "ucb-vi", 10**5),
        ("cliff", "q-learning", 10**7),
        ("testbed", "ucb1", 10**8),
    ):
        line = [*GRIDEXPLORE, "bench", "--json", "-l", name, "-a", agent, "--seeds", 1, "--episodes"]
        start_up = min(timed(*line, 1).wall for _ in range(2))
        done = timed(*line, episodes)
        headless = json.loads(done.output)["results"][0]["episodes"] / (done.wall - start_up)
        with App(f"watch {name} -a {agent} --episodes 100000000000") as app:
            app.flat_out()
            found = re.findall(rb"(?:episode|pull) ([\d,]+)/", app.read(4))
        first, last = (int(found[end].replace(b",", b"")) for end in (0, -1))
        live = (last - first) / 4
        card.row(
            f"{agent} on {name}",
            f"{live:,.0f}",
            f"{headless:,.0f}",
            f"{live / headless:.2f}",
            met=live >= headless / 2,
        )


def replay(card: Scorecard) -> None:
    card.section("A replay of a million steps", "", "Measured", "Target")
    with tempfile.TemporaryDirectory() as folder:
        timed(
            *GRIDEXPLORE,
            "bench",
            "-l",
            "river-swim",
            "-a",
            "psrl",
            "--episodes",
            50_000,
            "--seeds",
            1,
            "--record",
            folder,
        )
        with App(f"replay {next(Path(folder).iterdir())}") as app:
            app.read(60, b"steps/s")
            app.answer(b" ", b"paused")
            clicks = (f"\x1b[<0;{x};49M\x1b[<0;{x};49m".encode() for x in (199, 3, 150, 20, 100, 198, 2, 60))
            slowest = max(app.answer(click, POSITION) for click in clicks)
    card.row("slowest jump along the timeline", f"{1000 * slowest:.0f} ms", "100 ms", met=slowest <= 0.1)


def endurance(card: Scorecard) -> None:
    card.section("Four agents flat out for ten minutes", "", "Minute 2", "Minute 10")
    with App(FOUR) as app:
        app.flat_out()
        by_minute = [len(app.read(60)) and app.megabytes() for _ in range(10)]
    card.row(
        "resident MB", f"{by_minute[1]:.0f}", f"{by_minute[-1]:.0f}", met=by_minute[-1] <= 1.1 * by_minute[1]
    )


if __name__ == "__main__":
    Scorecard().run({"start": start, "race": race, "pace": pace, "replay": replay, "endurance": endurance})
