"""A widget that shows ready-made lines. Textual's Line API is some twenty times faster than rich text."""

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from gridexplore.tui.styles import Line, TextStyles, fit, styles_of
from gridexplore.tui.text import shorten


class Canvas(Widget):
    """A subclass implements `paint`, and calls `repaint` when what it shows has changed."""

    ALLOW_SELECT = False
    _strips: list[Strip] = []

    def paint(self, styles: TextStyles, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def repaint(self) -> None:
        styles, (width, height) = styles_of(self.app), self.size
        lines = self.paint(styles, width, height)[:height] if width and height else []
        strips = [Strip(fit(line, width, styles.text), width) for line in lines]
        if strips != self._strips:
            self._strips = strips
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return (
            self._strips[y]
            if y < len(self._strips)
            else Strip.blank(self.size.width, styles_of(self.app).text)
        )

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.repaint())

    def on_resize(self) -> None:
        self.repaint()


def boxed(
    lines: list[Line], width: int, height: int, styles: TextStyles, title: Line, footer: Line, edge: Style
) -> list[Line]:
    """Put a border round some lines. The width and height include the border."""
    if width < 4 or height < 2:
        return [fit([], width, styles.text)] * height

    def rule(left: str, inset: Line, right: str) -> Line:
        inset = Segment.adjust_line_length(inset, width - 2, pad=False)
        rest = "─" * (width - 2 - Segment.get_line_length(inset))
        return [Segment(left, edge), *inset, Segment(rest + right, edge)]

    side, inner = Segment("│", edge), lines[: height - 2] + [[]] * (height - 2 - len(lines))
    middle = [[side, *fit(line, width - 2, styles.text), side] for line in inner]
    return [rule("┌", title, "┐"), *middle, rule("└", footer, "┘")]


def caption(text: str, width: int, style: Style) -> Line:
    """A title for a box of this outer width."""
    return [Segment(f" {shorten(text, width - 4)} ", style)] if text else []
