"""The app: its themes, the keys that work everywhere, and leaving cleanly however it is told to."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.command import CommandPalette
from textual.screen import Screen
from textual.theme import Theme

from gridexplore.errors import AgentError, InputError, printable
from gridexplore.rendering.colours import BACKGROUND, LANE_COLOURS
from gridexplore.support.device_choice import requested_device
from gridexplore.tui.styles import TextStyles

T = TypeVar("T")

_THEMES = [
    Theme(
        name="night" if dark else "day",
        dark=dark,
        primary=LANE_COLOURS[dark][0],
        accent=LANE_COLOURS[dark][1],
        success="#2fb35f",
        error="#e5484d",
        foreground="#e6e9ef" if dark else "#1d222c",
        background=BACKGROUND[dark],
        surface=BACKGROUND[dark],
        panel="#222835" if dark else "#e2e0d8",
    )
    for dark in (True, False)
]


class GridExploreApp(App[None]):
    TITLE = "gridexplore"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("question_mark", "help", "help", key_display="?", tooltip="Show this help"),
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True, system=True),
        Binding("ctrl+t", "switch_theme", "theme", show=False, tooltip="Switch between light and dark"),
    ]

    def __init__(self, first_screen: Callable[[], Screen[Any]], device: str | None = None) -> None:
        super().__init__()
        self.device = requested_device(device)  # for the races that are started from within the app
        self._first_screen = first_screen
        self.closers: set[Callable[[], None]] = set()  # each saves a screen's work, and may be called twice
        self.failure: AgentError | InputError | None = None  # for the exit status
        self.animation_level = "none"
        for theme in _THEMES:
            self.register_theme(theme)
        self.theme = "night"

    @property
    def styles(self) -> TextStyles:
        few_colours = self.console.color_system in ("standard", "windows")
        return TextStyles.of(self.current_theme.dark, "none" if self.no_color else "few" if few_colours else "full")

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())
        if not self.is_headless and sys.platform != "win32":
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self._hang_up, number)

    def go_back(self) -> None:
        """To the screen below, or to the home screen if the app began on this one."""
        from gridexplore.tui.screens.home import HomeScreen

        if len(self.screen_stack) > 2:
            self.pop_screen()
        else:
            self.switch_screen(HomeScreen())

    def tell(self, message: str, *, is_error: bool = False) -> None:
        self.notify(printable(message), markup=False, severity="error" if is_error else "information")

    def in_background(
        self, work: Callable[[], T], then: Callable[[T | InputError], object], owner: Any
    ) -> None:
        """Unlike Textual's workers, this thread does not hold up quitting while a kernel compiles."""

        def run() -> None:
            try:
                result: T | InputError = work()
            except InputError as error:
                result = error
            except Exception as error:
                owner.call_later(_raise, error)
                return
            with contextlib.suppress(RuntimeError):  # the app has gone
                owner.call_later(then, result)

        threading.Thread(target=run, daemon=True).start()

    def close_work(self, closer: Callable[[], None]) -> None:
        self.closers.discard(closer)
        try:
            closer()
        except InputError as error:
            self.failure = error

    def close_all(self) -> None:
        for closer in list(self.closers):
            self.close_work(closer)

    def _hang_up(self, number: int) -> None:
        """Save first: with its terminal gone, Textual may never finish shutting down."""
        self.close_all()
        timer = threading.Timer(0.5, os._exit, [128 + number])
        timer.daemon = True
        timer.start()
        self.exit(return_code=128 + number)

    def action_help(self) -> None:
        from gridexplore.tui.screens.help import HelpScreen

        self.pop_screen() if isinstance(self.screen, HelpScreen) else self.push_screen(
            HelpScreen(self.screen)
        )

    def action_switch_theme(self) -> None:
        self.theme = "day" if self.current_theme.dark else "night"

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Every key of the screen is also a command."""
        by_tooltip = {active.tooltip: active for active in screen.active_bindings.values() if active.tooltip}
        for node, binding, _, tooltip in by_tooltip.values():
            if binding.action != "command_palette":
                key = self.get_key_display(binding)
                yield SystemCommand(tooltip, f"Key: {key}", partial(self.run_action, binding.action, node))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, CommandPalette):
            self.push_screen(_Palette(id="--command-palette"))


class _Palette(CommandPalette):
    # Textual 8.2 crashes if the list is paged before it is laid out, so these keys move by a line.
    BINDINGS = [
        Binding("pageup", "command_list('cursor_up')", show=False),
        Binding("pagedown", "cursor_down", show=False),
    ]


def _raise(error: Exception) -> None:
    raise error


def launch(first_screen: Callable[[], Screen[Any]], device: str | None = None) -> None:
    # While an agent or the compiler holds the GIL, a key press waits this long at each handover.
    sys.setswitchinterval(0.001)
    app = GridExploreApp(first_screen, device)
    try:
        app.run()
    finally:
        app.close_all()
    if app.failure:
        raise app.failure
    if app.return_code:
        raise SystemExit(app.return_code)
