"""Regret against episodes, for several agents."""

import os
from collections.abc import Sequence

import numpy as np
from textual import getters
from textual.content import Content
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from gridexplore.arrays import Floats
from gridexplore.tables import short_number
from gridexplore.tui.app import GridExploreApp
from gridexplore.tui.ink import shorten
from gridexplore.views.colours import LANE_COLOURS

_MOST_POINTS = 100


class _Plain(NumericAxisFormatter):
    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [
            f"{tick / 1e6:g}M" if tick >= 1e6 else f"{tick / 1e3:g}k" if tick >= 1e4 else f"{tick:.4g}"
            for tick in ticks
        ]


class RegretPlot(PlotWidget, can_focus=False, inherit_bindings=False):
    app = getters.app(GridExploreApp)

    def __init__(self) -> None:
        super().__init__(allow_pan_and_zoom=False)

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 6
        self.set_x_formatter(_Plain())
        self.set_y_formatter(_Plain())

    def show(self, curves: Sequence[tuple[str, Floats]], title: str = "regret") -> None:
        """Each curve is [point, (episodes, regret)]. Its number marks its end, for where there is no colour."""
        if not curves or self.size.height < 4 or self.size.width < 20:
            return
        colours = LANE_COLOURS[self.app.current_theme.dark]
        mode = HiResMode.HALFBLOCK if os.environ.get("TERM") == "linux" else HiResMode.BRAILLE
        room = max((self.size.width - len(title) - 4) // len(curves) - 12, 4)
        key: list[str | tuple[str, str]] = [title]
        self.clear()
        for lane, (name, curve) in enumerate(curves):
            colour, number = colours[lane % len(colours)], f"{lane + 1} " if len(curves) > 1 else ""
            points = curve[np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).astype(int)]
            self.plot(points[:, 0], points[:, 1], line_style=colour, hires_mode=mode)
            if number:
                self.scatter(points[-1:, 0], points[-1:, 1], marker=number[0], marker_style=f"bold {colour}")
            key.append((f"  {number}{shorten(name, room)} {short_number(curve[-1, 1])}", colour))
        episodes, regret = np.max([curve[-1] for _, curve in curves], axis=0).tolist()
        top = float(f"{1.06 * regret:.2g}") or 1.0
        self.set_xlimits(0, max(1.02 * episodes, 1))
        self.set_ylimits(0, top)
        self.set_yticks([0, top] if self.size.height < 9 else [0, top / 2, top])
        self.border_title = Content.assemble(*key)
