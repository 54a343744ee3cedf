"""Random maps: mazes, rooms and lakes. Each is built around a way from the start to the goal."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from gridexplore.errors import FieldError
from gridexplore.levels.grid import Grid, GridHorizon, Slip, StepReward
from gridexplore.levels.kind import Generated
from gridexplore.levels.tiles import TileRule
from gridexplore.support.options import Probability, doc

Chars = NDArray[np.str_]
Size = Annotated[int, Meta(ge=3, le=700, description="Rows and columns")]


class RandomGrid(Generated, frozen=True, kw_only=True):
    """The start is at the top left and the goal at the bottom right."""

    size: Size = 11
    horizon: GridHorizon = None
    slip: Slip = 0.0
    step_reward: StepReward = 0.0

    def _grid(self, cells: Chars, tiles: dict[str, TileRule] | None = None) -> Grid:
        cells[0, 0], cells[-1, -1] = "S", "G"
        text = "".join("".join(row) + "\n" for row in cells.tolist())
        return Grid(
            horizon=self.horizon, slip=self.slip, step_reward=self.step_reward, map=text, tiles=tiles or {}
        )


class Maze(RandomGrid, frozen=True, kw_only=True):
    decoy: Annotated[float, doc("If not 0, a dead end near the start pays this and ends the episode")] = 0.0

    def generate(self, rng: np.random.Generator) -> Grid:
        junctions = (self.size + 1) // 2
        cells = np.full((self.size, self.size), "#")
        cells[::2, ::2] = "."
        for (row, column), (next_row, next_column) in _spanning_tree(junctions, rng):
            cells[row + next_row, column + next_column] = "."
        # With an even size the last row and column are wall, so open a way through them to the goal.
        cells[2 * junctions - 2, 2 * junctions - 2 :] = "."
        if not self.decoy:
            return self._grid(cells)
        cells[_spot_for_decoy(cells)] = "x"
        return self._grid(cells, {"x": TileRule(reward=self.decoy, ends=True)})


class Rooms(RandomGrid, frozen=True, kw_only=True):
    size: Size = 14
    rooms: Annotated[int, Meta(ge=1, description="Rooms along each side")] = 3

    def generate(self, rng: np.random.Generator) -> Grid:
        if self.size < 2 * self.rooms - 1:
            raise FieldError("size", f"{self.rooms} rooms a side need at least {2 * self.rooms - 1}")
        # Room i lies between walls i and i + 1; the outermost are just off the map.
        walls = np.linspace(-1, self.size, self.rooms + 1).astype(int)
        cells = np.full((self.size, self.size), ".")
        cells[walls[1:-1], :] = cells[:, walls[1:-1]] = "#"
        for room, neighbour in _spanning_tree(self.rooms, rng):
            doorway = [
                rng.integers(walls[a] + 1, walls[a + 1]) if a == b else walls[max(a, b)]
                for a, b in zip(room, neighbour, strict=True)
            ]
            cells[tuple(doorway)] = "."
        return self._grid(cells)


class Lake(RandomGrid, frozen=True, kw_only=True):
    size: Size = 6
    slip: Slip = 0.2
    holes: Annotated[Probability, doc("The chance of a hole in each cell off one safe path")] = 0.2

    def generate(self, rng: np.random.Generator) -> Grid:
        cells = np.where(rng.random((self.size, self.size)) < self.holes, "H", ".")
        goes_down = rng.permutation(np.repeat([0, 1], self.size - 1))
        cells[goes_down.cumsum(), (1 - goes_down).cumsum()] = "."
        return self._grid(cells)


def _neighbours(cell: tuple[int, int], size: int) -> list[tuple[int, int]]:
    row, column = cell
    around = [(row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)]
    return [(r, c) for r, c in around if 0 <= r < size and 0 <= c < size]


def _spanning_tree(size: int, rng: np.random.Generator) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The edges of a random depth-first walk that reaches every point of a square lattice."""
    path, seen, edges = [(0, 0)], {(0, 0)}, []
    while path:
        if fresh := [cell for cell in _neighbours(path[-1], size) if cell not in seen]:
            chosen = fresh[int(rng.random() * len(fresh))]
            edges.append((path[-1], chosen))
            seen.add(chosen)
            path.append(chosen)
        else:
            path.pop()
    return edges


def _spot_for_decoy(cells: Chars) -> tuple[int, int]:
    """The wall cell that is the fewest steps from the start. A decoy there blocks no corridor."""
    size = len(cells)
    queue = [(0, 0)]
    for cell in queue:
        for neighbour in _neighbours(cell, size):
            if cells[neighbour] == "#" and cell != (0, 0):
                return neighbour
            if cells[neighbour] != "#" and neighbour not in queue:
                queue.append(neighbour)
    raise AssertionError("every maze has a wall")
