"""The order in which a bench's tasks run, and the release of each level once its tasks are done."""

import contextlib
import threading
from collections import Counter
from collections.abc import Callable, Sequence

from gridexplore.experiments.cluster import run_on_cluster
from gridexplore.experiments.local import Finished, run_here
from gridexplore.experiments.task import Task


def run_tasks(
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None,
    stop: threading.Event,
    quiet: bool,
    show_status: Callable[[str], None],
) -> Finished:
    """Yield each task with its outcomes as it ends, or raise StoppedError once `stop` is set.

    The tasks must be given level by level. With a `scheduler` address they run on that Dask cluster.
    """
    levels = {level: rank for rank, level in enumerate(dict.fromkeys(task.entry.level for task in tasks))}

    def stage(task: Task) -> tuple[bool, bool, str, int]:
        """Neural batches take longest, so they go first. A user's agent needs new processes, so its runs stay
        together. Then comes one level at a time, so that few are in memory at once."""
        agent = task.entry.agent
        user_agent = agent.label if agent.runs_user_code else ""
        return not agent.config.neural, not user_agent, user_agent, levels[task.entry.level]

    # Within a stage the order is by seed, so that all the curves on the screen grow together.
    ordered = sorted(tasks, key=lambda task: (stage(task), task.seeds[0]))
    tasks_left = Counter(map(stage, ordered))
    finished = (
        run_on_cluster(ordered, scheduler, stop, show_status)
        if scheduler
        else run_here(ordered, jobs, stop, quiet)
    )
    with contextlib.closing(finished):
        for task, outcomes in finished:
            yield task, outcomes
            tasks_left[stage(task)] -= 1
            if not tasks_left[stage(task)]:
                task.entry.level.release()
