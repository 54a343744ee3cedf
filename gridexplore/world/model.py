"""The finite-horizon MDP as sparse arrays.

The outcomes of state s and action a are entries `first[s * actions + a]` up to the next pair's first.
A successor numbered `states` or above is an end state. Chances, rewards and starts may differ by phase,
and `schedule` gives the phase of each `period` of episodes, repeating when it runs out.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gridexplore.support import limits
from gridexplore.support.arrays import Floats, Indices, Ints
from gridexplore.world.observations import Observations
from gridexplore.world.problem import Problem, RewardBounds
from gridexplore.world.scene import ArmsScene, Scene

T = TypeVar("T", bound=NamedTuple)


class Dynamics(NamedTuple):
    states: int
    actions: int
    horizon: int
    first: Indices  # [pair + 1]
    successor: Indices  # [outcome]
    chance: Floats  # [phase, outcome]
    reward: Floats  # [phase, outcome], the mean
    sd: Floats  # [outcome], of Gaussian noise on the reward
    start: Indices  # [start]
    start_chance: Floats  # [phase, start]
    schedule: Ints
    period: int


def assemble(
    states: int,
    actions: int,
    horizon: int,
    *,
    pair: ArrayLike,
    successor: ArrayLike,
    chance: ArrayLike,
    reward: ArrayLike,
    sd: ArrayLike = 0.0,
    start: ArrayLike = (0,),
    start_chance: ArrayLike = 1.0,
    schedule: ArrayLike = (0,),
    period: int = 1,
) -> Dynamics:
    """Dynamics from outcomes in any order. Arrays without a phase axis hold in every phase."""
    pair, start, schedule = np.asarray(pair), np.array(start, np.uint32), np.array(schedule, np.int64)
    phases = int(schedule.max()) + 1
    limits.refuse_above(limits.OUTCOMES, phases * len(pair), "outcomes")
    limits.refuse_above(limits.SOLVED_VALUES, phases * states * horizon, "states × horizon")
    by_phase = (phases, len(pair))
    possible = np.flatnonzero(np.broadcast_to(chance, by_phase).any(axis=0))
    order = possible[np.argsort(pair[possible], kind="stable")]

    def arrange(values: ArrayLike, shape: tuple[int, ...]) -> Floats:
        return np.broadcast_to(np.asarray(values, np.float64), shape).take(order, axis=-1)

    return Dynamics(
        states,
        actions,
        horizon,
        first=np.searchsorted(pair[order], np.arange(states * actions + 1)).astype(np.uint32),
        successor=np.asarray(successor, np.uint32)[order],
        chance=arrange(chance, by_phase),
        reward=arrange(reward, by_phase),
        sd=arrange(sd, pair.shape),
        start=start,
        start_chance=np.full((phases, len(start)), start_chance, np.float64),
        schedule=schedule,
        period=period,
    )


def phase_of(dynamics: Dynamics, episode: int) -> int:
    """The phase in which an episode falls."""
    if len(dynamics.schedule) == 1:
        return 0
    phase: int = dynamics.schedule[episode // dynamics.period % len(dynamics.schedule)]
    return phase


def for_python(arrays: T) -> T:
    """The same tuple for uncompiled code: memory views index faster, and give Python's own numbers."""

    def view(field: Any) -> Any:
        if isinstance(field, Dynamics):
            return for_python(field)
        return field.data if isinstance(field, np.ndarray) else field

    return arrays._make(map(view, arrays))


def _read_only(array: Floats) -> Floats:
    """A view that no agent can write to, or make writable again."""
    return np.asarray(array.data.toreadonly())


@dataclass(frozen=True, eq=False)
class World:
    dynamics: Dynamics
    bounds: RewardBounds
    action_names: tuple[str, ...]
    scene: Scene
    features: Floats | None = None  # [state, action, feature]

    @property
    def states(self) -> int:
        return self.dynamics.states

    @property
    def actions(self) -> int:
        return self.dynamics.actions

    @property
    def horizon(self) -> int:
        return self.dynamics.horizon

    @property
    def ordinary_reward(self) -> float:
        """A step that pays more than this has found something."""
        return min(self.bounds.ongoing[1], 0.0)

    def problem(self, episodes: int) -> Problem:
        return Problem(
            self.states,
            self.actions,
            self.horizon,
            episodes,
            self.bounds,
            self._branching,
            self.observations.shapes,
            None if self.features is None else _read_only(self.features),
            dial=isinstance(self.scene, ArmsScene) and self.scene.dial,
        )

    @cached_property
    def observations(self) -> Observations:
        return Observations(self.scene, self.states)

    @cached_property
    def _branching(self) -> int:
        """Never below a grid's four, so that it tells an agent next to nothing."""
        dynamics = self.dynamics
        if self.horizon == 1 and dynamics.successor.min() >= self.states:
            return 4
        state = np.arange(self.states).repeat(np.diff(dynamics.first[:: self.actions]))
        links = np.unique(state * (self.states + 1) + np.minimum(dynamics.successor, self.states))
        return max(4, int(np.bincount(links // (self.states + 1)).max()))

    def phase(self, episode: int) -> int:
        return int(phase_of(self.dynamics, episode))

    def mean_rewards(self, episode: int = 0) -> Floats:
        """[state, action]."""
        dynamics, phase = self.dynamics, self.phase(episode)
        by_pair: Floats = np.add.reduceat(
            dynamics.chance[phase] * dynamics.reward[phase], dynamics.first[:-1]
        )
        return by_pair.reshape(self.states, self.actions)

    def phase_shares(self, episodes: int) -> Floats:
        """The share of the first `episodes` episodes that falls in each phase."""
        schedule, period = self.dynamics.schedule, self.dynamics.period
        laps, rest = divmod(episodes, period * len(schedule))
        lengths = laps * period + np.clip(rest - period * np.arange(len(schedule)), 0, period)
        return np.bincount(schedule, lengths) / float(episodes)
