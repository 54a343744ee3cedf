"""A loaded level: its keys, its definition in full, and the world that it compiles to."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w
from msgspec.structs import replace

from gridexplore.levels.grid import Grid
from gridexplore.levels.kind import Definition, Generated, Kind
from gridexplore.levels.kinds import to_table
from gridexplore.world.model import World

if TYPE_CHECKING:
    from gridexplore.world.solver import Solution

# Below this share of the best reward, no agent can be expected ever to see one.
_HOPELESS = 1e-6


@dataclass(frozen=True, eq=False)
class Level:
    label: str  # as the user asked for it
    keys: Kind  # as its file gave them
    definition: Definition
    world: World
    doubts: tuple[str, ...] = ()

    @classmethod
    def build(cls, label: str, keys: Kind, run_seed: int = 0) -> "Level":
        if isinstance(keys, Generated):
            drawn = keys.generate(np.random.default_rng(run_seed if keys.seed is None else keys.seed))
            definition = replace(drawn, name=keys.name, description=keys.description)
        else:
            assert isinstance(keys, Definition)
            definition = keys
        return cls(label, keys, definition, *definition.build())

    @property
    def name(self) -> str:
        return self.keys.name or self.label

    @property
    def description(self) -> str:
        return self.keys.description

    @cached_property
    def solution(self) -> "Solution":
        from gridexplore.world.solver import solve  # Numba is slow to load, and a preview does without it

        return solve(self.world)

    def for_run(self, seed: int) -> "Level":
        """The level that a run with this seed meets: itself, unless it draws on the run's seed."""
        if isinstance(self.keys, Generated) and self.keys.seed is None:
            return Level.build(self.label, self.keys, seed)
        return self

    def warnings(self) -> list[str]:
        """What the user should know before trusting a run. This solves the level."""
        found = list(self.doubts)
        if isinstance(self.definition, Grid) and self.world.bounds.ending:
            value, prize = self.solution.optimal_value(), self.world.bounds.ending[1]
            if 0 < value < _HOPELESS * prize:
                found.append(f"V* is only {value:.3g}: even the best policy almost never reaches the goal")
        return [f"{self.label}: {warning}" for warning in found]

    def table(self) -> dict[str, Any]:
        """The definition in full, as `load.level_from_table` reads it."""
        table = to_table(self.definition)
        return table | {"horizon": self.world.horizon} if isinstance(self.definition, Grid) else table

    def to_toml(self) -> str:
        return tomli_w.dumps(self.table(), multiline_strings=True)
