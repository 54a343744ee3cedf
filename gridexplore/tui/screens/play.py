"""Playing a level."""

import dataclasses
from functools import partial
from pathlib import Path

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from gridexplore.errors import InputError
from gridexplore.game.attempt import Attempt, Hint
from gridexplore.game.challenge import Challenge
from gridexplore.game.saving import AttemptSaver
from gridexplore.recording.library import RecordingPaths
from gridexplore.rendering.reasons import why
from gridexplore.tui.commentary import action_name, context_now, controls, describe_step, score_so_far
from gridexplore.tui.screens.base import AppScreen, footer
from gridexplore.tui.screens.end import EndScreen
from gridexplore.tui.text import plain
from gridexplore.tui.view import view_of
from gridexplore.tui.widgets.bars import TitleBar, recording_label
from gridexplore.tui.widgets.panel_grid import PanelGrid

_DIRECTIONS = {
    key: way
    for way, keys in enumerate(["up w k", "right d l", "down s j", "left a h"])
    for key in keys.split()
}
_UP, _RIGHT, _DOWN, _LEFT = range(4)
_READABLE_ZOOM = 4  # tiles with room for a letter
_SAVE_SECONDS = 1


class PlayScreen(AppScreen):
    HELP = """
    Collect as much reward as you can in the episodes that you are given. An episode ends at a goal or a hole, or
    when its steps run out. Then you start again, and what you have seen stays on the map. You are scored on
    regret: how much more reward a player who knew everything would expect. Luck does not count for or against
    you. If you leave early, the game so far is kept under Replays on the home screen.

    Move with the arrows, WASD or hjkl. Pull an arm or take a numbered action with its number, or with a click.

    @ is you. G pays 1 and H nothing, and both end the episode. K is a key, which opens the door D. $ is a
    coin. Other letters are for you to find out.
    """
    BINDINGS = [
        Binding("space", "hint", "hint", tooltip="Ask what an agent would do with your experience"),
        Binding("tab", "adviser", "other agent", priority=True, tooltip="Ask another agent"),
        Binding("full_stop", "repeat", "repeat", key_display=".", tooltip="Make last episode's moves again"),
        Binding("r", "restart", "restart", tooltip="Start again"),
        Binding("z", "zoom(-1)", show=False, tooltip="Zoom in"),
        Binding("x", "zoom(1)", show=False, tooltip="Zoom out"),
        Binding("escape", "back", "back", tooltip="Go back"),
    ]

    def __init__(self, challenge: Challenge, record: Path | RecordingPaths | None = None) -> None:
        """`record` is a file that may be written, or after a restart, the names that follow it."""
        super().__init__()
        self.challenge = challenge
        self._record = RecordingPaths(record) if isinstance(record, Path) else record
        self._record_path: Path | None = None
        self.attempt: Attempt | None = None
        self.hint: Hint | None = None
        self._adviser = 0
        self._saver: AttemptSaver | None = None
        self._warned_of_saving = False
        self._typed_early: list[str] = []

    def compose(self) -> ComposeResult:
        lesson = self.challenge.lesson
        yield TitleBar()
        with Horizontal(id="main"):
            yield PanelGrid()
            with Vertical(id="side"):
                yield Static(plain(lesson.brief if lesson else self.challenge.level.description), id="brief")
                yield Static(id="tally")
                yield Static(id="hint")
        yield Static(id="news")
        yield footer()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(self.challenge.title, "", "getting ready…")
        self.app.in_background(partial(Attempt, self.challenge, self.app.device), self._begin, self)
        if not self._record:
            self.reload_when_saved(
                self.challenge.level,
                lambda level: self._restart(dataclasses.replace(self.challenge, level=level)),
            )

    def _begin(self, attempt: Attempt | InputError) -> None:
        try:
            if isinstance(attempt, InputError):
                raise attempt
            self._record_path = next(self._record) if self._record else None
            self._saver = AttemptSaver(attempt, self._record_path)
        except InputError as error:
            self.app.failure = error
            self.app.exit()
            return
        self.app.closers.add(self._close)
        self.set_interval(_SAVE_SECONDS, self._save)  # a process that is killed cannot save on its way out
        self.attempt, self.view = attempt, view_of(attempt.level)
        self.view.zoom = _READABLE_ZOOM
        if self.view.is_bandit and attempt.level.world.actions > 10:
            self.view.cursor = 0, 0
        if self.challenge.fog or self.view.is_bandit:
            self.view.seen = self.view.board.within_sight(np.array([attempt.run.progress.state]))
        for warning in attempt.level.warnings():
            self.app.tell(warning)
        self.query_one("#news", Static).update(plain(controls(attempt.level.world), "$accent"))
        self._draw()
        for key in self._typed_early:
            self._press(key)

    def on_unmount(self) -> None:
        if self.app.close_work(self._close):
            self.app.tell("Your unfinished game is kept under Replays.")

    def _save(self) -> None:
        assert self.attempt and self._saver
        try:
            self._saver.save()
        except InputError as error:
            if not self._warned_of_saving or self.attempt.run.finished:
                self.app.tell(f"This game could not be saved: {error}", is_error=True)
            self._warned_of_saving = True

    def _close(self) -> str | None:
        """Save the game, and if it is unfinished, say where it is."""
        assert self.attempt and self._saver
        self._saver.save()
        if self._saver.path and not self.attempt.run.finished:
            return f"Your unfinished game is kept as a replay: {self._record_path or self._saver.path}"
        return None

    def on_key(self, event: events.Key) -> None:
        key = event.key.lower()
        if key in _DIRECTIONS or key == "enter" or (len(key) == 1 and key.isdecimal()):
            event.stop()
            self._press(key) if self.attempt else self._typed_early.append(key)

    def on_panel_grid_picked(self, event: PanelGrid.Picked) -> None:
        if self.view.is_bandit:
            self._take(event.cell[0])

    def _press(self, key: str) -> None:
        view, actions, way = self.view, self.view.level.world.actions, _DIRECTIONS.get(key)
        if view.level.world.scene.compass:
            self._take(way)
        elif key.isdecimal():
            self._take((int(key) - 1) % 10)
        elif actions == 2 and not view.is_bandit:
            self._take({_LEFT: 0, _RIGHT: 1}.get(-1 if way is None else way))
        elif view.is_bandit and key == "enter":
            self._take(view.cursor[0] if view.cursor else None)
        elif view.is_bandit and way in (_UP, _DOWN):
            view.cursor = view.moved(view.cursor, 1 if way == _DOWN else -1, 0) if view.cursor else (0, 0)
            self._draw()

    def _take(self, action: int | None) -> None:
        attempt, view = self.attempt, self.view
        if not attempt or attempt.run.finished or action is None or action >= view.level.world.actions:
            return
        step = attempt.take(action)
        if view.seen is not None:
            view.seen |= view.board.within_sight(np.array([step.successor, attempt.run.progress.state]))
        self.hint = None
        self.query_one("#hint", Static).update("")
        self.query_one("#news", Static).update(
            plain(describe_step(view.board, step), "bold $text-success" if step.reward > 0 else ""),
            layout=False,
        )
        self._draw()
        if attempt.run.finished:
            self._save()
            self.app.switch_screen(EndScreen(attempt, self._record))

    def _draw(self) -> None:
        assert self.attempt
        run, view = self.attempt.run, self.view
        episode = f"{min(run.progress.episode + 1, run.episodes)} of {run.episodes}"
        steps_left = view.level.world.horizon - run.progress.step
        status = f"pull {episode}" if view.is_bandit else f"episode {episode} · {steps_left} steps left"
        self.query_one(TitleBar).show(self.challenge.title, recording_label(self._record_path), status)
        self.query_one(PanelGrid).show(view, [self.attempt.snapshot()])
        context = plain(context_now(view.level.world, run.progress.state), "bold reverse $accent")
        parts = filter(None, [context, plain(score_so_far(view.board, self.attempt))])
        self.query_one("#tally", Static).update(Content("\n").join(parts))

    def action_hint(self) -> None:
        if attempt := self.attempt:
            agent = attempt.advisers[self._adviser % len(attempt.advisers)]
            self.query_one("#hint", Static).update(plain(f"{agent} is thinking…", "$text-muted"))
            self.app.in_background(partial(attempt.hint, agent, list(attempt.steps)), self._show_hint, self)

    def action_adviser(self) -> None:
        self._adviser += 1
        self.action_hint()

    def _show_hint(self, hint: Hint | InputError) -> None:
        if isinstance(hint, InputError):
            self.app.tell(str(hint), is_error=True)
        elif self.attempt and hint.snapshot.steps == len(self.attempt.steps) + 1:
            self.hint, action = hint, action_name(self.view.level.world, hint.action)
            advice = plain(f"{hint.agent} would take {action}.", "bold $accent")
            self.query_one("#hint", Static).update(Content("\n").join([advice, plain(why(hint.snapshot))]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "repeat" or self.challenge.level.world.horizon > 1

    def action_repeat(self) -> None:
        if not self.attempt or self.attempt.run.progress.step:
            return
        run, episode = self.attempt.run, self.attempt.run.progress.episode
        for step in [step for step in self.attempt.steps if step.episode == episode - 1]:
            if run.progress.episode == episode:
                self._take(step.action)

    def action_restart(self) -> None:
        self._restart(self.challenge)

    def _restart(self, challenge: Challenge) -> None:
        self.app.switch_screen(PlayScreen(challenge, self._record))

    def action_zoom(self, change: int) -> None:
        if self.attempt:
            self.view.zoom = max(self.query_one(PanelGrid).zoom_shown + change, 0)
            self._draw()
