"""Help for the screen below."""

from inspect import cleandoc
from typing import Any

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
            names = {does: " ".join(dict.fromkeys(keys)) for does, keys in self.keys.items()}
            width = max(map(len, names.values()), default=0)
            lines = (
                Content.assemble((keys.rjust(width), "bold $accent"), "  ", does)
                for does, keys in names.items()
            )
            yield Static(Content("\n").join(lines))
