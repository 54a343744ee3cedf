"""Panels side by side, arranged so that their tiles are as large as the window allows."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.message import Message

from gridexplore.recording.frame import Snapshot
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.view import Cell, View
from gridexplore.tui.widgets.canvas import Canvas, boxed, caption
from gridexplore.tui.widgets.panels import LayerPanel, Painted, panels_of


class PanelGrid(Canvas):
    @dataclass
    class Picked(Message):
        lane: int
        cell: Cell

    view: View | None = None
    snapshots: Sequence[Snapshot] = ()
    selected: int | None = None  # the lane whose frame stands out
    alone = False  # whether to show only that lane
    zoom_shown = 0
    _placed: Sequence[tuple[Region, LayerPanel, Painted]] = ()

    def show(self, view: View | None, snapshots: Sequence[Snapshot] = ()) -> None:
        self.view, self.snapshots = view, snapshots
        self.repaint()

    def paint(self, styles: TextStyles, width: int, height: int) -> list[Line]:
        if not self.view or not self.snapshots:
            return []
        by_layer = panels_of(self.view, self.snapshots)
        if self.alone and self.selected is not None:
            by_layer = [[panels[self.selected]] for panels in by_layer]
        grid = _arrange(by_layer, styles, width, height)
        box_width, box_height = width // len(grid[0]), height // len(grid)
        inner = max(box_width - 2, 0), max(box_height - 2, 0)
        self.zoom_shown = grid[0][0].zoom_index(styles, *inner)
        lines, placed = [], []
        for row, panels in enumerate(grid):
            boxes = []
            for column, panel in enumerate(panels):
                painted, colour = panel.paint(styles, *inner), styles.lanes[panel.lane]
                number = f"{panel.lane + 1} " if len(self.snapshots) > 1 and panel.snapshot.agent else ""
                is_selected = panel.lane == self.selected
                title = caption(
                    _squeezed(f"{number}{panel.title} {painted.note}".strip(), box_width - 4),
                    box_width,
                    colour + Style(bold=True, reverse=is_selected),
                )
                edge = colour if is_selected else styles.edge
                boxes.append(
                    boxed(
                        painted.lines,
                        box_width,
                        box_height,
                        styles,
                        title,
                        panel.legend(styles, inner[0]),
                        edge,
                    )
                )
                placed.append((Region(column * box_width + 1, row * box_height + 1, *inner), panel, painted))
            lines += [[segment for part in parts for segment in part] for parts in zip(*boxes, strict=True)]
        self._placed = placed
        return lines

    def on_click(self, event: events.Click) -> None:
        for region, panel, painted in self._placed:
            if region.contains(event.x, event.y) and (
                cell := painted.cell_at(event.x - region.x, event.y - region.y)
            ):
                self.post_message(self.Picked(panel.lane, cell))


def _arrange(
    by_layer: list[list[LayerPanel]], styles: TextStyles, width: int, height: int
) -> list[list[LayerPanel]]:
    """The best of these layouts: a column for each agent, or rows that keep each agent's panels together."""
    by_lane = [panel for panels in zip(*by_layer, strict=True) for panel in panels]
    grids = [by_layer] + [
        [by_lane[first : first + across] for first in range(0, len(by_lane), across)]
        for across in range(len(by_lane), 0, -len(by_layer))
    ]
    grids.append([[panel] for panel in by_lane])
    if len(by_layer[0]) == 1:
        grids.insert(0, [by_lane])
    return max(
        grids,
        key=lambda grid: grid[0][0].fit_score(styles, width // len(grid[0]) - 2, height // len(grid) - 2),
    )


def _squeezed(title: str, room: int) -> str:
    """Shorten the agent's name rather than the layer's."""
    agent, dot, rest = title.partition(" · ")
    keep = max(room - len(dot + rest), 6)
    return title if len(agent) <= keep else agent[: keep - 1] + "…" + dot + rest
