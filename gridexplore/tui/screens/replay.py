"""Watching a replay."""

from gridexplore.recording.file import Replay
from gridexplore.tui.screens.viewer import ViewerScreen
from gridexplore.tui.playback import Source


class ReplayScreen(ViewerScreen):
    def __init__(self, replay: Replay) -> None:
        super().__init__(replay.level, replay.seed, [tape.agent for tape in replay.tapes], self._open)
        self.replay = replay

    def on_mount(self) -> None:
        self.call_next(self._choose_speed)

    def _choose_speed(self) -> None:
        """A short replay, such as a person's, would be over in a blink."""
        if max(tape.held for tape in self.replay.tapes) < 2000:
            self.playback.speed = 5 if self.view.is_arms else 15

    def _open(self) -> Source:
        self.replay.level.solution.optimal_value()  # here, so that the inspector never waits for the solver
        return Source(self.replay.level, self.replay.episodes, replay=self.replay)
