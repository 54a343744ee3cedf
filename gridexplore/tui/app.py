"""The app: its themes, the keys that work everywhere, and saving the user's work however it ends."""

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
from gridexplore.tui.screens.help import HelpScreen

T = TypeVar("T")
Closer = Callable[[], str | None]  # stops a screen's work and saves it, and may give a note for the user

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
        self.closers: set[Closer] = set()  # all are called when the app ends, however it ends
        self.exit_notes: list[str] = []  # printed once the terminal is restored
        self.failure: AgentError | InputError | None = None  # for the exit status
        self.animation_level = "none"
        for theme in _THEMES:
            self.register_theme(theme)
        self.theme = "night"

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())
        if not self.is_headless and sys.platform != "win32":
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self._exit_on_signal, number)

    def tell(self, message: str, *, is_error: bool = False) -> None:
        self.notify(printable(message), markup=False, severity="error" if is_error else "information")

    def in_background(
        self, work: Callable[[], T], then: Callable[[T | InputError], object], owner: Any
    ) -> None:
        """Call `work` on a thread, and then have `owner`, a screen or the app, call `then` with the result.

        Textual's own workers would hold up quitting while a kernel compiles.
        """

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

    def close_work(self, closer: Closer) -> str | None:
        """Call one of `closers`, unless that has been done. A failure to save is reported on exit."""
        if closer in self.closers:
            self.closers.remove(closer)
            try:
                return closer()
            except InputError as error:
                self.failure = error
        return None

    def close_all(self) -> None:
        self.exit_notes += filter(None, map(self.close_work, list(self.closers)))

    async def action_quit(self) -> None:
        self.close_all()
        self.exit()

    def _exit_on_signal(self, number: int) -> None:
        """Save first: with its terminal gone, Textual may never finish shutting down."""
        self.close_all()
        timer = threading.Timer(0.5, os._exit, [128 + number])
        timer.daemon = True
        timer.start()
        self.exit(return_code=128 + number)

    def action_help(self) -> None:
        if isinstance(self.screen, HelpScreen):
            self.pop_screen()
        else:
            self.push_screen(HelpScreen(self.screen))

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
    for note in app.exit_notes:
        print(printable(note), file=sys.stderr)
