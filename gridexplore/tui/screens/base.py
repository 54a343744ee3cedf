"""What the full screens share."""

from collections.abc import Callable
from pathlib import Path

from textual import getters
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer

from gridexplore.errors import InputError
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
        """Go to the screen below, or to the home screen if the app began on this one."""
        from gridexplore.tui.screens.home import HomeScreen  # which is one of these screens

        if len(self.app.screen_stack) > 2:
            self.app.pop_screen()
        else:
            self.app.switch_screen(HomeScreen())

    def when_file_saved(self, saved: Callable[[], object]) -> None:
        """Call `saved` whenever the file last given to `follow_file` changes."""

        def poll() -> None:
            path, seen = self._followed
            if self.is_current and _time_and_size(path) != seen:
                self.follow_file(path)
                saved()

        self.set_interval(_POLL_SECONDS, poll)

    def follow_file(self, path: Path | None) -> None:
        self._followed = path, _time_and_size(path)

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
        self.when_file_saved(lambda: self.app.in_background(reload, reloaded, self))


def _time_and_size(path: Path | None) -> tuple[int, int] | None:
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except OSError:
        return None


def footer() -> Footer:
    return Footer(show_command_palette=False, compact=True)
