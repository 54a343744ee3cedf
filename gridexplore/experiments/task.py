"""A task is some seeds of one entry. Its outcomes depend on nothing but the task, wherever it runs."""

import io
import math
import threading
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gridexplore.errors import AgentError
from gridexplore.experiments.experiment import Entry, Settings
from gridexplore.experiments.results import Outcome
from gridexplore.recording.file import write_replay
from gridexplore.runs.metrics import PolicyEvaluator, metrics_of
from gridexplore.runs.record import create_recording, keyframe_of, record
from gridexplore.runs.run import Run

_SLICE_SECONDS = 0.05
_WORK_PER_TASK = 4_000_000  # in steps of a small table, or about a fifth of a second


class Task(NamedTuple):
    row: int  # of the entry
    entry: Entry
    seeds: Sequence[int]
    settings: Settings
    records: bool


class StoppedError(Exception):
    """The bench was called off."""


def split(row: int, entry: Entry, seeds: Sequence[int], settings: Settings, records: bool) -> Iterator[Task]:
    """A neural agent's seeds train together, in batches that depend on the experiment alone."""
    if entry.agent.config.neural:
        most, wanted = 16 if settings.device == "cpu" else 256, set(seeds)
        batches = (settings.seeds[first : first + most] for first in range(0, len(settings.seeds), most))
        return (Task(row, entry, batch, settings, records) for batch in batches if wanted.intersection(batch))
    alone = records or entry.agent.runs_user_code or settings.policy_regret or settings.tolerance is not None
    most = 1 if alone else min(max(_WORK_PER_TASK // _work(entry), 1), 100)
    return (Task(row, entry, seeds[i : i + most], settings, records) for i in range(0, len(seeds), most))


def _work(entry: Entry) -> int:
    world = entry.level.world
    return entry.episodes * world.horizon * (1 + world.states * world.actions // 100)


def perform(task: Task, stop: threading.Event | None = None) -> list[Outcome]:
    groups = [task.seeds] if task.entry.agent.config.neural else [[seed] for seed in task.seeds]
    outcomes = []
    for seeds in groups:
        try:
            outcomes += (
                _run_batch(task, stop) if task.entry.agent.config.neural else [_run(task, seeds[0], stop)]
            )
        except AgentError as error:
            outcomes += [Outcome(seed, failure=str(error)) for seed in seeds]
    return outcomes


class _Clock:
    def __init__(self, limit: float | None, stop: threading.Event | None, runs: int = 1) -> None:
        self._limit, self._stop = limit, stop
        self._last = time.monotonic()
        self._deadline = self._last + runs * limit if limit else math.inf

    def lap(self) -> float:
        """The seconds since the last lap. This is where a run that must end is ended."""
        before, self._last = self._last, time.monotonic()
        if self._stop and self._stop.is_set():
            raise StoppedError
        if self._last > self._deadline:
            raise AgentError(f"ran out of time: the limit is {self._limit:g} s")
        return self._last - before


class _Observer:
    """Whatever is kept of a run beyond its own books."""

    def __init__(self, task: Task, run: Run) -> None:
        settings, self.run = task.settings, run
        evaluates = settings.policy_regret or settings.tolerance is not None
        self.evaluator = (
            PolicyEvaluator(run, settings.policy_regret, settings.tolerance) if evaluates else None
        )
        self.replay = (
            create_recording(run.level, [task.entry.agent], run.episodes, run.seed) if task.records else None
        )

    def outcome(self) -> Outcome:
        packed = io.BytesIO()
        if self.evaluator:
            self.evaluator.observe()
        if self.replay:
            write_replay(self.replay, packed)
        return Outcome(
            self.run.seed,
            metrics_of(self.run, self.evaluator),
            self.run.loop_state.curve,
            packed.getvalue() or None,
        )


def _run(task: Task, seed: int, stop: threading.Event | None) -> Outcome:
    entry = task.entry
    run = Run.of(entry.level, entry.agent, entry.episodes, seed)
    observer = _Observer(task, run)
    if task.settings.time_limit:
        run.advance(0, episode=0)  # compiling is not the agent's time
    clock = _Clock(task.settings.time_limit, stop)
    steps = max(_WORK_PER_TASK // 20 * entry.episodes * run.level.world.horizon // _work(entry), 1)
    while not run.finished:
        until = run.progress.episode + 1 if observer.evaluator else run.episodes
        if observer.evaluator:
            observer.evaluator.observe()
        if observer.replay:
            record(run, list(observer.replay.tapes), min(steps, 200_000), until)
        else:
            run.advance(steps, episode=until)
        if clock.lap() < _SLICE_SECONDS:
            steps = min(2 * steps, 10**8)
    return observer.outcome()


def _run_batch(task: Task, stop: threading.Event | None) -> list[Outcome]:
    from gridexplore.runs.batch import Batch

    entry, settings = task.entry, task.settings
    batch = Batch(entry.level, entry.agent, entry.episodes, task.seeds, settings.device)
    observers = [_Observer(task, run) for run in batch.runs]
    clock = _Clock(settings.time_limit, stop, len(task.seeds))
    while not batch.finished:
        for observer in observers:
            if observer.evaluator:
                observer.evaluator.observe()
        if task.records:
            tapes = [observer.replay.tapes[0] for observer in observers if observer.replay]
            for run, tape in zip(batch.runs, tapes, strict=True):
                if run.progress.episode >= tape.next_keyframe and not run.finished:
                    tape.add_keyframe(keyframe_of(run))
            for tape, steps in zip(tapes, batch.trace(1 if observers[0].evaluator else 16), strict=True):
                tape.append(steps)
        else:
            batch.advance(1 if observers[0].evaluator else 64)
        clock.lap()
    return [observer.outcome() for observer in observers]
