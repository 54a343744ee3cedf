"""Panels: one agent's view of one layer, of whichever shape the level has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.segment import Segment

from gridexplore.levels.level import Level
from gridexplore.recording.frame import Snapshot
from gridexplore.rendering.board import Board, Paint
from gridexplore.rendering.layers import Scale, Scales, favourite_actions, heat_of, shown_keyframe
from gridexplore.support.arrays import Bools, Floats
from gridexplore.tui.styles import TextStyles, Line
from gridexplore.tui.widgets.arms_painter import ArmRows, ArmValues, paint_arms
from gridexplore.tui.widgets.graph_painter import Cards, paint_cards
from gridexplore.tui.widgets.map_painter import Cell, Viewport, fitting_zoom, paint_map, zooms
from gridexplore.world.scene import ArmsScene, GraphScene

_STATIC = "T%&*~?="  # what a noisy TV shows


@dataclass
class View:
    """How the viewer has chosen to look at a level."""

    level: Level
    layers: Sequence[str] = ()  # none for the bare level
    arrows: bool = False
    inventory: int | None = (
        None  # none for all at once; for a bandit it is the context, and none follows the agent
    )
    zoom: int | None = None  # none to fit
    cursor: Cell | None = None  # for a bandit, (arm, 0)
    seen: Bools | None = None  # none for no fog, in which a bandit's true means show
    shows_agent: bool = True
    scales: Scales = field(default_factory=Scales)

    def __post_init__(self) -> None:
        self.board = Board(self.level.world)

    @property
    def is_arms(self) -> bool:
        return isinstance(self.level.world.scene, ArmsScene)

    @property
    def extent(self) -> Cell:
        """The cells that the cursor can reach."""
        return (self.level.world.actions, 1) if self.is_arms else self.board.shape

    def moved(self, cursor: Cell, down: int, right: int) -> Cell:
        """Off a map, left and right go through the states in order."""
        (row, column), (rows, columns) = cursor, self.extent
        if self.board.grid or self.is_arms:
            return min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
        return divmod(
            min(max((row + down) * columns + column + right, 0), self.level.world.states - 1), columns
        )

    def holding(self, snapshot: Snapshot) -> int:
        """The inventory whose keys and coins to draw."""
        if self.inventory is None and self.shows_agent:
            return int(self.board.inventory[self._latest_state(snapshot)])
        return self.inventory or 0

    def context(self, snapshot: Snapshot) -> int:
        return self._latest_state(snapshot) if self.inventory is None else self.inventory

    def _latest_state(self, snapshot: Snapshot) -> int:
        """Where the agent stands, or if its episode has ended, where it last stood."""
        return (
            snapshot.state
            if snapshot.state < self.level.world.states or not snapshot.last
            else snapshot.last.state
        )


class Painted(NamedTuple):
    lines: list[Line]
    cell_at: Callable[[int, int], Cell | None]
    note: str = ""  # for the title


@dataclass
class Panel:
    view: View
    lane: int
    snapshot: Snapshot
    title: str
    layer: str = ""
    values: Floats | None = None  # by cell, or by arm
    scale: Scale | None = None

    @property
    def _colour_map(self) -> str:
        return self.scale.colour_map if self.scale else "magma"

    def fit_score(self, styles: TextStyles, width: int, height: int) -> float:
        """How well it shows at this size."""
        world = self.view.level.world
        if self.view.is_arms:
            return min(width / 50, 1.2) * min(width / 32, 1) * min(height / (world.actions + 1), 1.05) ** 3
        if isinstance(world.scene, GraphScene) and (cards := Cards.fitting(world.states, width, height)):
            return min(cards.width, 9) * cards.across + cards.block
        return -fitting_zoom(styles, self.view.board.shape, width, height)

    def paint(self, styles: TextStyles, width: int, height: int) -> Painted:
        view, snapshot, board, world = self.view, self.snapshot, self.view.board, self.view.level.world
        if view.is_arms:
            return self._paint_arms(styles, width, height)
        picture = board.picture(
            self.scale.shades(self.values) if self.scale and self.values is not None else None,
            agent=snapshot.state if view.shows_agent else None,
            actions=favourite_actions(snapshot) if view.arrows else None,
            inventory=view.holding(snapshot),
            seen=view.seen,
        )
        picture.glyph[picture.badge == Paint.SCREEN] = _STATIC[snapshot.steps % len(_STATIC)]
        if isinstance(world.scene, GraphScene) and (cards := Cards.fitting(world.states, width, height)):
            cursor = view.cursor and view.cursor[0] * board.shape[1] + view.cursor[1]
            lines = paint_cards(
                world, world.scene.states, picture, self.values, cards, styles, self._colour_map, cursor
            )
            return Painted(
                lines, lambda x, y: None if (s := cards.state_at(x, y)) is None else board.cell_of(s)
            )
        zoom = zooms(styles)[self.zoom_index(styles, width, height)]
        viewport = Viewport(
            board.shape, zoom, width, height, view.cursor or board.cell_of(snapshot.state) or (0, 0)
        )
        lines = paint_map(picture, viewport, styles, self._colour_map, view.cursor)
        return Painted(lines, viewport.cell_at, f"1:{zoom.squeeze}" if zoom.squeeze > 1 else "")

    def zoom_index(self, styles: TextStyles, width: int, height: int) -> int:
        fitting = fitting_zoom(styles, self.view.board.shape, width, height)
        return fitting if self.view.zoom is None else min(self.view.zoom, fitting)

    def legend(self, styles: TextStyles, room: int) -> Line:
        if self.scale and self.values is not None:
            return styles.legend(self.scale, room)
        return [Segment(f" no {self.scale.layer} ", styles.faint)] if self.scale else []

    def _paint_arms(self, styles: TextStyles, width: int, height: int) -> Painted:
        view, snapshot, world = self.view, self.snapshot, self.view.level.world
        context, keyframe, last = view.context(snapshot), shown_keyframe(snapshot), snapshot.last
        arms = ArmValues(
            snapshot.visits[context],
            {
                name: layer[context]
                for name, layer in (keyframe.layers if keyframe else {}).items()
                if layer.ndim == 2
            },
            world.problem(1).reward_range,
            world.mean_rewards(last.episode if last else 0)[context] if view.seen is None else None,
            (self.scale, self.scale.shades(self.values)) if self.scale and self.values is not None else None,
            last.action if last and last.state == context and view.shows_agent else None,
            view.cursor[0] if view.cursor else None,
        )
        rows = ArmRows(world.actions, height, arms.chosen or 0 if arms.cursor is None else arms.cursor)
        lines = paint_arms(arms, rows, width, styles, styles.lanes[self.lane])
        return Painted(lines, lambda x, y: None if (arm := rows.arm_at(y)) is None else (arm, 0))


def panels_of(view: View, snapshots: Sequence[Snapshot]) -> list[list[Panel]]:
    """[layer, lane], with one colour scale across each layer."""
    if not view.layers:
        return [
            [
                Panel(view, lane, snapshot, _title(view, snapshot, ""))
                for lane, snapshot in enumerate(snapshots)
            ]
        ]
    rows = [
        [_panel(view, lane, snapshot, layer) for lane, snapshot in enumerate(snapshots)]
        for layer in view.layers
    ]
    panels = [panel for row in rows for panel in row]
    for layer in {panel.layer for panel in panels}:
        sharing = [panel for panel in panels if panel.layer == layer]
        scale = view.scales.shared(layer, [panel.values for panel in sharing if panel.values is not None])
        for panel in sharing:
            panel.scale = scale
    return rows


def _panel(view: View, lane: int, snapshot: Snapshot, layer: str) -> Panel:
    """An agent that lacks the layer shows its visits instead, unless they are already on show."""
    heat = heat_of(layer, snapshot, view.level)
    if heat is None and "visits" not in view.layers:
        return _panel(view, lane, snapshot, "visits")
    if heat and view.is_arms:
        values = heat.values[view.context(snapshot)] if heat.values.ndim == 2 else None
    else:
        values = view.board.by_cell(heat, view.inventory) if heat else None
    return Panel(view, lane, snapshot, _title(view, snapshot, heat.title if heat else layer), layer, values)


def _title(view: View, snapshot: Snapshot, layer: str) -> str:
    scene = view.level.world.scene
    context = scene.contexts[view.context(snapshot)] if isinstance(scene, ArmsScene) else ""
    return " · ".join(
        filter(
            None,
            [snapshot.agent, layer, context and (f"context {context}" if context.isdecimal() else context)],
        )
    )
