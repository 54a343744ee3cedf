"""Running an experiment, and collecting its results."""

import contextlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from gridexplore.errors import InputError
from gridexplore.experiments.csv_tables import write_tables
from gridexplore.experiments.experiment import Experiment
from gridexplore.experiments.replay_folder import ReplayFolder
from gridexplore.experiments.report import Report
from gridexplore.experiments.results import Outcome, Result
from gridexplore.experiments.schedule import run_tasks
from gridexplore.experiments.store import MAY_HAVE_CHANGED, Store
from gridexplore.experiments.task import Task, split
from gridexplore.experiments.verdicts import judge
from gridexplore.support import limits


class Bench:
    """Creating one checks its folders and loads the stored runs. Another thread may watch it run."""

    def __init__(
        self,
        experiment: Experiment,
        *,
        out: Path | None = None,
        record: Path | None = None,
        resume: bool = False,
        overwrite: bool = False,
        keep_curves: bool = False,
    ) -> None:
        self.experiment = experiment
        self.results = [Result(entry, experiment.settings) for entry in experiment.entries]
        self.total = len(self.results) * len(experiment.settings.seeds)
        self.stop = threading.Event()
        self.notes = list(experiment.notes)
        self.status = ""  # what the bench is waiting for, if it cannot run
        self._keep_curves = keep_curves
        if resume and not out:
            raise InputError("--resume needs --out, the folder that holds the runs")
        self._store = Store.for_experiment(out, experiment, resume) if out else None
        self._replays = ReplayFolder(record, experiment, self._store, overwrite) if record else None
        if self._store:
            self._begin(self._store)
        self._tasks = [task for row in range(len(self.results)) for task in self._tasks_left(row)]
        if self.done:
            self.notes.append(f"resuming: {self.done:,} of {self.total:,} runs are done")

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

        def show_status(status: str) -> None:
            if status not in ("", self.status) and not quiet:
                print(status, file=sys.stderr)
            self.status = status

        finished = run_tasks(self._tasks, jobs, scheduler, self.stop, quiet, show_status)
        with contextlib.closing(finished):
            for task, outcomes in finished:
                self._keep(task.row, outcomes)
                on_progress()
        return self._report()

    def describe_stop(self) -> str:
        """What to tell a user who has interrupted the bench."""
        stopped = f"stopped after {self.done:,} of {self.total:,} runs"
        if not self._store:
            return stopped
        has_user_code = any(entry.agent.runs_user_code for entry in self.experiment.entries)
        return f"{stopped}; to go on, repeat the command{' with --resume' * has_user_code}"

    def _begin(self, store: Store) -> None:
        reasons = list(dict.fromkeys(store.stale.values()))
        if not (earlier := store.begin(self._replays.stale if self._replays else ())):
            return
        why = ", and ".join(reasons) or "some replays are not those of the stored runs"
        advice = " (--resume reuses them instead)" * (reasons == [MAY_HAVE_CHANGED])
        self.notes.append(f"{why}, so the old runs are set aside in {earlier} and made again{advice}")

    def _tasks_left(self, row: int) -> list[Task]:
        """Load a row's stored runs, and return the tasks for the rest. A run that lacks its replay is redone."""
        result, settings = self.results[row], self.experiment.settings
        for outcome in self._store.load(row) if self._store else ():
            lacks_replay = self._replays and (row, outcome.seed) not in self._replays.current
            if outcome.seed in settings.seeds and not lacks_replay:
                result.add(outcome, self._keep_curves)
        seeds = [seed for seed in settings.seeds if seed not in result.runs]
        return list(split(row, result.entry, seeds, settings, records=bool(self._replays)))

    def _keep(self, row: int, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if self._replays and outcome.replay and outcome.figures:
                path = self._replays.save(row, outcome.seed, outcome.replay)
                if outcome.figures.steps > limits.REPLAY_STEPS:
                    self.notes.append(
                        f"{path} holds only the first {limits.REPLAY_STEPS:,} steps, a replay's limit"
                    )
        if self._store:
            self._store.save(row, outcomes)
        for outcome in outcomes:
            if outcome.seed not in self.results[row].runs:
                self.results[row].add(outcome, self._keep_curves)

    def _report(self) -> Report:
        """A table that cannot be written becomes an error in the report, so that the results are not lost."""
        errors = []
        try:
            self.notes += write_tables(self._store, self.results) if self._store else ()
        except InputError as error:
            errors.append(str(error))
        return Report(self.results, judge(self.experiment.gates, self.results), self.notes, errors)
