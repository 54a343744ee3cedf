"""A bench's progress and mean regret curves, live."""

import threading
import time

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from gridexplore.errors import StoppedError
from gridexplore.experiments.bench import Bench
from gridexplore.experiments.report import Report
from gridexplore.runs.run import curve_marks
from gridexplore.support.tables import plain_table, short_number
from gridexplore.tui.screens.base import AppScreen, footer
from gridexplore.tui.text import plain
from gridexplore.tui.widgets.bars import Timeline, TitleBar
from gridexplore.tui.widgets.regret_plot import RegretPlot


class BenchJob:
    def __init__(self, bench: Bench, jobs: int | None, scheduler: str | None) -> None:
        self.bench = bench
        self.report: Report | None = None
        self.error: Exception | None = None
        self._began, self._done_before = time.monotonic(), bench.done
        self._thread = threading.Thread(target=self._run, args=(jobs, scheduler), daemon=True)
        self._thread.start()

    def _run(self, jobs: int | None, scheduler: str | None) -> None:
        try:
            self.report = self.bench.run(jobs, scheduler, quiet=True)
        except StoppedError:
            pass
        except Exception as error:
            self.error = error

    def seconds_left(self) -> float | None:
        done = self.bench.done - self._done_before
        return (
            (time.monotonic() - self._began) / done * (self.bench.total - self.bench.done) if done else None
        )

    def close(self) -> None:
        self.bench.stop.set()
        self._thread.join(0.5)


class BenchScreen(AppScreen):
    HELP = """
    Each curve is an agent's mean regret over the seeds that have finished, on one level. Quitting prints the
    results. If the bench has not finished, quitting stops it, and with --out the same command resumes it.
    """
    BINDINGS = [
        Binding("tab", "level(1)", "next level", priority=True, tooltip="Show the next level's curves"),
        Binding("shift+tab", "level(-1)", show=False, priority=True, tooltip="Show the previous level"),
        Binding("escape", "app.quit", show=False),
    ]

    def __init__(self, job: BenchJob) -> None:
        super().__init__()
        self.job, self.level_shown = job, 0
        self._groups = list(dict.fromkeys((r.entry.level, r.entry.episodes) for r in job.bench.results))

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield RegretPlot()
        with VerticalScroll(id="results"):
            yield Static(id="table")
        yield Timeline()
        yield footer()

    def on_mount(self) -> None:
        self.app.closers.add(self.job.close)
        self.set_interval(0.3, self._draw)

    def action_level(self, change: int) -> None:
        self.level_shown = (self.level_shown + change) % len(self._groups)
        self._draw()

    def _draw(self) -> None:
        job, bench, (level, episodes) = self.job, self.job.bench, self._groups[self.level_shown]
        if job.error:
            self.app.exit()
        left = job.seconds_left()
        pace = "finished" if job.report else "starting…" if left is None else f"about {left:,.0f} s left"
        self.query_one(TitleBar).show(
            "bench", level.label, f"{bench.done:,} of {bench.total:,} runs · {bench.status or pace}"
        )
        self.query_one(Timeline).show(bench.done / bench.total)
        marks = np.concatenate([[0], curve_marks(episodes)])
        curves = [
            (
                result.entry.agent.label,
                np.column_stack([marks, np.append(0, result.curve_sum / len(result.runs))]),
            )
            for result in bench.results
            if result.runs and (result.entry.level, result.entry.episodes) == (level, episodes)
        ]
        self.query_one(RegretPlot).show(curves or [("waiting", np.zeros((1, 2)))], "mean regret")
        self.query_one("#table", Static).update(plain(self._table()))

    def _table(self) -> str:
        if report := self.job.report:
            return "\n".join([report.table(), *report.conclusions()])
        rows = [["level", "agent", "runs", "mean regret"]]
        for result in self.job.bench.results:
            mean = np.ravel(result.curve_sum)[-1] / len(result.runs) if result.runs else None
            rows.append(
                [
                    result.entry.level.label,
                    result.entry.agent.label,
                    f"{len(result.runs):,}",
                    short_number(mean),
                ]
            )
        return plain_table(rows, text_columns=2)
