"""The folder of `bench --record`, which holds one replay for each run."""

from pathlib import Path

from gridexplore.experiments.experiment import Experiment
from gridexplore.experiments.store import Store
from gridexplore.recording.file import is_recording_of
from gridexplore.recording.library import SUFFIX
from gridexplore.support.files import atomic_write, file_stem, make_folder, refuse_to_overwrite


class ReplayFolder:
    """Creating one checks the files that are already there, and changes none of them."""

    def __init__(self, folder: Path, experiment: Experiment, store: Store | None, overwrite: bool) -> None:
        self._folder, self._entries = make_folder(folder), experiment.entries
        self._store, self._overwrite = store, overwrite
        self.current: set[tuple[int, int]] = set()  # the (row, seed) of each stored run that has its replay
        self.stale: list[Path] = []  # replays from an earlier bench of this experiment, to be set aside
        for row, entry in enumerate(self._entries):
            for seed in experiment.settings.seeds:
                if (path := self._path(row, seed)).exists():
                    self._check(row, seed, path)
            entry.level.release()

    def _check(self, row: int, seed: int, path: Path) -> None:
        entry = self._entries[row]
        if self._store and self._store.exists:
            if self._store.is_current_replay(row, seed, path):
                self.current.add((row, seed))
                return
            if is_recording_of(path, entry.level.for_run(seed), entry.agent.label, entry.episodes, seed):
                self.stale.append(path)
                return
        if not self._overwrite:
            refuse_to_overwrite(path)

    def save(self, row: int, seed: int, replay: bytes) -> Path:
        path = self._path(row, seed)
        if self._store:
            self._store.save_replay_hash(row, seed, replay)
        with atomic_write(path, overwrite=self._overwrite or (row, seed) in self.current) as file:
            file.write(replay)
        return path

    def _path(self, row: int, seed: int) -> Path:
        entry = self._entries[row]
        level, agent = (file_stem(Path(label).name) for label in (entry.level.label, entry.agent.label))
        return self._folder / f"{row + 1}_{level}_{agent}_seed{seed}{SUFFIX}"
