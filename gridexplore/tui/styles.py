"""Text styles for the current theme and terminal. With few colours or none, heat is drawn with shaded blocks."""

import functools
from typing import Any, Literal

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.app import App

from gridexplore.rendering.board import Paint
from gridexplore.rendering.colours import BACKGROUND, LANE_COLOURS, palette
from gridexplore.rendering.layers import SHADES, Scale

Line = list[Segment]
Colours = Literal["full", "few", "none"]

_RAMP = "░▒▓█"
_TEXTURES = {Paint.WALL: "#", Paint.FOG: "░"}
# The nearest of a terminal's own sixteen colours, so that none is rounded to grey.
_FEW = {
    "viridis": "#00aaaa",
    "mako": "#5555ff",
    "magma": "#ff55ff",
    "berlin": "#aa5500",
    "rocket": "#ff5555",
}


class TextStyles:
    def __init__(self, dark: bool, colours: Colours) -> None:
        self.dark, self.colours = dark, colours
        self.text = Style(color="#e6e9ef" if dark else "#1d222c", bgcolor=BACKGROUND[dark])
        self.faint = self.text + Style(color="#9aa3b5" if dark else "#5d6575")
        self.edge = self.text + Style(color="#555d70" if dark else "#9a9a9a")
        self.strong = self.text + Style(bold=True)
        self.good = self.text + Style(color="#55ff7a" if dark else "#008a2e", bold=True)
        self.bad = self.text + Style(color="#ff5f6b" if dark else "#c01020", bold=True)
        self.lanes = [self.text + Style(color=colour) for colour in LANE_COLOURS[dark]]
        self.cell = functools.lru_cache(4096)(self._cell)
        self.halves = functools.cache(self._halves)

    @staticmethod
    @functools.cache
    def of(dark: bool, colours: Colours) -> "TextStyles":
        return TextStyles(dark, colours)

    def _cell(
        self,
        colour_map: str,
        ground: int,
        badge: int,
        glyph: str,
        width: int,
        height: int,
        cursor: bool = False,
    ) -> tuple[Line, ...]:
        """One cell of a picture, as a line for each of its rows."""
        fill, style = self._fill(colour_map, badge if badge and height == 2 else ground)
        lines = [[Segment(fill * width, style)] for _ in range(height)]
        dotted = ground == Paint.BLANK and glyph == " " and self.colours != "full"
        glyph = "·" if dotted else glyph if cell_len(glyph) == 1 else "?"
        if glyph != " " or cursor:
            if cursor:
                face = f"[{glyph.strip() or fill}]" if width > 2 else f"[{glyph.strip() or ']'}"[-width:]
            else:
                face = glyph.center(width - 2 if width > 4 else width) if badge else glyph
            left, glyph_style = (
                (width - len(face)) // 2,
                self._glyph_style(colour_map, badge) if badge else style,
            )
            glyph_style += Style(bold=True) if cursor else None
            lines[(height - 1) // 2] = [
                Segment(text, look)
                for text, look in (
                    (fill * left, style),
                    (face, glyph_style),
                    (fill * (width - left - len(face)), style),
                )
                if text
            ]
        return tuple(lines)

    def _halves(self, colour_map: str, upper: int, lower: int) -> Style:
        """The style of a "▀", which shows one cell above another in a single character."""
        return Style(color=self._colour(colour_map, upper), bgcolor=self._colour(colour_map, lower))

    def swatch(self, scale: Scale, shade: int, width: int) -> Line:
        paint = Paint.HEAT + shade if shade >= 0 else Paint.BLANK
        return self.cell(scale.colour_map, paint, Paint.NONE, " ", width, 1)[0]

    def legend(self, scale: Scale, room: int) -> Line:
        low, high = (f" {end} " for end in scale.ends())
        if room >= len(low + high) + 9 and scale.curve:
            high += f"{scale.curve} "
        steps = min(max(room - len(low + high), 2), 12 if self.colours == "full" else len(_RAMP))
        ramp = [s for i in range(steps) for s in self.swatch(scale, i * (SHADES - 1) // (steps - 1), 1)]
        return [Segment(low, self.faint), *ramp, Segment(high, self.faint)]

    def _fill(self, colour_map: str, paint: int) -> tuple[str, Style]:
        if self.colours == "full":
            return " ", self._glyph_style(colour_map, paint) + Style(bold=False)
        if Paint.HEAT <= paint < Paint.HAZARD:
            return _RAMP[(paint - Paint.HEAT) * len(_RAMP) // SHADES], self.text + Style(
                color=_FEW[colour_map]
            )
        if paint >= Paint.HAZARD:
            return " ", self._glyph_style(colour_map, paint)
        return _TEXTURES.get(Paint(paint), " "), self.edge if paint == Paint.FOG else self.faint

    def _glyph_style(self, colour_map: str, paint: int) -> Style:
        if self.colours == "none":
            return self.strong + Style(reverse=True)
        red, green, blue = palette(colour_map, self.dark)[paint].tolist()
        is_light = 0.3 * red + 0.6 * green + 0.1 * blue > 125
        return Style(
            color="#000000" if is_light else "#ffffff",
            bgcolor=self._colour(colour_map, paint),
            bold=self.colours == "full",
        )

    def _colour(self, colour_map: str, paint: int) -> str:
        return f"#{palette(colour_map, self.dark)[paint].tobytes().hex()}"


def styles_of(app: App[Any]) -> TextStyles:
    few_colours = app.console.color_system in ("standard", "windows")
    return TextStyles.of(app.current_theme.dark, "none" if app.no_color else "few" if few_colours else "full")


def fit(line: Line, width: int, style: Style) -> Line:
    """The line, cut or padded to a width."""
    return Segment.adjust_line_length(line, max(width, 0), style)
