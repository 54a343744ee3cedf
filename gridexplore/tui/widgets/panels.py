"""A panel shows one layer of one agent. There is a kind of panel for each kind of scene."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from rich.segment import Segment

from gridexplore.recording.frame import Snapshot
from gridexplore.rendering.board import Paint, Picture
from gridexplore.rendering.layers import Heat, Scale, greedy_actions, heat_of
from gridexplore.rendering.posteriors import posterior_of
from gridexplore.support.arrays import Floats
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.view import Cell, View
from gridexplore.tui.widgets.arms_painter import ArmRows, ArmValues, paint_arms
from gridexplore.tui.widgets.graph_painter import Cards, paint_cards
from gridexplore.tui.widgets.map_painter import Viewport, fitting_zoom, paint_map, zooms
from gridexplore.world.scene import ArmsScene, GraphScene, GridScene

_TV_NOISE = "T%&*~?="  # what a noisy TV shows


class Painted(NamedTuple):
    lines: list[Line]
    cell_at: Callable[[int, int], Cell | None]  # from a click's x and y
    note: str = ""  # for the title


@dataclass
class LayerPanel:
    """Draws the level as a map of cells."""

    view: View
    lane: int  # the agent's place in the race
    snapshot: Snapshot
    layer: str = ""
    heat: Heat | None = None  # None for the bare level, or if the agent lacks the layer
    scale: Scale | None = None

    def __post_init__(self) -> None:
        self.values = self._values_of(self.heat) if self.heat else None

    @property
    def title(self) -> str:
        return _joined(self.snapshot.agent, self.heat.title if self.heat else self.layer)

    def fit_score(self, styles: TextStyles, width: int, height: int) -> float:
        """How well the panel would show at this size. Only scores of one kind of panel are compared."""
        return -fitting_zoom(styles, self.view.board.shape, width, height)

    def paint(self, styles: TextStyles, width: int, height: int) -> Painted:
        view, zoom = self.view, zooms(styles)[self.zoom_index(styles, width, height)]
        focus = view.cursor or view.agent_cell(self.snapshot)
        viewport = Viewport(view.board.shape, zoom, width, height, focus)
        lines = paint_map(self._picture(), viewport, styles, self._colour_map, view.cursor)
        return Painted(lines, viewport.cell_at, f"1:{zoom.squeeze}" if zoom.squeeze > 1 else "")

    def zoom_index(self, styles: TextStyles, width: int, height: int) -> int:
        fitting = fitting_zoom(styles, self.view.board.shape, width, height)
        return fitting if self.view.zoom is None else min(self.view.zoom, fitting)

    def legend(self, styles: TextStyles, room: int) -> Line:
        if self.scale and self.values is not None:
            return styles.legend(self.scale, room)
        return [Segment(f" no {self.scale.layer} ", styles.faint)] if self.scale else []

    @property
    def _colour_map(self) -> str:
        return self.scale.colour_map if self.scale else "magma"

    def _values_of(self, heat: Heat) -> Floats | None:
        return self.view.board.by_cell(heat, self.view.inventory)

    def _picture(self) -> Picture:
        view, snapshot = self.view, self.snapshot
        picture = view.board.picture(
            self.scale.shades(self.values) if self.scale and self.values is not None else None,
            agent=snapshot.state if view.shows_agent else None,
            actions=greedy_actions(snapshot) if view.arrows else None,
            inventory=view.inventory_shown(snapshot),
            seen=view.seen,
        )
        picture.glyph[picture.badge == Paint.SCREEN] = _TV_NOISE[snapshot.steps % len(_TV_NOISE)]
        return picture


class GraphPanel(LayerPanel):
    """Draws each state as a card with its name, or as a plain cell if the cards do not fit."""

    def fit_score(self, styles: TextStyles, width: int, height: int) -> float:
        if cards := Cards.fitting(self.view.level.world.states, width, height):
            return min(cards.width, 9) * cards.across + cards.block
        return super().fit_score(styles, width, height)

    def paint(self, styles: TextStyles, width: int, height: int) -> Painted:
        view, board, world = self.view, self.view.board, self.view.level.world
        if not (cards := Cards.fitting(world.states, width, height)):
            return super().paint(styles, width, height)
        names, picture = cast(GraphScene, world.scene).states, self._picture()
        cursor = view.cursor and view.cursor[0] * board.shape[1] + view.cursor[1]
        lines = paint_cards(world, names, picture, self.values, cards, styles, self._colour_map, cursor)
        return Painted(lines, lambda x, y: None if (s := cards.state_at(x, y)) is None else board.cell_of(s))


class ArmsPanel(LayerPanel):
    """Draws one context of a bandit, with a row for each arm."""

    @property
    def title(self) -> str:
        context = cast(ArmsScene, self.view.level.world.scene).contexts[self._context]
        return _joined(super().title, f"context {context}" if context.isdecimal() else context)

    def fit_score(self, styles: TextStyles, width: int, height: int) -> float:
        rows = self.view.level.world.actions + 1
        return min(width / 50, 1.2) * min(width / 32, 1) * min(height / rows, 1.05) ** 3

    def paint(self, styles: TextStyles, width: int, height: int) -> Painted:
        view, snapshot, world, context = self.view, self.snapshot, self.view.level.world, self._context
        last, layers, problem = snapshot.last, snapshot.action_layers(context), world.problem(1)
        keyframe = snapshot.shown_keyframe
        is_old = keyframe and layers and keyframe.steps_before < snapshot.steps - 1
        arms = ArmValues(
            pulls=snapshot.keyframe_visits(context),
            layers=layers,
            reward_range=problem.reward_range,
            posterior=posterior_of(snapshot.agent, layers, problem),
            as_of=keyframe.steps_before if keyframe and is_old else None,
            truth=world.mean_rewards(last.episode if last else 0)[context] if view.seen is None else None,
            heat=(self.scale, self.scale.shades(self.values))
            if self.scale and self.values is not None
            else None,
            chosen=last.action if last and last.state == context and view.shows_agent else None,
            cursor=view.inspected_action(),
        )
        rows = ArmRows(world.actions, height, arms.chosen or 0 if arms.cursor is None else arms.cursor)
        lines = paint_arms(arms, rows, width, styles, styles.lanes[self.lane])
        return Painted(lines, lambda x, y: None if (arm := rows.arm_at(y)) is None else (arm, 0))

    @property
    def _context(self) -> int:
        return self.view.inventory_shown(self.snapshot)

    def _values_of(self, heat: Heat) -> Floats | None:
        return heat.values[self._context] if heat.values.ndim == 2 else None


_PANELS = {GridScene: LayerPanel, GraphScene: GraphPanel, ArmsScene: ArmsPanel}


def panels_of(view: View, snapshots: Sequence[Snapshot]) -> list[list[LayerPanel]]:
    """A row of panels for each layer, with one for each agent. Panels of one layer share a colour scale."""
    rows = [
        [_panel(view, lane, snapshot, layer) for lane, snapshot in enumerate(snapshots)]
        for layer in view.layers or [""]
    ]
    panels = [panel for row in rows for panel in row]
    for layer in {panel.layer for panel in panels if panel.layer}:
        sharing = [panel for panel in panels if panel.layer == layer]
        scale = view.scales.shared(layer, [panel.values for panel in sharing if panel.values is not None])
        for panel in sharing:
            panel.scale = scale
    return rows


def _panel(view: View, lane: int, snapshot: Snapshot, layer: str) -> LayerPanel:
    """An agent that lacks the layer shows its visits instead, unless they are already on show."""
    heat = heat_of(layer, snapshot, view.level)
    if layer and heat is None and "visits" not in view.layers:
        return _panel(view, lane, snapshot, "visits")
    return _PANELS[type(view.level.world.scene)](view, lane, snapshot, layer, heat)


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
