"""The screen for watching a run. The watch and replay screens are its two subclasses."""

import math
import time
from functools import partial
from pathlib import Path

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from gridexplore.errors import AgentError, InputError
from gridexplore.recording.frame import Frame, Snapshot
from gridexplore.rendering.layers import layer_names
from gridexplore.support.files import file_stem
from gridexplore.tui.playback import Playback, Status
from gridexplore.tui.screens.base import AppScreen, footer
from gridexplore.tui.text import plain
from gridexplore.tui.view import View
from gridexplore.tui.widgets.bars import Timeline, TitleBar, recording_label
from gridexplore.tui.widgets.inspector import Inspector
from gridexplore.tui.widgets.panel_grid import PanelGrid
from gridexplore.tui.widgets.regret_plot import RegretPlot

_FRAME_SECONDS = 1 / 40
_STEP, _SPEED = Binding.Group("step", compact=True), Binding.Group("speed", compact=True)
_MOVE = "Move the inspector's cursor (or click)"


class ViewerScreen(AppScreen):
    HELP = """
    @ is the agent, G the goal, and grey (or #) a wall. Each panel's colour scale is on its lower edge, and
    agents in a race share it. Regret is how much more reward a perfect player would expect. When an agent's
    curve flattens, it has stopped making mistakes.

    Tab chooses what the colours show. Visits counts the steps taken from each cell. Bonus, or noise, is what the
    agent adds to its estimates in order to explore. Value is what it expects to collect, and error is that less
    V*, the most that can be expected. Uncertainty is how unsure it is, and regret is where it lost reward.

    On a bandit, ► marks the arm just pulled. An agent's counts and estimates are from before that pull.
    """
    BINDINGS = [
        Binding("space", "pause", "pause", tooltip="Pause or resume"),
        Binding("comma", "step(-1)", "back", key_display=",", tooltip="One step back", group=_STEP),
        Binding("full_stop", "step(1)", "on", key_display=".", tooltip="One step forward", group=_STEP),
        Binding("minus", "speed(-1)", "slower", key_display="-", tooltip="Slower", group=_SPEED),
        Binding(
            "plus,equals_sign",
            "speed(1)",
            "faster",
            key_display="+",
            tooltip="Faster, up to flat out",
            group=_SPEED,
        ),
        Binding("n", "episodes(1)", show=False, tooltip="Next episode"),
        Binding("b", "episodes(-1)", show=False, tooltip="Previous episode"),
        Binding("r", "first_reward", show=False, tooltip="Jump to an agent's first reward"),
        Binding("pageup", "scrub(-0.05)", show=False, tooltip="Rewind (or drag the timeline)"),
        Binding("pagedown", "scrub(0.05)", show=False, tooltip="Skip forward"),
        Binding("home", "scrub(-1)", show=False, tooltip="Rewind to the start"),
        Binding("end", "scrub(1)", show=False, tooltip="Go to the latest step"),
        Binding("tab", "layer(1)", "layer", priority=True, tooltip="Next layer"),
        Binding("shift+tab", "layer(-1)", show=False, priority=True, tooltip="Previous layer"),
        Binding("v", "visits", show=False, tooltip="Show or hide visits beside the layer"),
        Binding("p", "arrows", show=False, tooltip="Show or hide the policy's arrows"),
        Binding("k", "inventory", show=False, tooltip="Look at another inventory or context"),
        Binding("i", "inspector", "inspect", tooltip="Show or hide the inspector"),
        Binding("up", "cursor(-1, 0)", show=False, tooltip=_MOVE),
        Binding("down", "cursor(1, 0)", show=False, tooltip=_MOVE),
        Binding("left", "cursor(0, -1)", show=False, tooltip=_MOVE),
        Binding("right", "cursor(0, 1)", show=False, tooltip=_MOVE),
        Binding("f", "follow", show=False, tooltip="Have the inspector follow the agent again"),
        *(Binding(str(n + 1), f"lane({n})", show=False, tooltip=f"Inspect agent {n + 1}") for n in range(4)),
        Binding("z", "zoom(-1)", show=False, tooltip="Zoom in; the map scrolls with the cursor"),
        Binding("x", "zoom(1)", show=False, tooltip="Zoom out"),
        Binding("g", "gif", show=False, tooltip="Save an animated GIF in the current folder"),
    ]

    def __init__(self, view: View, seed: int, names: list[str], playback: Playback) -> None:
        """A subclass starts the playback's thread."""
        super().__init__()
        self.view, self.seed, self.playback = view, seed, playback
        self.lane = 0  # the agent that the inspector shows
        self.layer_shown: str | None = None  # None until the first frame says which layers there are
        self.shows_visits = len(names) <= 1
        world = view.level.world
        self.frame = Frame(0, 0, tuple(Snapshot.before_any_step(world, name) for name in names or [""]))
        self._rate = _RateMeter()

    def compose(self) -> ComposeResult:
        self.title_bar, self.panels, self.inspector = TitleBar(), PanelGrid(), Inspector()
        self.plot, self.timeline, self.error_box = RegretPlot(), Timeline(), Static(id="error")
        yield self.title_bar
        with Horizontal(id="main"):
            yield self.panels
            yield self.inspector
        yield self.error_box
        yield self.plot
        yield self.timeline
        yield footer()

    def on_mount(self) -> None:
        wide = self.app.size.width >= 150
        self.shows_visits |= wide and len(self.frame.snapshots) == 2
        self.inspector.display = wide or (len(self.frame.snapshots) == 1 and self.app.size.width >= 80)
        self.error_box.display = False
        self.app.closers.add(self.playback.close)
        self.set_interval(_FRAME_SECONDS, self._poll)
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_unmount(self) -> None:
        """Closing waits for the playback's thread and saves its recording, so it is done in the background."""
        app, playback = self.app, self.playback
        if playback.close in app.closers:
            app.in_background(partial(playback.close, None), lambda _: app.close_work(playback.close), app)

    def _poll(self) -> None:
        status, messages = self.playback.status, self.playback.messages
        while not messages.empty():
            self.app.tell(messages.get())
        if status.error and not self.error_box.display:
            self._show_error(status.error)
        if not self.is_current:
            return
        if status.frame and status.source and status.frame is not self.frame:
            self.view.level, self.frame = status.source.level, status.frame
            self.layer_shown = self.layer_shown or layer_names(self.frame)[0]
            self._draw()
            curves = [(snapshot.agent, snapshot.curve) for snapshot in self.frame.snapshots]
            self.plot.show(curves, unit=self.view.board.unit)
        else:
            self._draw_status()

    def _show_error(self, error: Exception) -> None:
        if not isinstance(error, AgentError | InputError):
            raise error
        self.app.failure = error
        self.error_box.update(
            plain(f"The agent failed: {error}" if isinstance(error, AgentError) else str(error))
        )
        self.error_box.display, self.plot.display = True, False

    def _draw(self) -> None:
        beside = ["visits"] * (self.shows_visits and not self.view.is_bandit)
        self.view.layers = list(dict.fromkeys([*beside, self.layer_shown])) if self.layer_shown else []
        self.panels.selected = self.lane if self.inspector.display and len(self.frame.snapshots) > 1 else None
        self.panels.alone = self.size.width - 32 < 34 * len(self.frame.snapshots)  # beside the inspector
        self.panels.show(self.view, self.frame.snapshots)
        if self.inspector.display and self.layer_shown:
            self.inspector.show(self.view, self.frame.snapshots[self.lane], self.lane)
        self._draw_status()

    def _draw_status(self) -> None:
        status, view, frame = self.playback.status, self.view, self.frame
        source, plan = status.source, frame.snapshots[0].plan
        details = [
            f"plan for step {plan.step + 1}" if plan else "",
            view.inventory_note(),
            recording_label(source.saver.path) if source and source.saver else "",
            f"seed {self.seed}",
            f"on {source.device}" if source and source.device else "",
        ]
        progress = "stopped" if status.error else "getting ready…"
        if source:
            where = f"{view.board.unit} {frame.episode + 1:,}/{source.episodes:,}"
            progress = " · ".join([where, *[f"step {frame.step}"] * (not view.is_bandit), self._pace(status)])
        self.title_bar.show(view.level.name, " · ".join(filter(None, details)), progress)
        self.timeline.show(status.position)

    def _pace(self, status: Status) -> str:
        if status.error or status.at_end or status.seeking:
            return "stopped" if status.error else "finished" if status.at_end else "seeking…"
        rewound = "rewound, " if status.rewound and status.source and status.source.race else ""
        if status.paused:
            return f"{rewound}paused"
        if status.speed == math.inf:
            return f"{rewound}flat out, {self._rate.of(max(m.steps for m in self.frame.snapshots)):,.0f}/s ►"
        return f"{rewound}{status.speed:,} steps/s ►"

    def on_panel_grid_picked(self, event: PanelGrid.Picked) -> None:
        self.lane, self.view.cursor, self.inspector.display = event.lane, event.cell, True
        self._draw()

    def on_timeline_scrubbed(self, event: Timeline.Scrubbed) -> None:
        self.playback.go_to(event.share)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "lane" or parameters[0] in range(len(self.frame.snapshots))

    def action_pause(self) -> None:
        self.playback.toggle_pause()

    def action_speed(self, change: int) -> None:
        self.playback.change_speed(change)

    def action_step(self, ticks: int) -> None:
        self.playback.step(ticks)

    def action_episodes(self, episodes: int) -> None:
        self.playback.skip_episodes(episodes)

    def action_first_reward(self) -> None:
        self.playback.find_first_reward()

    def action_scrub(self, share: float) -> None:
        self.playback.scrub(share)

    def action_layer(self, change: int) -> None:
        if self.layer_shown:
            names = layer_names(self.frame)
            index = names.index(self.layer_shown) if self.layer_shown in names else 0
            self.layer_shown = names[(index + change) % len(names)]
            self._draw()

    def action_visits(self) -> None:
        self.shows_visits = not self.shows_visits
        self._draw()

    def action_arrows(self) -> None:
        self.view.arrows = not self.view.arrows
        self._draw()

    def action_inventory(self) -> None:
        """Go through the inventories or contexts that some agent has visited, and then back to all of them."""
        view, visits = self.view, np.sum([snapshot.visits for snapshot in self.frame.snapshots], axis=0)
        held = view.inventories_of(np.flatnonzero(visits.any(axis=1)))
        later = [number for number in held.tolist() if view.inventory is None or number > view.inventory]
        view.inventory = later[0] if later and len(held) > 1 else None
        self._draw()

    def action_inspector(self) -> None:
        self.inspector.display = not self.inspector.display
        self._draw()

    def action_cursor(self, down: int, right: int) -> None:
        view, snapshot = self.view, self.frame.snapshots[self.lane]
        view.cursor = view.moved(view.cursor, down, right) if view.cursor else view.agent_cell(snapshot)
        self.inspector.display = True
        self._draw()

    def action_follow(self) -> None:
        self.view.cursor = None
        self._draw()

    def action_lane(self, lane: int) -> None:
        self.lane, self.inspector.display = lane, True
        self._draw()

    def action_zoom(self, change: int) -> None:
        self.view.zoom = max(self.panels.zoom_shown + change, 0)
        self._draw()

    def action_gif(self) -> None:
        self.app.tell("Drawing the GIF…")
        self.playback.send(self._write_gif)

    def _write_gif(self) -> None:
        from gridexplore.rendering.gif import write_gif

        path = Path(f"{file_stem(self.view.level.name)}_{time.strftime('%Y-%m-%d_%H%M%S')}.gif")
        write_gif(self.view.level, self.playback.playhead(), path)
        self.playback.messages.put(f"Saved {path}")


class _RateMeter:
    def __init__(self) -> None:
        self._time, self._steps, self._rate = time.monotonic(), 0, 0.0

    def of(self, steps: int) -> float:
        """Steps a second, renewed twice a second."""
        if (elapsed := time.monotonic() - self._time) > 0.5:
            self._time, self._steps, self._rate = (
                time.monotonic(),
                steps,
                max(steps - self._steps, 0) / elapsed,
            )
        return self._rate
