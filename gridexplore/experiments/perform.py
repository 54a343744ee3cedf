"""Performing a task in the calling thread: its runs, their time limit, and what is kept of them."""

import contextlib
import io
import math
import time
from collections.abc import Callable, Sequence

from gridexplore.errors import AgentError, StoppedError
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.task import WORK_PER_TASK, Task, work_of_run
from gridexplore.levels.level import Level
from gridexplore.recording.file import write_replay
from gridexplore.runs.metrics import PolicyEvaluator, metrics_of
from gridexplore.runs.record import create_recording, keyframe_of, record
from gridexplore.runs.run import Run
from gridexplore.runs.worker.time_limit import exit_after

_SLICE_SECONDS = 0.05  # a run advances in slices of about this long, and can be stopped between them


def perform(task: Task, stop: Callable[[], bool] = lambda: False) -> list[Outcome]:
    """Give each seed's outcome, or raise StoppedError once `stop()` is true.

    A task with a user's code and a time limit must be performed in a worker process, which the limit ends.
    """
    neural = task.entry.agent.config.neural
    outcomes = []
    for seeds in [task.seeds] if neural else [[seed] for seed in task.seeds]:
        try:
            outcomes += _perform_together(task, seeds, stop)
        except AgentError as error:
            outcomes += [Outcome(seed, failure=str(error)) for seed in seeds]
    return outcomes


def out_of_time(task: Task) -> str:
    return f"ran out of time: the limit is {task.settings.time_limit:g} s"


def _perform_together(task: Task, seeds: Sequence[int], stop: Callable[[], bool]) -> list[Outcome]:
    agent, limit = task.entry.agent, (task.settings.time_limit or math.inf) * len(seeds)
    levels = [task.entry.level.for_run(seed) for seed in seeds]
    for level in levels:
        _ = level.solution  # solved now, so that it does not count against the limit
    may_hang = agent.runs_user_code and limit < math.inf
    with exit_after(limit) if may_hang else contextlib.nullcontext():
        clock = _Clock(task, math.inf if may_hang else limit, stop)
        if agent.config.neural:
            return _run_batch(task, levels, clock)
        return [_run(task, levels[0], seeds[0], clock)]


class _Clock:
    """Times a run's slices, and ends the run between two of them if it is stopped or out of time."""

    def __init__(self, task: Task, limit: float, stop: Callable[[], bool]) -> None:
        self._task, self._limit, self._stop = task, limit, stop
        self.restart()

    def restart(self) -> None:
        self._began = self._last = time.monotonic()

    def lap(self) -> float:
        """Return the seconds since the last lap."""
        before, self._last = self._last, time.monotonic()
        if self._stop():
            raise StoppedError
        if self._last - self._began > self._limit:
            raise AgentError(out_of_time(self._task))
        return self._last - before


class _Observer:
    """Holds a run's replay and its policy evaluator, if the task asks for them, and makes its outcome."""

    def __init__(self, task: Task, run: Run) -> None:
        settings, self.run = task.settings, run
        self.evaluator = (
            PolicyEvaluator(run, settings.policy_regret, settings.tolerance)
            if settings.evaluates_policies
            else None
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


def _run(task: Task, level: Level, seed: int, clock: _Clock) -> Outcome:
    entry = task.entry
    run = Run.of(level, entry.agent, entry.episodes, seed)
    observer = _Observer(task, run)
    if task.settings.time_limit:
        run.advance(0, episode=0)  # compiles the loop, which does not count against the limit
    clock.restart()
    steps = max(WORK_PER_TASK // 20 * entry.episodes * level.world.horizon // work_of_run(entry), 1)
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


def _run_batch(task: Task, levels: Sequence[Level], clock: _Clock) -> list[Outcome]:
    from gridexplore.runs.batch import RunBatch

    entry = task.entry
    batch = RunBatch(levels, entry.agent, entry.episodes, task.seeds, task.settings.device)
    observers = [_Observer(task, run) for run in batch.runs]
    clock.restart()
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
