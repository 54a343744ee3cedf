"""What an agent may know of a level before it has taken a step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridexplore.support.arrays import Floats

Observation = Literal["one-hot", "coordinates", "image", "tv"]


class RewardBounds(NamedTuple):
    """Limits on mean rewards. They follow from the kinds of tile or arm in play, not from their places."""

    ongoing: tuple[float, float]  # of a step after which the episode may go on
    ending: tuple[float, float] | None  # of a step that ends it, if there is such a step
    pickups: float = 0.0  # all that can be collected once an episode, on top
    noise: float = 0.0  # the largest deviation of Gaussian noise on a reward
    payouts: tuple[float, float] | None = None  # of single rewards, where these lie outside the means

    @classmethod
    def spanning(
        cls, ongoing: Sequence[float], ending: Sequence[float], *, pickups: float = 0.0, noise: float = 0.0
    ) -> "RewardBounds":
        """The tightest bounds on the given rewards. One of the two lists may be empty."""
        ongoing = ongoing or ending
        return cls(
            (min(ongoing), max(ongoing)), (min(ending), max(ending)) if ending else None, pickups, noise
        )


@dataclass(frozen=True, eq=False)
class Problem:
    states: int
    actions: int
    horizon: int
    episodes: int
    bounds: RewardBounds
    branching: int  # room to leave for the successors of one state
    observation_shapes: Mapping[Observation, tuple[int, ...]]  # of the kinds that this level offers
    features: Floats | None = None  # [state, action, feature], read-only
    dial: bool = False  # whether the actions are evenly spaced positions, in order
    observe: Callable[[Observation], NDArray[np.float32]] | None = None  # for users' agents: see `Observer`

    @property
    def reward_range(self) -> tuple[float, float]:
        ongoing, ending, pickups, *_ = self.bounds
        ending = ending or ongoing
        return min(ongoing[0], ending[0]), max(ongoing[1] + pickups, ending[1])

    @property
    def reward_support(self) -> tuple[float, float] | None:
        """The range of single rewards, unless Gaussian noise leaves them unbounded."""
        return None if self.bounds.noise else self.bounds.payouts or self.reward_range

    @property
    def reward_width(self) -> float:
        """Twice a reward's sub-Gaussian scale, so 1 for rewards in [0, 1]. Bonuses are multiples of it."""
        low, high = self.reward_support or (-self.bounds.noise, self.bounds.noise)
        return float(high - low) or 1.0

    def return_ceiling(self) -> Floats:
        """The most that can still be collected from each step on."""
        ceiling: Floats = self._extreme_returns(side=1).max(axis=0) + self.bounds.pickups
        return ceiling

    def return_floor(self) -> Floats:
        """The least that can still be collected from each step on."""
        floor: Floats = self._extreme_returns(side=0).min(axis=0)
        return floor

    def _extreme_returns(self, side: int) -> Floats:
        """[way, step]: running out of time, and where an episode can end, ending it last or at once."""
        steps_left = np.arange(self.horizon, 0, -1.0)
        ongoing = self.bounds.ongoing[side]
        ways = [ongoing * steps_left]
        if self.bounds.ending:
            ending = self.bounds.ending[side]
            ways += [ongoing * (steps_left - 1) + ending, np.full(self.horizon, ending)]
        return np.array(ways)
