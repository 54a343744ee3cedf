"""What the full screens share."""

from collections.abc import Callable
from pathlib import Path

from textual import getters
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer

from gridexplore.errors import InputError, printable
from gridexplore.levels.level import Level
from gridexplore.levels.load import load_level
from gridexplore.tui.app import GridExploreApp

_POLL_SECONDS = 0.3


class AppScreen(Screen[None]):
    """A screen's HELP is shown on `?`, with each of its keys that has a tooltip."""

    app = getters.app(GridExploreApp)
    BINDINGS = [Binding("escape", "back", "back", show=False, tooltip="Go back")]
    _followed: tuple[Path | None, tuple[int, int] | None] = None, None

    def action_back(self) -> None:
        self.app.go_back()

    def on_file_saved(self, saved: Callable[[], object]) -> None:
        """Call `saved` whenever the file last given to `follow_file` changes."""

        def poll() -> None:
            path, stamp = self._followed
            if self.is_current and _stamp(path) != stamp:
                self.follow_file(path)
                saved()

        self.set_interval(_POLL_SECONDS, poll)

    def follow_file(self, path: Path | None) -> None:
        self._followed = path, _stamp(path)

    def reload_when_saved(self, level: Level, restart: Callable[[Level], object]) -> None:
        def reloaded(result: Level | InputError) -> None:
            if isinstance(result, InputError):
                self.app.tell(str(result), is_error=True)
            elif self.is_current:
                self.app.tell(f"{result.name} reloaded: V* = {result.solution.optimal_value():.4g}")
                restart(result.shuffling() if level.shuffles else result)

        def reload() -> Level:
            fresh = load_level(level.label)
            fresh.solution.optimal_value()
            return fresh

        self.follow_file(level.path)
        self.on_file_saved(lambda: self.app.in_background(reload, reloaded, self))


def _stamp(path: Path | None) -> tuple[int, int] | None:
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except OSError:
        return None


def footer() -> Footer:
    return Footer(show_command_palette=False, compact=True)


def plain(text: str, style: str = "") -> Content:
    """Text that is never read as markup, and has no control characters but its line breaks."""
    return Content.styled("\n".join(map(printable, text.split("\n"))), style)
