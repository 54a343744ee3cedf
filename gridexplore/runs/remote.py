"""A stand-in for a `Run` that takes place in a worker process, as a user's code does in a race."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gridexplore.agents.protocol import Layers
from gridexplore.agents.registry import AgentChoice
from gridexplore.errors import AgentError, InputError
from gridexplore.levels.level import Level
from gridexplore.recording.steps import Steps
from gridexplore.runs.loop import Progress
from gridexplore.runs.run import Run
from gridexplore.runs.worker.process import WorkerProcess
from gridexplore.support.arrays import Floats, Ints


class RemoteRun:
    """The part of `Run` that a race uses.

    Creating one does not wait for the user's code, which may never return. The totals are kept on this side,
    so that the race can still be drawn and rewound after the worker has died.
    """

    def __init__(self, level: Level, choice: AgentChoice, episodes: int, seed: int, device: str) -> None:
        self.level, self.episodes, self._label = level, episodes, choice.label
        self.progress = Progress(0, 0, int(level.world.dynamics.start[0]))  # until the worker first answers
        self.visits: Ints = np.zeros((level.world.states, level.world.actions), np.int64)
        self.regret_by_pair: Floats = np.zeros(self.visits.shape)
        self._curve: tuple[Ints, Floats] = np.zeros(0, np.int64), np.zeros(0)
        self._worker = WorkerProcess(quiet=True)
        self._worker.submit(_create_run, level, choice, episodes, seed, device)
        self._creating = True

    @property
    def agent(self) -> "RemoteRun":
        """A race asks an agent only for its `layers`."""
        return self

    @property
    def finished(self) -> bool:
        return self.progress.episode >= self.episodes

    def regret_curve(self) -> tuple[Ints, Floats]:
        return self._curve

    def choose(self) -> None:
        self._call(Run.choose)

    def layers(self, step: int) -> Layers:
        layers: Layers = self._call(_layers, step)
        return layers

    def trace(self, steps: int, *, episode: int, reward_above: float = math.inf) -> Steps:
        taken: Steps = self._call(Run.trace, steps, episode=episode, reward_above=reward_above)
        pairs = taken["state"], taken["action"]
        np.add.at(self.visits, pairs, 1)
        np.add.at(self.regret_by_pair, pairs, taken["regret"])
        return taken

    def close(self) -> None:
        self._worker.close()

    def _call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Call `function(run, ...)` in the worker."""
        try:
            self._await_creation()
            value, self.progress, self._curve = self._worker.call(_call_on_run, function, arguments, options)
        except AgentError as error:
            raise AgentError(f"{self._label}: {error}") from None
        return value

    def _await_creation(self) -> None:
        if self._creating:
            self._creating = False
            try:
                self._worker.result()
            except (AgentError, InputError):
                self.close()  # it has no run
                raise


# The rest runs in the worker, which has one run for its whole life.

_run: Run


def _create_run(level: Level, choice: AgentChoice, episodes: int, seed: int, device: str) -> None:
    global _run
    _run = Run.of(level, choice, episodes, seed, device)


def _call_on_run(
    function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]
) -> tuple[Any, Progress, tuple[Ints, Floats]]:
    return function(_run, *arguments, **options), _run.progress, _run.regret_curve()


def _layers(run: Run, step: int) -> Layers:
    return run.agent.layers(step)
