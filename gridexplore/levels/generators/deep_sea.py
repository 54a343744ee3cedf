"""`kind = "deep-sea"`: a sea whose actions are shuffled in every cell, once per level seed."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from gridexplore.levels.kind import Generated
from gridexplore.levels.sea import SeaChart, Stochastic


class DeepSea(Generated, frozen=True, kw_only=True):
    size: Annotated[int, Meta(ge=2, le=500, description="Rows, columns and steps")] = 10
    stochastic: Stochastic = False

    def generate(self, rng: np.random.Generator) -> SeaChart:
        right = ["".join(rng.choice(["0", "1"], length)) for length in range(1, self.size + 1)]
        return SeaChart(stochastic=self.stochastic, right=right)
