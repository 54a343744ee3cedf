"""Several seeds of one neural agent, stepped together so that they train as one batched network."""

from collections.abc import Callable, Sequence

import numpy as np

from gridexplore.agents.deep.config import NeuralConfig
from gridexplore.agents.deep.devices import resolve_device
from gridexplore.agents.registry import AgentChoice
from gridexplore.levels.level import Level
from gridexplore.recording.steps import STEP, Steps
from gridexplore.runs.run import Run
from gridexplore.support import limits
from gridexplore.support.interrupts import deferred_interrupt
from gridexplore.support.seeding import agent_stream

BATCH_BYTES = 4 * limits.AGENT_BYTES


class RunBatch:
    """Advance the batch, never one of its runs. Pausing at any step leaves the trajectories as they are."""

    def __init__(
        self,
        level: Level | Sequence[Level],
        choice: AgentChoice,
        episodes: int,
        seeds: Sequence[int],
        device: str,
    ) -> None:
        """`level` may be a list with one level for each seed. These must all be of one size."""
        assert isinstance(choice.config, NeuralConfig)
        levels = [level.for_run(seed) for seed in seeds] if isinstance(level, Level) else level
        problems = [each.world.problem(episodes) for each in levels]
        if len({(problem.states, problem.actions, problem.horizon) for problem in problems}) != 1:
            raise ValueError("a batch needs one or more levels, all of one size and horizon")
        choice.require_fit(problems[0], levels[0].label)
        needed = len(seeds) * choice.config.table_bytes(problems[0])
        limits.refuse_above(BATCH_BYTES, needed, f"bytes for {len(seeds):,} seeds of {choice.label}")
        self._seed_batch = choice.config.build_seed_batch(
            resolve_device(device),
            problems[0],
            [each.world.observations for each in levels],
            [agent_stream(seed) for seed in seeds],
        )
        self.runs = [
            Run(each, agent, episodes, seed)
            for each, agent, seed in zip(levels, self._seed_batch.agents, seeds, strict=True)
        ]
        self._running = list(range(len(seeds)))
        self._read()

    @property
    def finished(self) -> bool:
        return not self._running

    def advance(self, steps: int) -> None:
        """Every unfinished seed takes up to this many steps."""
        self._step(steps, lambda index: self.runs[index].advance(1))

    def trace(self, steps: int) -> list[Steps]:
        """Advance, and give the steps that each seed took."""
        taken: list[list[bytes]] = [[] for _ in self.runs]
        self._step(steps, lambda index: taken[index].append(self.runs[index].trace(1).tobytes()))
        # NumPy joins many small record arrays slowly.
        return [np.frombuffer(bytearray().join(rows), STEP) for rows in taken]

    def _step(self, steps: int, step_run: Callable[[int], None]) -> None:
        interrupts: list[bool] = []  # Ctrl-C waits until every seed has taken the step
        with deferred_interrupt(lambda: interrupts.append(True)), self._seed_batch.running():
            while steps > 0 and self._running and not interrupts:
                for index in self._running:
                    step_run(index)
                self._finish_step()
                steps -= 1

    def _finish_step(self) -> None:
        self._seed_batch.learn()
        for index in [index for index in self._running if self.runs[index].finished]:
            self._running.remove(index)
            self._seed_batch.retire(index)
        self._read()

    def _read(self) -> None:
        self._seed_batch.read([run.progress.state for run in self.runs])
