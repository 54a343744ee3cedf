"""The help dialog: the HELP text and the keys of the screen below it."""

from inspect import cleandoc
from typing import Any

from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Static


class HelpScreen(ModalScreen[None]):
    BINDINGS = [Binding("escape,question_mark,enter", "dismiss"), Binding("q", "app.quit")]

    def __init__(self, about: Screen[Any]) -> None:
        super().__init__()
        self._text = cleandoc(about.HELP or "")
        self.keys: dict[str, list[str]] = {}  # by what they do
        for _, binding, _, tooltip in about.active_bindings.values():
            if tooltip:
                self.keys.setdefault(tooltip, []).append(about.app.get_key_display(binding))

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Help", "↑↓ scroll · esc close"
            paragraphs = (" ".join(paragraph.split()) for paragraph in self._text.split("\n\n"))
            yield Static(Content("\n\n".join(paragraphs) + "\n"))
            table = Table.grid(Column(justify="right", no_wrap=True), Column(), padding=(0, 2))
            for does, keys in self.keys.items():
                table.add_row(
                    Text(" ".join(dict.fromkeys(keys)), f"bold {self.app.current_theme.accent}"), Text(does)
                )
            yield Static(table)
