"""Regret against episodes, for several agents. It has no frame, so that six lines are enough for it."""

import os
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rich.segment import Segment
from rich.style import Style

from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.tables import short_number
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.text import shorten
from gridexplore.tui.widgets.canvas import Canvas

_MARGIN = 8
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class RegretPlot(Canvas):
    _curves: Sequence[tuple[str, Floats]] = ()
    _title = _unit = ""

    def show(
        self, curves: Sequence[tuple[str, Floats]], title: str = "regret", unit: str = "episode"
    ) -> None:
        """Each curve is [point, (episodes, regret)]. Each ends in its number, for terminals without colour."""
        self._curves, self._title, self._unit = curves, title, unit
        self.repaint()

    def paint(self, styles: TextStyles, width: int, height: int) -> list[Line]:
        rows, columns = height - 2, width - _MARGIN - min(len(self._curves), 4)
        if not self._curves or rows < 1 or columns < 10:
            return []
        colours = [styles.lanes[lane % len(styles.lanes)] for lane in range(len(self._curves))]
        episodes, regret = np.max([curve[-1] for _, curve in self._curves], axis=0).tolist()
        episodes, regret = max(episodes, 1), regret or 1.0
        dots, owner = np.zeros((2, rows, columns), np.int64)
        ends: list[Line] = [[] for _ in range(rows)]
        for lane, (_, curve) in enumerate(self._curves):
            own = _dots(curve / (episodes, regret), rows, columns)
            # Where curves share a character, they take turns to colour it.
            owner[(own > 0) & ((dots == 0) | (np.arange(columns) // 3 % (lane + 1) == 0))] = lane
            dots |= own
            if len(self._curves) > 1:
                ends[int(np.flatnonzero(own.any(axis=1))[0])].append(Segment(str(lane + 1), colours[lane]))
        lines = [self._key(styles, colours, width)]
        for row in range(rows):
            label = short_number(regret) if row == 0 else "0" if row == rows - 1 else ""
            axis = Segment(f"{label:>{_MARGIN - 2}} {'┤' if label else '│'}"[-_MARGIN:], styles.faint)
            text = "".join(_GLYPHS[dots[row]].tolist())
            changes = [0, *(np.flatnonzero(np.diff(owner[row])) + 1).tolist(), columns]
            marks = [
                Segment(text[first:stop], colours[owner[row, first]]) for first, stop in pairwise(changes)
            ]
            lines.append([axis, *marks, *ends[row]])
        last = f" {self._unit} {episodes:,.0f}"
        return [*lines, [Segment(" " * (_MARGIN - 1) + "└" + last.rjust(columns, "─"), styles.faint)]]

    def _key(self, styles: TextStyles, colours: list[Style], width: int) -> Line:
        room = max((width - len(self._title) - 1) // len(self._curves) - 10, 4)
        key = [Segment(f" {self._title}", styles.strong)]
        for lane, (name, curve) in enumerate(self._curves):
            number = f"{lane + 1} " if len(self._curves) > 1 else ""
            key.append(
                Segment(f"  {number}{shorten(name, room)} {short_number(curve[-1, 1])}", colours[lane])
            )
        return key


def _dots(curve: Floats, rows: int, columns: int) -> Ints:
    """The Braille bits of each character, for a rising curve within the unit square."""
    steep = np.interp(np.linspace(curve[0, 1], curve[-1, 1], 4 * rows), curve[:, 1], curve[:, 0])
    x = np.concatenate([np.linspace(0, curve[-1, 0], 2 * columns), steep])
    across = np.rint(x * (2 * columns - 1)).astype(int)
    down = np.rint((1 - np.interp(x, *curve.T).clip(0, 1)) * (4 * rows - 1)).astype(int)
    bits = np.zeros((rows, columns), np.int64)
    np.bitwise_or.at(bits, (down // 4, across // 2), _BRAILLE_BITS[down % 4, across % 2])
    return bits


def _half_block(bits: int) -> str:
    return " ▀▄█"[bool(bits & _BRAILLE_BITS[:2].sum()) + 2 * bool(bits & _BRAILLE_BITS[2:].sum())]


def _braille(bits: int) -> str:
    return chr(0x2800 + bits) if bits else " "


# The Linux console has no Braille.
_GLYPHS = np.array(
    [(_half_block if os.environ.get("TERM") == "linux" else _braille)(bits) for bits in range(256)]
)
