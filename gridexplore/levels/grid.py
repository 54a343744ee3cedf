"""`kind = "grid"`: a map of tiles."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from msgspec import UNSET

from gridexplore.errors import FieldError
from gridexplore.levels.kind import Built, Definition, Horizon
from gridexplore.levels.moves import COMPASS, Moves, find_moves, steps_to_goal
from gridexplore.levels.tiles import TileMap, TileRule, open_ended_rows, read_map, trim
from gridexplore.support.options import Probability, doc
from gridexplore.world.model import Dynamics, World, assemble
from gridexplore.world.problem import RewardBounds
from gridexplore.world.scene import GridScene, Role

GridHorizon = Annotated[Horizon | None, doc("Steps in an episode; four times the way to G, at least 20")]
Slip = Annotated[Probability, doc("Chance of moving at a right angle instead, half to each side")]
StepReward = Annotated[float, doc("Added to every step, the last one too")]


class Grid(Definition, frozen=True, kw_only=True):
    horizon: GridHorizon = None
    slip: Slip = 0.0
    step_reward: StepReward = 0.0
    tv: Annotated[
        Literal["passive", "switched"], doc("Whether a screen's picture changes by itself, or on moving up")
    ] = "passive"
    map: Annotated[str, doc("The tiles, one row to a line")]
    tiles: Annotated[dict[str, TileRule], doc("New tiles, and changes to default ones, by character")] = {}  # noqa: RUF012

    def build(self) -> Built:
        tile_map = read_map(self.map, self.tiles)
        moves = find_moves(tile_map)
        horizon, warnings = self._settle_horizon(tile_map, moves)
        tv_switch = np.full(moves.states, COMPASS.index("up")) if self.tv == "switched" else None
        scene = GridScene(
            *tile_map, moves.cell, moves.inventory, moves.inventories, moves.coins, tv_switch=tv_switch
        )
        world = World(self._dynamics(moves, horizon), self._bounds(tile_map), COMPASS, scene)
        return Built(world, (*warnings, *self._doubts(tile_map)))

    def _doubts(self, tile_map: TileMap) -> Iterator[str]:
        goal = self.tiles.get("G")
        if goal and goal.ends is False and not goal.to_start:
            yield "G does not end the episode, since its entry in [tiles] has ends = false"
        # A change to a default tile, such as H, also applies to its small letter.
        used = {char.upper() for char, tile in tile_map.tiles.items() if tile.role is not Role.CUSTOM}
        changes = {char for char in used & self.tiles.keys() if self.tiles[char].ends is UNSET}
        if unused := [char for char in self.tiles if char not in tile_map.tiles and char not in changes]:
            yield f"[tiles] defines {', '.join(map(repr, unused))}, which the map does not have"
        for char in sorted(self.tiles.keys() & tile_map.tiles.keys() & {"g", "h"}):
            is_own = tile_map.tiles[char].role is Role.CUSTOM and self.tiles[char].ends is UNSET
            if is_own and char.upper() not in tile_map.tiles:
                yield f"{char} is not {char.upper()} but a tile of your own, so it does not end the episode"
        if " " in tile_map.tiles and (short := open_ended_rows(trim(self.map).rows)):
            yield f"row {short[0] + 1} is short, so it ends in wall; for floor at a row's end, write . for a space"

    def _dynamics(self, moves: Moves, horizon: int) -> Dynamics:
        """A move in one direction is an outcome of three actions: that one, and the two that can slip into it."""
        state, direction = np.divmod(moves.move, 4)
        turns = {0: 1 - self.slip, 1: self.slip / 2, 3: self.slip / 2} if self.slip else {0: 1.0}
        return assemble(
            moves.states,
            4,
            horizon,
            pair=np.concatenate([state * 4 + (direction + turn) % 4 for turn in turns]),
            successor=np.tile(moves.landing, len(turns)),
            chance=np.concatenate([moves.share * chance for chance in turns.values()]),
            reward=np.tile(moves.reward + self.step_reward, len(turns)),
            start=moves.starts,
            start_chance=1 / len(moves.starts),
        )

    def _settle_horizon(self, tile_map: TileMap, moves: Moves) -> tuple[int, tuple[str, ...]]:
        """The horizon, given or by default, and a warning if it is too short for some of the starts."""
        roles = {tile.role for tile in tile_map.tiles.values()}
        if Role.GOAL not in roles:
            if self.horizon is None:
                raise FieldError("map", "has no goal; mark one with G, or give a horizon")
            return self.horizon, ()
        by_start = steps_to_goal(moves)
        needed = [steps for steps in by_start if steps is not None]
        if not needed:
            raise FieldError("map", f"the goal cannot be reached{_obstacle(roles, moves)}")
        horizon = self.horizon or max(20, 4 * max(needed))
        if horizon < min(needed):
            raise FieldError("horizon", f"{horizon} is too short: the goal needs {min(needed)} steps")
        stranded = len(by_start) - sum(steps <= horizon for steps in needed)
        warning = f"{stranded} of {len(by_start)} starts cannot reach a goal in {horizon} steps"
        return horizon, (warning,) if stranded else ()

    def _bounds(self, tile_map: TileMap) -> RewardBounds:
        ongoing, ending, pickups = [self.step_reward], list[float](), 0.0
        for char, tile in tile_map.tiles.items():
            if tile.role is Role.COIN and tile.reward >= 0:
                pickups += tile.reward * sum(row.count(char) for row in tile_map.rows)
            else:
                (ending if tile.ends else ongoing).append(self.step_reward + tile.reward)
        return RewardBounds.spanning(ongoing, ending, pickups=pickups)


def _obstacle(roles: set[Role], moves: Moves) -> str:
    """The end of the message that the goal cannot be reached."""
    if Role.DOOR not in roles or any(inventory.has_key for inventory in moves.inventories):
        return " from any start"
    if Role.KEY not in roles:
        return ": there is a door but no key"
    return ": the key lies behind its own door, or is walled off"
