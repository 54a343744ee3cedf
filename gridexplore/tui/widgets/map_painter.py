"""Drawing a picture at some zoom, scrolled so that one cell stays in view."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from gridexplore.rendering.board import Paint, Picture
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.view import Cell


class Zoom(NamedTuple):
    """A tile is `width` by `height` characters, and covers `squeeze` by `squeeze` cells."""

    width: int
    height: float
    squeeze: int = 1

    def size(self, shape: Cell) -> Cell:
        """Columns and lines for a whole map."""
        rows, columns = (-(-side // self.squeeze) for side in shape)
        return columns * self.width, int(np.ceil(rows * self.height))


def zooms(styles: TextStyles) -> list[Zoom]:
    """Every zoom, from the largest tiles to the smallest. Half-height tiles need full colour."""
    far = 0.5 if styles.colours == "full" else 1
    near = [Zoom(2 * height, height) for height in (5, 4, 3, 2, 1)]
    return near + [Zoom(1, far, squeeze) for squeeze in (1, 2, 3, 4, 6, 8, 12, 16, 32, 64)]


def fitting_zoom(styles: TextStyles, shape: Cell, width: int, height: int) -> int:
    """The index of the largest zoom at which the whole map shows."""
    sizes = [zoom.size(shape) for zoom in zooms(styles)]
    return next((i for i, size in enumerate(sizes) if size[0] <= width and size[1] <= height), len(sizes) - 1)


class Viewport:
    """The part of a map that a panel shows, and where in the panel it stands."""

    def __init__(self, shape: Cell, zoom: Zoom, width: int, height: int, focus: Cell) -> None:
        self.zoom = zoom
        tiles = [-(-side // zoom.squeeze) for side in shape]
        room = int(height / zoom.height), width // zoom.width
        self.rows, self.columns = (
            _window(tiles[axis], room[axis], focus[axis] // zoom.squeeze) for axis in (0, 1)
        )
        self.left = (width - len(self.columns) * zoom.width) // 2
        self.top = int(height - len(self.rows) * zoom.height) // 2

    def cell_at(self, x: int, y: int) -> Cell | None:
        row, column = int((y - self.top) // self.zoom.height), (x - self.left) // self.zoom.width
        if 0 <= row < len(self.rows) and 0 <= column < len(self.columns):
            return self.rows[row] * self.zoom.squeeze, self.columns[column] * self.zoom.squeeze
        return None


def _window(size: int, room: int, focus: int) -> range:
    """The tiles in view along one axis. They scroll a third at a time, so that the map does not shake."""
    stride = max(room // 3, 1)
    first = min(max(focus // stride * stride - (room - stride) // 2, 0), max(size - room, 0))
    return range(first, min(first + room, size))


def paint_map(
    picture: Picture, view: Viewport, styles: TextStyles, colour_map: str, cursor: Cell | None
) -> list[Line]:
    zoom = view.zoom
    if not view.rows or not view.columns:
        return []
    ground, badge, glyph = _visible(picture, view)
    marked = cursor and (
        cursor[0] // zoom.squeeze - view.rows[0],
        cursor[1] // zoom.squeeze - view.columns[0],
    )
    if zoom.height < 1:
        lines = _half_height(np.maximum(ground, badge), styles, colour_map, marked)
    else:
        lines = []
        for row, cells in enumerate(zip(ground.tolist(), badge.tolist(), glyph.tolist(), strict=True)):
            tiles = [
                styles.cell(colour_map, *cell, zoom.width, int(zoom.height), (row, column) == marked)
                for column, cell in enumerate(zip(*cells, strict=True))
            ]
            lines += [[segment for part in parts for segment in part] for parts in zip(*tiles, strict=True)]
    margin = Segment(" " * view.left, styles.text)
    return [[] for _ in range(view.top)] + [[margin, *line] for line in lines]


def _visible(picture: Picture, view: Viewport) -> Picture:
    squeeze, shape = view.zoom.squeeze, (len(view.rows), len(view.columns))
    window = tuple(slice(part.start * squeeze, part.stop * squeeze) for part in (view.rows, view.columns))
    ground, badge, glyph = picture.ground[window], picture.badge[window], picture.glyph[window]
    if squeeze == 1:
        return Picture(ground, badge, glyph)

    def blocks(layer: np.ndarray) -> np.ndarray:
        padded = np.pad(
            layer, [(0, side * squeeze - have) for side, have in zip(shape, layer.shape, strict=True)], "edge"
        )
        return padded.reshape(shape[0], squeeze, shape[1], squeeze).swapaxes(1, 2).reshape(*shape, -1)

    badges = blocks(badge)
    glyphs = np.take_along_axis(blocks(glyph), badges.argmax(axis=2)[..., None], axis=2)[..., 0]
    grounds = blocks(ground)
    highest, walls = grounds.max(axis=2), (grounds == Paint.WALL).sum(axis=2)
    # Floor is shown in preference to wall, so without this a shrunken maze would look like an open room.
    is_walled = (highest == Paint.BLANK) & (walls > squeeze * squeeze // 2)
    return Picture(np.where(is_walled, Paint.WALL, highest), badges.max(axis=2), glyphs)


def _half_height(paints: np.ndarray, styles: TextStyles, colour_map: str, marked: Cell | None) -> list[Line]:
    paints = np.pad(paints, [(0, len(paints) % 2), (0, 0)])
    if marked and 0 <= marked[0] < len(paints) and 0 <= marked[1] < paints.shape[1]:
        paints[marked] = Paint.SCREEN
    return [
        [
            Segment("▀" * len(list(run)), styles.halves(colour_map, *pair))
            for pair, run in groupby(zip(upper, lower, strict=True))
        ]
        for upper, lower in zip(paints[::2].tolist(), paints[1::2].tolist(), strict=True)
    ]
