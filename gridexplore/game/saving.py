"""Saving a game while it is played, so that no way of leaving it can lose it."""

from pathlib import Path

from gridexplore.game.attempt import Attempt
from gridexplore.game.scores import Score, save_score
from gridexplore.recording.file import ReplaySaver
from gridexplore.recording.library import new_replay_path
from gridexplore.recording.tape import PLAYER


class AttemptSaver:
    """Keeps a replay in the data folder from the first step on, and a score once a lesson is finished."""

    def __init__(self, attempt: Attempt, record: Path | None = None) -> None:
        """`record` is a file of the user's choice, which gets the replay too."""
        self._attempt = attempt
        self._recording = ReplaySaver(record, attempt.replay, overwrite=True) if record else None
        self._kept: ReplaySaver | None = None
        self._has_score = False

    @property
    def path(self) -> Path | None:
        """The replay's file in the data folder."""
        return self._kept.path if self._kept else None

    def save(self) -> None:
        try:
            if self._recording:
                self._recording.save()
        finally:  # one folder may be full or read-only while the other is not
            self._save_in_data_folder()

    def _save_in_data_folder(self) -> None:
        attempt, lesson = self._attempt, self._attempt.challenge.lesson
        if not attempt.steps:
            return
        if self._kept is None:
            self._kept = ReplaySaver(new_replay_path(attempt.challenge.title, PLAYER), attempt.replay)
        self._kept.save()
        if lesson and attempt.run.finished and not self._has_score:
            regret, replay = attempt.standing.regret, self._kept.path.name
            stars = lesson.stars_for(regret)
            save_score(Score(lesson=lesson.id, stars=stars, regret=regret, seed=attempt.seed, replay=replay))
            self._has_score = True
