"""Watching agents learn, live."""

import dataclasses
import threading
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding

from gridexplore.agents.deep.devices import choose_device
from gridexplore.recording.file import ReplaySaver
from gridexplore.recording.library import RecordingPaths, new_replay_path
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.race import Race
from gridexplore.runs.record import create_recording
from gridexplore.support import limits
from gridexplore.tui.playback import Playback, Source
from gridexplore.tui.screens.viewer import ViewerScreen
from gridexplore.tui.view import view_of

_WAIT_SECONDS = 0.02


class WatchScreen(ViewerScreen):
    BINDINGS = [
        Binding("a", "agents", "agents", tooltip="Choose the agents and their options"),
        Binding("d", "next_seed", show=False, tooltip="Race again on the next seed"),
        Binding(
            "right_square_bracket",
            "plan_step(1)",
            show=False,
            key_display="]",
            tooltip="Look at the plan for a later step",
        ),
        Binding(
            "left_square_bracket",
            "plan_step(-1)",
            show=False,
            key_display="[",
            tooltip="Look at the plan for an earlier step",
        ),
        Binding("s", "save", show=False, tooltip="Save the run so far as a replay"),
    ]

    _race_thread: ClassVar[threading.Thread | None] = None  # of the latest race to have started

    def __init__(self, lineup: Lineup, record: Path | RecordingPaths | None = None) -> None:
        """`record` is a file that may be written, or after a restart, the names that follow it."""
        view = view_of(lineup.level.for_run(lineup.seed))
        super().__init__(view, lineup.seed, list(lineup.agents), Playback(self._open_race, view.race_speed))
        self.lineup = lineup
        self._record = RecordingPaths(record) if isinstance(record, Path) else record
        self._warned_of_limit = False

    def on_mount(self) -> None:
        self._start_after_previous_race()
        if self._record:
            self.set_interval(1, self._check_recording)
        else:
            self.reload_when_saved(
                self.lineup.level, lambda level: self._restart(dataclasses.replace(self.lineup, level=level))
            )

    def _start_after_previous_race(self) -> None:
        """Only one race runs at a time, since two threads that use a GPU at once can abort the process."""
        if WatchScreen._race_thread and WatchScreen._race_thread.is_alive():
            self.set_timer(_WAIT_SECONDS, self._start_after_previous_race)
        else:
            WatchScreen._race_thread = self.playback.thread
            self.playback.thread.start()

    def _open_race(self) -> Source:
        lineup, choices = self.lineup, self.lineup.choices()
        is_neural = any(choice.config.neural for choice in choices)
        device = choose_device(lineup.device).description if is_neural else ""
        saver = None
        if self._record:
            recording = create_recording(lineup.level, choices, lineup.episodes, lineup.seed)
            saver = ReplaySaver(next(self._record), recording, overwrite=True)
        race = Race(lineup, choices, saver.replay if saver else None)
        return Source(
            race.level, race.episodes, race, saver=saver, device=device, warnings=race.level.warnings()
        )

    def _check_recording(self) -> None:
        source = self.playback.status.source
        saver = source and source.saver
        if saver and not self._warned_of_limit and any(tape.overflowed for tape in saver.replay.tapes):
            self._warned_of_limit = True
            self.app.tell(
                f"The recording is full at {limits.REPLAY_STEPS:,} steps; the rest is not kept.",
                is_error=True,
            )

    def _restart(self, lineup: Lineup | None) -> None:
        if lineup:
            self.app.switch_screen(WatchScreen(lineup, self._record))

    def action_next_seed(self) -> None:
        self._restart(dataclasses.replace(self.lineup, seed=self.lineup.seed + 1))

    def action_agents(self) -> None:
        from gridexplore.tui.screens.lineup import LineupScreen

        agents = [snapshot.agent for snapshot in self.frame.snapshots if snapshot.agent]
        self.app.push_screen(LineupScreen(dataclasses.replace(self.lineup, agents=agents)), self._restart)

    def action_plan_step(self, change: int) -> None:
        self.playback.change_plan_step(change)

    def action_save(self) -> None:
        self.playback.send(self._save)

    def _save(self) -> None:
        source = self.playback.status.source
        race = source and source.race
        if race and (replay := race.replay()):
            path = new_replay_path(race.level.name, *(tape.agent for tape in replay.tapes))
            self.playback.messages.put(f"Saved {ReplaySaver(path, replay).path}")
        else:
            self.playback.messages.put(
                "Its first steps are no longer held; use --record for a run this long."
            )
