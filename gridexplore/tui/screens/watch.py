"""Watching agents learn, live."""

import dataclasses
from pathlib import Path

from textual.binding import Binding

from gridexplore.agents.deep.devices import choose_device
from gridexplore.recording.file import ReplaySaver
from gridexplore.recording.library import new_replay_path, next_take
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.race import Race
from gridexplore.runs.record import create_recording
from gridexplore.support import limits
from gridexplore.tui.screens.viewer import ViewerScreen
from gridexplore.tui.playback import Source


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
            tooltip="For an earlier step, then the agent's own again",
        ),
        Binding("s", "save", show=False, tooltip="Save the run so far as a replay"),
    ]

    def __init__(self, lineup: Lineup, record: Path | None = None) -> None:
        """The caller has checked that `record` may be written."""
        super().__init__(
            lineup.level.for_run(lineup.seed), lineup.seed, list(lineup.agents), self._start_race
        )
        self.lineup, self._record = lineup, record
        self._warned_of_limit = False

    def on_mount(self) -> None:
        if self._record:
            self.set_interval(1, self._check_recording)
        else:
            self.reload_when_saved(
                self.lineup.level, lambda level: self._restart(dataclasses.replace(self.lineup, level=level))
            )

    def _start_race(self) -> Source:
        lineup, choices = self.lineup, self.lineup.choices()
        is_neural = any(choice.config.neural for choice in choices)
        device = choose_device(lineup.device).description if is_neural else ""
        recording = (
            create_recording(lineup.level, choices, lineup.episodes, lineup.seed) if self._record else None
        )
        saver = ReplaySaver(self._record, recording, overwrite=True) if self._record and recording else None
        race = Race(lineup, choices, recording)
        for warning in race.level.warnings():
            self.app.tell(warning)
        return Source(race.level, race.episodes, race, saver=saver, device=device)

    def _check_recording(self) -> None:
        saver = self.playback.source and self.playback.source.saver
        if saver and not self._warned_of_limit and any(tape.overflowed for tape in saver.replay.tapes):
            self._warned_of_limit = True
            self.app.tell(
                f"The recording is full at {limits.REPLAY_STEPS:,} steps; the rest is not kept.",
                is_error=True,
            )

    def _restart(self, lineup: Lineup | None) -> None:
        if lineup:
            self.app.switch_screen(WatchScreen(lineup, next_take(self._record)))

    def action_next_seed(self) -> None:
        self._restart(dataclasses.replace(self.lineup, seed=self.lineup.seed + 1))

    def action_agents(self) -> None:
        from gridexplore.tui.screens.lineup import LineupScreen

        agents = [snapshot.agent for snapshot in self.frame.snapshots if snapshot.agent]
        self.app.push_screen(LineupScreen(dataclasses.replace(self.lineup, agents=agents)), self._restart)

    def action_plan_step(self, change: int) -> None:
        playback = self.playback
        if playback.rewound:
            self.app.tell("Past plans are not kept; press End for the latest.")
            return
        step = (-1 if playback.plan_step is None else playback.plan_step) + change
        playback.plan_step = None if step < 0 else min(step, self.view.level.world.horizon - 1)
        playback.send(playback.redraw)

    def action_save(self) -> None:
        self.playback.send(self._save)

    def _save(self) -> None:
        race = self.playback.source and self.playback.source.race
        if race and (replay := race.replay()):
            path = new_replay_path(race.level.name, *(tape.agent for tape in replay.tapes))
            self.playback.messages.put(f"Saved {ReplaySaver(path, replay).path}")
        else:
            self.playback.messages.put(
                "Its first steps are no longer held; use --record for a run this long."
            )
