"""Watching a replay."""

from gridexplore.recording.file import Replay
from gridexplore.tui.playback import Playback, Source
from gridexplore.tui.screens.viewer import ViewerScreen
from gridexplore.tui.view import view_of

_SHORT_REPLAY = 2000  # steps. One this short, such as a person's, would be over at once at a race's speed


class ReplayScreen(ViewerScreen):
    def __init__(self, replay: Replay) -> None:
        view, is_short = view_of(replay.level), max(tape.held for tape in replay.tapes) < _SHORT_REPLAY
        playback = Playback(self._open, view.short_replay_speed if is_short else view.race_speed)
        super().__init__(view, replay.seed, [tape.agent for tape in replay.tapes], playback)
        self.replay = replay

    def on_mount(self) -> None:
        self.playback.thread.start()

    def _open(self) -> Source:
        self.replay.level.solution.optimal_value()  # here, so that the inspector never waits for the solver
        return Source(self.replay.level, self.replay.episodes, replay=self.replay)
