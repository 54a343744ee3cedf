"""`kind = "sea-chart"`: bsuite's Deep Sea (Osband et al. 2020) with each cell's actions written out."""

from typing import Annotated

import numpy as np

from gridexplore.errors import FieldError
from gridexplore.levels.kind import Built, Definition
from gridexplore.support import limits
from gridexplore.support.arrays import Ints
from gridexplore.support.options import doc
from gridexplore.world.model import World, assemble
from gridexplore.world.problem import RewardBounds
from gridexplore.world.scene import GridScene, Role, Tile

Stochastic = Annotated[bool, doc("Whether right fails with chance 1/size, and the last corners pay noise")]

_TILES = {
    "#": Tile(Role.WALL),
    ".": Tile(Role.FLOOR),
    "S": Tile(Role.START),
    "G": Tile(Role.GOAL, reward=1.0, ends=True),
}


class SeaChart(Definition, frozen=True, kw_only=True):
    """Each step sinks one row and goes left or right. Right costs 0.01/size, and pays 1 in the last column."""

    stochastic: Stochastic = False
    right: Annotated[list[str], doc("Row i has i + 1 digits: the action, 0 or 1, that goes right there")]

    def build(self) -> Built:
        size = len(self.right)
        if size < 2 or any(len(row) != i + 1 or row.strip("01") for i, row in enumerate(self.right)):
            raise FieldError("right", "expected two or more rows of 0s and 1s, of lengths 1, 2, 3, ...")
        row, column = np.tril_indices(size)
        states = len(row)
        limits.refuse_above(limits.STATES, states, "states")

        def below(to_column: Ints) -> Ints:
            # The end states are the row under the last, so that one formula numbers them too.
            return np.asarray((row + 1) * (row + 2) // 2 + np.maximum(to_column, 0))

        goes_right = np.array([int(digit) for digit in "".join(self.right)])
        right_pair, left_pair = 2 * np.arange(states) + goes_right, 2 * np.arange(states) + 1 - goes_right
        cost, fails = 0.01 / size, self.stochastic / size
        right_reward = (column == size - 1) - cost
        noisy = self.stochastic & (row == size - 1) & ((column == 0) | (column == size - 1))
        dynamics = assemble(
            states,
            2,
            size,
            pair=np.concatenate([left_pair, right_pair, right_pair]),
            successor=np.concatenate([below(column - 1), below(column + 1), below(column)]),
            chance=np.repeat([1, 1 - fails, fails], states),
            reward=np.concatenate([np.zeros(states), right_reward, right_reward]),
            sd=np.tile(noisy, 3),
        )
        bounds = RewardBounds((-cost, 0.0), (-cost, 1 - cost), noise=float(self.stochastic))
        return Built(World(dynamics, bounds, ("action 1", "action 2"), _scene(size)))


def _scene(size: int) -> GridScene:
    rows = ["S", *("." * length for length in range(2, size + 1)), "." * size + "G"]
    cell = np.stack(np.tril_indices(size + 1), axis=1)
    padded = tuple(row.ljust(size + 1, "#") for row in rows)
    return GridScene(padded, _TILES, cell, np.zeros(len(cell), np.int64), compass=False)
