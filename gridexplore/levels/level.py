"""A loaded level: its keys, its definition in full, and the world that it compiles to."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w
from msgspec.structs import replace

from gridexplore.levels.grid import Grid
from gridexplore.levels.kind import Definition, Generated, Kind
from gridexplore.levels.kinds import to_table
from gridexplore.support.labels import join_options, split_options
from gridexplore.support.seeding import label_stream
from gridexplore.world.model import World
from gridexplore.world.problem import Problem
from gridexplore.world.relabel import Labels, draw_labels, relabel
from gridexplore.world.scene import ArmsScene, GridScene, Role

if TYPE_CHECKING:
    from gridexplore.world.solver import Solution

# Below this share of the best reward, no agent can be expected ever to see one.
_HOPELESS = 1e-6


@dataclass(frozen=True, eq=False)
class Level:
    label: str  # as the user asked for it
    keys: Kind  # as its file gave them
    definition: Definition
    _world: World | None  # None after `release`
    doubts: tuple[str, ...] = ()
    path: Path | None = None  # of a user's file
    shuffles: bool = False  # whether each run meets it under labels of its own
    labels: Labels | None = None  # if `world` is the definition's, relabelled

    @classmethod
    def build(cls, label: str, keys: Kind) -> "Level":
        if isinstance(keys, Generated):
            drawn = keys.generate(np.random.default_rng(keys.seed or 0))
            definition = replace(drawn, name=keys.name, description=keys.description)
        else:
            assert isinstance(keys, Definition)
            definition = keys
        return cls(label, keys, definition, *definition.build())

    @property
    def name(self) -> str:
        return self.keys.name or self.label

    @property
    def reference(self) -> str:
        """A label that finds this level from the current folder, as one from a suite may not."""
        return join_options(str(self.path), split_options(self.label)[1]) if self.path else self.label

    @property
    def description(self) -> str:
        return self.keys.description

    @property
    def world(self) -> World:
        if (world := self._world) is None:
            world = vars(self)["_world"] = self.definition.build().world
        return world

    def problem(self, episodes: int) -> Problem:
        """The same as `world.problem`, but it does not rebuild a world that has been released."""
        return dataclasses.replace(self._problem, episodes=episodes)

    @cached_property
    def _problem(self) -> Problem:
        return self.world.problem(1)

    def release(self) -> None:
        """Free the world and its solution, which may take gigabytes. Each is made again when it is next used."""
        vars(self).pop("solution", None)
        if self.labels is None:
            vars(self).update(_problem=self._problem, _world=None)

    @cached_property
    def solution(self) -> "Solution":
        from gridexplore.world.solver import solve  # Numba is slow to load, and a preview does without it

        return solve(self.world)

    def for_run(self, seed: int) -> "Level":
        """The level that a run with this seed meets: itself, unless it draws on the run's seed."""
        level = self
        if isinstance(self.keys, Generated) and self.keys.seed is None:
            level = Level.build(self.label, replace(self.keys, seed=seed))
        return level.relabelled(draw_labels(level.world, label_stream(seed))) if self.shuffles else level

    def shuffling(self) -> "Level":
        return dataclasses.replace(self, shuffles=True)

    def relabelled(self, labels: Labels) -> "Level":
        return dataclasses.replace(self, _world=relabel(self.world, labels), shuffles=False, labels=labels)

    def rearranged(self, seed: int) -> "Level":
        """A fresh draw of a generated level, or a bandit with its arms shuffled. Others stay as they are."""
        if not isinstance(self.keys, Generated):
            keys: Kind = self.definition.shuffled(np.random.default_rng(seed))
        elif "seed" not in split_options(self.label)[1]:
            keys = replace(self.keys, seed=seed)
        else:
            keys = self.keys
        return (
            self if keys is self.keys else dataclasses.replace(Level.build(self.label, keys), path=self.path)
        )

    def __getstate__(self) -> dict[str, Any]:
        """A worker solves the level again, which is cheaper than sending it V*."""
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return fields | {"_world": self.world}

    def warnings(self) -> list[str]:
        """What the user should know before trusting a run. This solves the level."""
        found = list(self.doubts)
        if isinstance(self.definition, Grid) and self.world.bounds.ending:
            value, prize = self.solution.optimal_value(), self.world.bounds.ending[1]
            if 0 < value < _HOPELESS * prize:
                found.append(f"V* is only {value:.3g}: even the best policy almost never reaches the goal")
        if self._is_trivial():
            found.append(
                "every policy is as good as any other, so regret is always 0; is a reward out of reach?"
            )
        return [f"{self.label}: {warning}" for warning in found]

    def _is_trivial(self) -> bool:
        """Generated levels, and maps with a G, are known to be solvable."""
        world, scene = self.world, self.world.scene
        has_goal = isinstance(scene, GridScene) and any(
            tile.role is Role.GOAL for tile in scene.tiles.values()
        )
        if isinstance(self.keys, Generated) or has_goal or isinstance(scene, ArmsScene):
            return False
        uniform = np.full((world.states, world.actions), 1 / world.actions)
        return self.solution.shortfall(uniform) <= 1e-12 * abs(self.solution.optimal_value())

    def table(self) -> dict[str, Any]:
        """The definition in full, as `load.level_from_table` reads it."""
        table = to_table(self.definition)
        return table | {"horizon": self._problem.horizon} if isinstance(self.definition, Grid) else table

    def to_toml(self) -> str:
        return tomli_w.dumps(self.table(), multiline_strings=True)
