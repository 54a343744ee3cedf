"""One agent, or one person, on one level with one seed."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable

import numpy as np

from gridexplore.agents.protocol import UNDECIDED, Agent, Layers
from gridexplore.agents.registry import AgentChoice
from gridexplore.levels.level import Level
from gridexplore.recording.steps import STEP, Steps
from gridexplore.runs import loop
from gridexplore.runs.loop import CURVE_COLUMNS, LoopState, Progress, Stop
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.interrupts import deferred_interrupt, hears_signals
from gridexplore.support.jit import is_compiled, specialise
from gridexplore.support.progress import growing_sizes
from gridexplore.support.seeding import agent_stream, level_stream
from gridexplore.world.model import for_python, phase_of
from gridexplore.world.sampling import draw_start

CURVE_POINTS = 1000
_FOREVER = 2**62
_INTERRUPTED = -1  # as the step to stop at
_NO_TRACE = np.empty(0, STEP)


class NullAgent:
    """Stands in for the agent when the actions come from outside the loop."""

    def begin_episode(self) -> None:
        pass

    def act(self, step: int, state: int) -> int:
        return 0

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        pass

    def layers(self, step: int) -> Layers:
        return {}


class Run:
    """A run that can be advanced by any number of steps. Pauses, Ctrl-C among them, never change its steps."""

    def __init__(self, level: Level, agent: Agent | None, episodes: int, seed: int, *, compiled: bool = True):
        """The level is the one that this seed meets: see `Level.for_run`."""
        self.level = level
        self.agent = NullAgent() if agent is None else agent
        self.episodes = episodes
        self.seed = seed
        world, marks = self.level.world, curve_marks(episodes)
        self.loop_state = LoopState(
            world.dynamics,
            self.level.solution.values,
            level_stream(seed),
            np.zeros((world.states, world.actions), np.int64),
            np.zeros((world.states, world.actions)),
            marks,
            np.zeros((len(marks), len(CURVE_COLUMNS))),
        )
        self.progress = Progress(
            0, 0, draw_start(world.dynamics, phase_of(world.dynamics, 0), self.loop_state.rng)
        )
        self._is_compiled = compiled and is_compiled(self.agent)
        self._loop: Callable[..., Progress] | None = None if self._is_compiled else loop.advance
        self._loop_input = self.loop_state if self._is_compiled else for_python(self.loop_state)
        self._running = getattr(self.agent, "running", contextlib.nullcontext)

    @classmethod
    def of(cls, level: Level, choice: AgentChoice, episodes: int, seed: int, device: str = "auto") -> "Run":
        level = level.for_run(seed)
        problem = level.world.problem(episodes)
        choice.require_fit(problem, level.label)
        agent = choice.config.build_with(problem, agent_stream(seed), level.world.observations, device)
        return cls(level, agent, episodes, seed)

    @property
    def finished(self) -> bool:
        return self.progress.episode >= self.episodes

    @property
    def phase(self) -> int:
        return self.level.world.phase(min(self.progress.episode, self.episodes - 1))

    @property
    def visits(self) -> Ints:
        """[state, action]."""
        return self.loop_state.visits

    def regret_curve(self) -> tuple[Ints, Floats]:
        """Up to 1,000 numbers of episodes, and the total regret after each."""
        passed = self.progress.marks_passed
        return self.loop_state.marks[:passed].copy(), self.loop_state.curve[:passed, 0].copy()

    def advance(
        self, steps: int = _FOREVER, *, episode: int = _FOREVER, reward_above: float = math.inf
    ) -> None:
        """Go on for some steps, until an episode is reached, or until a step pays more than a threshold."""
        self._advance(steps, episode, reward_above, _NO_TRACE)

    def trace(self, steps: int, *, episode: int = _FOREVER, reward_above: float = math.inf) -> Steps:
        """Advance, and give the steps taken."""
        trace, before = np.empty(steps, STEP), self.progress.steps
        self._advance(steps, episode, reward_above, trace)
        taken = self.progress.steps - before
        return trace if taken == steps else trace[:taken].copy()  # a slice would keep all of it alive

    def choose(self) -> int:
        """Have the agent choose its next action, which it takes when the run goes on.

        Until then, its layers are the very numbers that it chose by.
        """
        if self.progress.action == UNDECIDED:
            self.advance(0)
        return self.progress.action

    def take(self, action: int) -> Steps:
        """Take this action in place of the agent's own. The agent learns from it all the same."""
        if action not in range(self.loop_state.dynamics.actions):
            raise ValueError(f"there is no action {action}")
        self.choose()
        self.progress = self.progress._replace(action=int(action))
        return self.trace(1)

    def _advance(self, steps: int, episode: int, reward_above: float, trace: Steps) -> None:
        last_step = self.progress.steps + min(max(int(steps), 0), _FOREVER)
        stop = Stop(last_step, min(int(episode), self.episodes), float(reward_above))
        if self._loop is None:
            self._loop = specialise(loop.advance, self._loop_input, self.agent, self.progress, stop, trace)
        if not hears_signals():
            self._go(stop, trace)
            return
        with deferred_interrupt(lambda: setattr(stop, "steps", _INTERRUPTED)):
            self._go_in_pieces(stop, trace) if self._is_compiled else self._go(stop, trace)

    def _go_in_pieces(self, stop: Stop, trace: Steps) -> None:
        """Python cannot hear Ctrl-C until compiled code returns."""
        first_step, sizes = self.progress.steps, growing_sizes(1)
        while stop.steps != _INTERRUPTED:
            piece = dataclasses.replace(stop, steps=min(stop.steps, self.progress.steps + next(sizes)))
            self._go(piece, trace[self.progress.steps - first_step :])
            if (
                not self.progress.steps == piece.steps < stop.steps
                or self.progress.last_reward > stop.reward_above
            ):
                return

    def _go(self, stop: Stop, trace: Steps) -> None:
        assert self._loop
        with self._running():
            self.progress = self._loop(self._loop_input, self.agent, self.progress, stop, trace)


def final_stretch(episodes: int) -> int:
    """How many episodes `final_regret` is the mean of."""
    return -(-episodes // 10)


@functools.cache
def curve_marks(episodes: int) -> Ints:
    """Evenly spaced episode counts, one of which is where the final stretch begins."""
    points = min(episodes, CURVE_POINTS)
    marks = np.array([episodes * point // points for point in range(1, points + 1)])
    if stretch_begins := episodes - final_stretch(episodes):
        marks[np.abs(marks - stretch_begins).argmin()] = stretch_begins
    return marks
