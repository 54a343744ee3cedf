"""A task is the unit of work in a bench: some seeds of one entry.

Its outcomes depend on nothing but the task, so they are the same wherever it runs and whatever runs beside it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gridexplore.experiments.experiment import Entry, Settings
from gridexplore.recording.steps import STEP
from gridexplore.support import limits

WORK_PER_TASK = 4_000_000  # in steps of a small table, or about a fifth of a second
_PROCESS_BYTES = 250_000_000  # Python, NumPy and Numba
_TORCH_BYTES = 500_000_000


class Task(NamedTuple):
    row: int  # the entry's place in the experiment
    entry: Entry
    seeds: Sequence[int]
    settings: Settings
    records: bool  # whether each run's replay is wanted

    @property
    def needs_process(self) -> bool:
        """Built-in compiled agents release the GIL, so they run on threads, which start at once."""
        return self.entry.agent.runs_user_code or self.entry.agent.config.neural

    @property
    def needs_gpu(self) -> bool:
        return self.entry.agent.config.neural and self.settings.device != "cpu"

    def memory_bytes(self) -> int:
        """An estimate of the most memory that the task takes. What a user's code allocates is not known."""
        problem, config = self.entry.problem, self.entry.agent.config
        solution = 8 * problem.states * problem.horizon
        dynamics = 32 * min(problem.states * problem.actions * problem.branching, limits.OUTCOMES)
        recorded_steps = min(problem.episodes * problem.horizon, limits.REPLAY_STEPS) * self.records
        run = (
            config.table_bytes(problem) + 3 * STEP.itemsize * recorded_steps
        )  # saving a tape copies it twice
        runs = len(self.seeds) * run + _TORCH_BYTES if config.neural else run
        return solution + dynamics + runs + _PROCESS_BYTES * self.needs_process


def split(row: int, entry: Entry, seeds: Sequence[int], settings: Settings, records: bool) -> Iterator[Task]:
    """Share out the seeds of an entry that have yet to run."""
    if entry.agent.config.neural:
        # Rounding depends on which seeds train together, so a batch that lacks any seed runs again whole.
        size, wanted = _batch_size(entry, settings), set(seeds)
        batches = (settings.seeds[first : first + size] for first in range(0, len(settings.seeds), size))
        return (Task(row, entry, batch, settings, records) for batch in batches if wanted.intersection(batch))
    alone = records or entry.agent.runs_user_code or settings.evaluates_policies
    size = 1 if alone else min(max(WORK_PER_TASK // work_of_run(entry), 1), 100)
    return (Task(row, entry, seeds[i : i + size], settings, records) for i in range(0, len(seeds), size))


def _batch_size(entry: Entry, settings: Settings) -> int:
    """How many seeds of a neural agent train together. Free memory plays no part, so that results repeat."""
    if (
        entry.agent.runs_user_code
    ):  # its modules are called one by one anyway, and one seed's fault stops a batch
        return 1
    most = 256 if settings.device in ("cuda", "mps") else 16
    return min(max(limits.AGENT_BYTES // entry.agent.config.table_bytes(entry.problem), 1), most)


def work_of_run(entry: Entry) -> int:
    """A rough cost of one run, in the units of `WORK_PER_TASK`."""
    problem = entry.problem
    return entry.episodes * problem.horizon * (1 + problem.states * problem.actions // 100)
