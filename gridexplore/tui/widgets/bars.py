"""One-line widgets: the title bar and the timeline."""

from dataclasses import dataclass
from pathlib import Path

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.message import Message

from gridexplore.errors import printable
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.text import shorten
from gridexplore.tui.widgets.canvas import Canvas


def recording_label(path: Path | None) -> str:
    return f"● {path.name}" if path else ""


class TitleBar(Canvas):
    """In a narrow window the title is shortened, so that the status on the right stays whole."""

    _parts = ("", "", "")

    def show(self, title: str, detail: str = "", status: str = "") -> None:
        self._parts = title, detail, printable(status)
        self.repaint()

    def paint(self, styles: TextStyles, width: int, height: int) -> list[Line]:
        title, detail, status = self._parts
        room = width - cell_len(status) - 3
        title = shorten(title, max(room, 8))
        detail = (
            shorten(f" · {detail}", room - cell_len(title)) if detail and room - cell_len(title) > 6 else ""
        )
        gap = " " * max(width - cell_len(title + detail + status) - 2, 1)
        return [
            [
                Segment(" " + title, styles.strong),
                Segment(detail + gap, styles.faint),
                Segment(status, styles.text),
            ]
        ]


class Timeline(Canvas):
    @dataclass
    class Scrubbed(Message):
        share: float

    _share = 0.0

    def show(self, share: float) -> None:
        self._share = share
        self.repaint()

    def paint(self, styles: TextStyles, width: int, height: int) -> list[Line]:
        done = round(self._share * (width - 3))
        return [
            [Segment(" " + "━" * done + "●", styles.lanes[0]), Segment("─" * (width - 3 - done), styles.edge)]
        ]

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        self.post_message(self.Scrubbed(min(max((event.x - 1) / max(self.size.width - 3, 1), 0), 1)))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)
