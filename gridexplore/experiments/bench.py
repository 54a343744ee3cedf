"""Running an experiment to its results."""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

from gridexplore.experiments.experiment import Entry, Experiment
from gridexplore.experiments.pools import run_here, run_on_cluster, usable_cores
from gridexplore.experiments.report import Report
from gridexplore.experiments.results import Outcome, Result
from gridexplore.experiments.store import Store
from gridexplore.experiments.task import Task, split
from gridexplore.recording.file import is_recording_of
from gridexplore.recording.library import SUFFIX
from gridexplore.support import limits
from gridexplore.support.files import atomic_write, file_stem, make_folder, refuse_to_overwrite


class Bench:
    """Making one checks its folders and takes up any earlier results. Another thread may watch it run."""

    def __init__(
        self,
        experiment: Experiment,
        *,
        out: Path | None = None,
        record: Path | None = None,
        overwrite: bool = False,
        keep_curves: bool = False,
    ) -> None:
        self.experiment = experiment
        self.results = [Result(entry, experiment.settings) for entry in experiment.entries]
        self.total = len(self.results) * len(experiment.settings.seeds)
        self.stop = threading.Event()
        self.notes: list[str] = []
        self._keep_curves = keep_curves
        self._record = record and make_folder(record)
        self._store = out and Store.claim(out, experiment)
        self._overwrite = overwrite
        self._tasks = [task for row in range(len(self.results)) for task in self._tasks_left(row)]
        self._tasks.sort(key=_urgency)

    @property
    def done(self) -> int:
        return sum(len(result.runs) + len(result.failures) for result in self.results)

    def run(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        on_progress: Callable[[], object] = lambda: None,
        quiet: bool = False,
    ) -> Report:
        """With `quiet`, what agents print is dropped."""
        if scheduler:
            finished = run_on_cluster(self._tasks, scheduler, self.stop)
        else:
            finished = run_here(self._tasks, jobs or usable_cores(), self.stop, quiet)
        with contextlib.closing(finished):
            for task, outcomes in finished:
                self._keep(task.row, outcomes)
                on_progress()
        if self._store:
            self._store.write_tables(self.results)
        return Report.of(self.experiment, self.results)

    def _tasks_left(self, row: int) -> list[Task]:
        result, settings = self.results[row], self.experiment.settings
        unrecorded = {seed for seed in settings.seeds if self._record and not self._has_replay(row, seed)}
        for seed in () if self._overwrite else unrecorded:
            refuse_to_overwrite(self._replay_path(row, seed))
        for outcome in self._store.load(row) if self._store else ():
            if outcome.seed in settings.seeds and outcome.seed not in unrecorded:
                result.add(outcome, self._keep_curves)
        seeds = [seed for seed in settings.seeds if seed not in result.runs]
        return list(split(row, result.entry, seeds, settings, records=bool(self._record)))

    def _has_replay(self, row: int, seed: int) -> bool:
        """Whether the bench that this one resumes has recorded the run."""
        entry, path = self.results[row].entry, self._replay_path(row, seed)
        if not (self._store and self._store.resumed and path.exists()):
            return False
        return is_recording_of(path, entry.level.for_run(seed), entry.agent.label, entry.episodes, seed)

    def _keep(self, row: int, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.replay and outcome.figures:
                path = self._replay_path(row, outcome.seed)
                with atomic_write(
                    path, overwrite=self._overwrite or self._has_replay(row, outcome.seed)
                ) as file:
                    file.write(outcome.replay)
                if outcome.figures.steps > limits.REPLAY_STEPS:
                    self.notes.append(
                        f"{path} holds only the first {limits.REPLAY_STEPS:,} steps, a replay's limit"
                    )
        if self._store:
            self._store.save(row, outcomes)
        for outcome in outcomes:
            if outcome.seed not in self.results[row].runs:
                self.results[row].add(outcome, self._keep_curves)

    def _replay_path(self, row: int, seed: int) -> Path:
        assert self._record
        entry: Entry = self.results[row].entry
        level, agent = (file_stem(Path(label).name) for label in (entry.level.label, entry.agent.label))
        return self._record / f"{row + 1}_{level}_{agent}_seed{seed}{SUFFIX}"


def _urgency(task: Task) -> tuple[int, int]:
    """Neural batches are the longest, so they go first. Each user's agent needs a new process, so its runs stay
    together. The rest go by seed, so that all their curves grow at once."""
    agent = task.entry.agent
    return (
        (0, task.row)
        if agent.config.neural
        else (1, task.row)
        if agent.runs_user_code
        else (2, task.seeds[0])
    )
