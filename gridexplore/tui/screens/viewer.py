"""What watching a race and watching a replay share, which is nearly everything."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from gridexplore.errors import AgentError, InputError
from gridexplore.levels.level import Level
from gridexplore.recording.frame import Frame, Snapshot
from gridexplore.rendering.layers import layer_names
from gridexplore.support.files import file_stem
from gridexplore.tui.screens.base import AppScreen, footer, plain
from gridexplore.tui.playback import SPEEDS, Source, Playback
from gridexplore.tui.widgets.bars import Timeline, TitleBar, recording_sign
from gridexplore.tui.widgets.inspector import Inspector
from gridexplore.tui.widgets.panels import View
from gridexplore.tui.widgets.regret_plot import RegretPlot
from gridexplore.tui.widgets.panel_grid import PanelGrid

_FRAME_SECONDS = 1 / 40
_STEP, _SPEED = Binding.Group("step", compact=True), Binding.Group("speed", compact=True)
_MOVE = "Move the inspector's cursor (or click)"


class ViewerScreen(AppScreen):
    HELP = """
    @ is the agent, G the goal, and grey (or #) a wall. Each panel's colour scale is on its lower edge, and
    agents in a race share it. Regret is the reward that an agent's choices have given up against a perfect
    player: a curve that flattens has stopped losing.

    Layers: visits (log scale; never-visited cells stay blank), the bonus or sampled noise that drives
    exploration, the agent's value, its uncertainty, its error against V*, and the regret lost in each cell.
    """
    BINDINGS = [
        Binding("space", "pause", "pause", tooltip="Pause or go on"),
        Binding("comma", "step(-1)", "back", key_display=",", tooltip="One step back", group=_STEP),
        Binding("full_stop", "step(1)", "on", key_display=".", tooltip="One step on", group=_STEP),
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
        Binding("b", "episodes(-1)", show=False, tooltip="Episode before"),
        Binding("r", "first_reward", show=False, tooltip="Jump to an agent's first reward"),
        Binding("pageup", "scrub(-0.05)", show=False, tooltip="Rewind (or drag the timeline)"),
        Binding("pagedown", "scrub(0.05)", show=False, tooltip="Wind forward"),
        Binding("home", "scrub(-1)", show=False, tooltip="Rewind to the start"),
        Binding("end", "scrub(1)", show=False, tooltip="Wind to the latest step"),
        Binding("tab", "layer(1)", "layer", priority=True, tooltip="Next layer"),
        Binding("shift+tab", "layer(-1)", show=False, priority=True, tooltip="Layer before"),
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

    def __init__(self, level: Level, seed: int, names: list[str], open_source: Callable[[], Source]) -> None:
        super().__init__()
        self.view = View(level)
        self.seed = seed
        self.lane = 0
        self.layer_shown: str | None = None  # until the first frame says which there are
        self.shows_visits = len(names) <= 1
        self.frame = Frame(0, 0, tuple(Snapshot.before_any_step(level.world, name) for name in names or [""]))
        self._open_source = open_source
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
        self.playback = Playback(self._open_source, speed=15 if self.view.is_arms else 200)
        self.app.closers.add(self.playback.close)
        self.set_interval(_FRAME_SECONDS, self._poll)
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_unmount(self) -> None:
        self.app.close_work(self.playback.close)

    def _poll(self) -> None:
        playback = self.playback
        while not playback.messages.empty():
            self.app.tell(playback.messages.get())
        if playback.error and not self.error_box.display:
            self._show_error(playback.error)
        if not self.is_current:
            return
        if playback.frame and playback.source and playback.frame is not self.frame:
            self.view.level, self.frame = playback.source.level, playback.frame
            self.layer_shown = self.layer_shown or layer_names(self.frame)[0]
            self._draw()
            self.plot.show(
                [(snapshot.agent, snapshot.curve) for snapshot in self.frame.snapshots],
                unit=self.view.board.unit,
            )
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
        beside = ["visits"] * (self.shows_visits and not self.view.is_arms)
        self.view.layers = list(dict.fromkeys([*beside, self.layer_shown])) if self.layer_shown else []
        self.panels.selected = self.lane if self.inspector.display and len(self.frame.snapshots) > 1 else None
        self.panels.alone = self.size.width - 32 < 34 * len(self.frame.snapshots)  # beside the inspector
        self.panels.show(self.view, self.frame.snapshots)
        if self.inspector.display and self.playback.frame:
            self.inspector.show(self.view, self.frame.snapshots[self.lane], self.lane)
        self._draw_status()

    def _draw_status(self) -> None:
        playback, view, frame = self.playback, self.view, self.frame
        details = [f"seed {self.seed}"]
        if playback.source and playback.source.saver:
            details.insert(0, recording_sign(playback.source.saver.path))
        if playback.source and playback.source.device:
            details.append(f"on {playback.source.device}")
        if view.inventory is not None and not view.is_arms:
            details.insert(0, f"holding {view.board.inventory_name(view.inventory)}")
        if plan := frame.snapshots[0].plan:
            details.insert(0, f"plan for step {plan.step + 1}")
        status = "stopped" if playback.error else "getting ready…"
        if playback.source and playback.frame:
            where = f"{view.board.unit} {frame.episode + 1:,}/{playback.source.episodes:,}"
            status = " · ".join([where, *[f"step {frame.step}"] * (not view.is_arms), self._pace()])
        self.title_bar.show(view.level.name, " · ".join(details), status)
        self.timeline.show(playback.position)

    def _pace(self) -> str:
        playback = self.playback
        if playback.error or playback.at_end or playback.seeking:
            return "stopped" if playback.error else "finished" if playback.at_end else "seeking…"
        rewound = "rewound, " if playback.rewound and playback.source and playback.source.race else ""
        if playback.paused:
            return f"{rewound}paused"
        if playback.speed == math.inf:
            return f"{rewound}flat out, {self._rate.of(max(m.steps for m in self.frame.snapshots)):,.0f}/s ►"
        return f"{rewound}{playback.speed:,} steps/s ►"

    def on_panel_grid_picked(self, event: PanelGrid.Picked) -> None:
        self.lane, self.view.cursor, self.inspector.display = event.lane, event.cell, True
        self._draw()

    def on_timeline_scrubbed(self, event: Timeline.Scrubbed) -> None:
        self.playback.send(partial(self.playback.go_to, event.share))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "lane" or parameters[0] in range(len(self.frame.snapshots))

    def action_pause(self) -> None:
        playback = self.playback
        if playback.at_end:
            playback.send(partial(playback.go_to, 0))
            playback.send(partial(setattr, playback, "paused", False))
        else:
            playback.paused, playback.seeking = not playback.paused or playback.seeking, False
        self._draw_status()

    def action_speed(self, change: int) -> None:
        self.playback.speed = SPEEDS[
            min(max(SPEEDS.index(self.playback.speed) + change, 0), len(SPEEDS) - 1)
        ]
        self.playback.paused = False
        self._draw_status()

    def action_step(self, ticks: int) -> None:
        self.playback.send(partial(self.playback.step, ticks))

    def action_episodes(self, episodes: int) -> None:
        self.playback.send(partial(self.playback.skip_episodes, episodes))

    def action_first_reward(self) -> None:
        self.playback.send(self.playback.find_first_reward)

    def action_scrub(self, share: float) -> None:
        self.playback.send(partial(self.playback.scrub, share))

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
        """Through those that some agent has held, and back to all of them."""
        view = self.view
        states = np.flatnonzero(sum(snapshot.visits for snapshot in self.frame.snapshots).any(axis=1))  # type: ignore[union-attr]
        held = states if view.is_arms else np.unique(view.board.inventory[states])
        later = [number for number in held.tolist() if view.inventory is None or number > view.inventory]
        view.inventory = later[0] if later and len(held) > 1 else None
        self._draw()

    def action_inspector(self) -> None:
        self.inspector.display = not self.inspector.display
        self._draw()

    def action_cursor(self, down: int, right: int) -> None:
        view, snapshot = self.view, self.frame.snapshots[self.lane]
        if view.cursor is None:
            here = (
                (snapshot.last.action if snapshot.last else 0, 0)
                if view.is_arms
                else view.board.cell_of(snapshot.state)
            )
            view.cursor = here or (0, 0)
        else:
            view.cursor = view.moved(view.cursor, down, right)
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
