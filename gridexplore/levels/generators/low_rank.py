"""`kind = "low-rank"`: a linear MDP with far more states than features."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from gridexplore.errors import FieldError
from gridexplore.levels.kind import Generated, Horizon
from gridexplore.levels.mdp import LinearMdp
from gridexplore.support.options import doc


class LowRank(Generated, frozen=True, kw_only=True):
    """The states are split into zones, one for each feature. Feature i leads to a random state of zone i.

    Only the last feature pays. In each state, one random action usually leads to the next zone, and the
    others to a random earlier one.
    """

    states: Annotated[int, Meta(ge=2, le=600, description="Shared out among the zones")] = 120
    actions: Annotated[int, Meta(ge=2, le=20, description="Actions in each state")] = 4
    dimensions: Annotated[int, Meta(ge=2, le=50, description="Features, and so zones")] = 6
    horizon: Annotated[Horizon, doc("Steps in an episode")] = 12

    def generate(self, rng: np.random.Generator) -> LinearMdp:
        size = self.dimensions
        if self.states < size:
            raise FieldError("states", f"expected at least {size}, one for each dimension")
        zone = np.arange(self.states) * size // self.states
        features = np.zeros((self.states, self.actions, size))
        for state, here in enumerate(zone.tolist()):
            climber = rng.integers(self.actions)
            for action in range(self.actions):
                share = rng.integers(70, 96) / 100
                aim = min(here + 1, size - 1) if action == climber else rng.integers(max(here, 1))
                features[state, action, aim] += share
                features[state, action, max(here - 1, 0)] += round(1 - share, 2)
        members = zone == np.arange(size)[:, None]
        return LinearMdp(
            horizon=self.horizon,
            weights=[0.0] * (size - 1) + [1.0],
            destinations=(members / members.sum(axis=1, keepdims=True)).tolist(),
            features=features.clip(0, 1).tolist(),
        )
