"""The colours of paints and of agents."""

import functools

import numpy as np
from cmap import Colormap
from numpy.typing import NDArray

from gridexplore.rendering.board import Paint
from gridexplore.rendering.layers import SHADES

Pixels = NDArray[np.uint8]

LANE_COLOURS = {
    True: ("#4cc2ff", "#ffb454", "#7ee787", "#ff7bc5"),
    False: ("#0064b4", "#b45a00", "#15803d", "#b81d7a"),
}
BACKGROUND = {True: "#12151c", False: "#f6f5f1"}

_BOTH_THEMES = {
    Paint.HAZARD: "#c2303f",
    Paint.ITEM: "#ffd23f",
    Paint.DOOR: "#b5712d",
    Paint.SCREEN: "#3fd6e0",
    Paint.GOAL: "#2fd26b",
    Paint.AGENT: "#ffffff",
}
# Walls are the only grey, so that they cannot be taken for heat.
_DARK = {Paint.NONE: BACKGROUND[True], Paint.FOG: "#06070a", Paint.WALL: "#666c78", Paint.BLANK: "#222835"}
_LIGHT = {Paint.NONE: BACKGROUND[False], Paint.FOG: "#c5c9d3", Paint.WALL: "#777c86", Paint.BLANK: "#e9e6dc"}


@functools.cache
def palette(colour_map: str, dark: bool) -> Pixels:
    """The colour of each `Paint`, as [paint, (red, green, blue)]."""
    colours = np.zeros((max(Paint) + 1, 3), np.uint8)
    for paint, code in (_BOTH_THEMES | (_DARK if dark else _LIGHT)).items():
        colours[paint] = list(bytes.fromhex(code[1:]))
    # The ends are left out: black would pass for fog, and white for the agent.
    colours[Paint.HEAT : Paint.HAZARD] = 255 * Colormap(colour_map)(np.linspace(0.1, 0.9, SHADES))[:, :3]
    return colours
