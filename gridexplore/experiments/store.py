"""The folder of `bench --out`, which keeps each run as soon as it ends. See docs/formats.md."""

import contextlib
import hashlib
import itertools
import json
import shutil
import zipfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from gridexplore.errors import InputError
from gridexplore.experiments.experiment import Experiment
from gridexplore.experiments.manifest import (
    MANIFEST,
    Identity,
    Manifest,
    PendingMove,
    code_change,
    first_difference,
    manifest_of,
    read_manifest,
    write_manifest,
)
from gridexplore.experiments.results import Outcome
from gridexplore.runs.metrics import RunMetrics
from gridexplore.support.files import atomic_write, make_folder

MAY_HAVE_CHANGED = "your code may have changed"
SUMMARY, CURVES = "summary.csv", "curves.csv"
_RUNS, _EARLIER, _REPLAYS = "runs", "earlier", "replays"


class Store:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self._manifest = folder, manifest
        self.stale: dict[int, str] = {}  # rows whose stored runs must be made again, and why

    @property
    def experiment(self) -> Identity:
        return self._manifest.experiment

    @property
    def exists(self) -> bool:
        return (self.folder / MANIFEST).exists()

    @classmethod
    def open(cls, folder: Path) -> "Store":
        """Open a folder to read its results."""
        return cls(folder, read_manifest(folder))

    @classmethod
    def for_experiment(cls, folder: Path, experiment: Experiment, resume: bool) -> "Store":
        """Check that the folder is new or holds this experiment. Nothing is changed until `begin`.

        A user's code may depend on anything, such as a data file, so its runs are stale unless `resume` is set.
        """
        store = cls(folder, manifest_of(experiment))
        if not store.exists:
            for name in (_RUNS, SUMMARY, CURVES):
                if (folder / name).exists():
                    raise InputError(f"{folder}: has {name} but no {MANIFEST}; choose another folder")
            return store
        old = cls.open(folder)
        if difference := first_difference(old.experiment, store.experiment):
            raise InputError(f"{folder}: holds a different experiment ({difference}); choose another folder")
        store._manifest.pending_move = old._manifest.pending_move
        for row, entry in enumerate(experiment.entries):
            change = code_change(old.experiment, store.experiment, row)
            if not (change or (entry.agent.runs_user_code and not resume)) or not old._has_files(row):
                continue
            if resume:
                raise InputError(
                    f"{folder}: holds a different experiment ({change}); leave out --resume to run it again"
                )
            store.stale[row] = change or MAY_HAVE_CHANGED
        if not store.stale and old.experiment == store.experiment:
            return old  # its manifest has the library versions that made the runs
        return store

    def begin(self, stale_replays: Collection[Path] = ()) -> Path | None:
        """Write the manifest. Move any stale runs and replays to a new folder, earlier/N, and return it."""
        make_folder(self.folder)
        try:
            if self._manifest.pending_move:  # left by a bench that was killed
                self.open(self.folder)._finish_move()
                self._manifest.pending_move = None
            if self.stale or stale_replays:
                return self._set_aside(stale_replays)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot set it aside: {error.strerror or error}") from error
        write_manifest(self.folder, self._manifest)
        return None

    def _set_aside(self, replays: Collection[Path]) -> Path:
        """The move is noted in the manifest first, so that a kill part of the way leaves no stale run in use."""
        number = next(n for n in itertools.count(1) if not self._earlier(n).exists())
        earlier = make_folder(self._earlier(number))
        for name in (MANIFEST, SUMMARY, CURVES):
            if (self.folder / name).is_file():
                shutil.copy(self.folder / name, earlier)
        self._manifest.pending_move = PendingMove(number, list(self.stale))
        write_manifest(self.folder, self._manifest)
        self.stale = {}
        self._finish_move()
        for path in replays:
            shutil.move(path, make_folder(earlier / _REPLAYS))
        return earlier

    def _finish_move(self) -> None:
        move = self._manifest.pending_move
        assert move
        for row in move.rows:
            for path in list((self.folder / _RUNS).glob(f"{row}-*")):
                shutil.move(path, make_folder(self._earlier(move.number) / _RUNS) / path.name)
        for table in filter(Path.is_file, (self.folder / SUMMARY, self.folder / CURVES)):
            # It describes the old runs, so it is emptied, unless another program has it open.
            with contextlib.suppress(InputError), atomic_write(table, overwrite=True):
                pass
        self._manifest.pending_move = None
        write_manifest(self.folder, self._manifest)

    def _earlier(self, number: int) -> Path:
        return self.folder / _EARLIER / str(number)

    def save(self, row: int, outcomes: Sequence[Outcome]) -> None:
        """Failed runs are not kept, so the next bench tries them again."""
        if finished := [outcome for outcome in outcomes if outcome.figures]:
            path = make_folder(self.folder / _RUNS) / f"{row}-{finished[0].seed}-{len(finished)}.npz"
            with atomic_write(path, overwrite=True) as file:
                figures = msgspec.json.encode([run.figures._asdict() for run in finished if run.figures])
                np.savez(file, figures=figures, curves=np.array([run.curve for run in finished]))

    def load(self, row: int) -> Iterator[Outcome]:
        """Yield each stored run of a row once, reading one file at a time. A damaged file is skipped."""
        seen = set[int]()
        for path in self._files(row):
            try:
                with path.open("rb") as file, np.load(file) as arrays:
                    runs = [RunMetrics(**table) for table in json.loads(arrays["figures"].item())]
                    found = list(zip(runs, arrays["curves"], strict=True))
            except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
                continue
            yield from (Outcome(run.seed, run, curve) for run, curve in found if run.seed not in seen)
            seen.update(run.seed for run in runs)

    def _files(self, row: int) -> list[Path]:
        """A row's files of runs, in order of seed."""
        paths = (self.folder / _RUNS).glob(f"{row}-*.npz") if self._is_valid(row) else ()
        return sorted(paths, key=lambda path: [(len(part), part) for part in path.stem.split("-")])

    def _has_files(self, row: int) -> bool:
        return self._is_valid(row) and any((self.folder / _RUNS).glob(f"{row}-*"))

    def _is_valid(self, row: int) -> bool:
        """False if the row's files are about to be set aside, or are being."""
        move = self._manifest.pending_move
        return row not in self.stale and not (move and row in move.rows)

    def save_replay_hash(self, row: int, seed: int, replay: bytes) -> None:
        make_folder(self.folder / _RUNS)
        with atomic_write(self._replay_hash_path(row, seed), overwrite=True) as file:
            file.write(hashlib.sha256(replay).hexdigest().encode())

    def is_current_replay(self, row: int, seed: int, path: Path) -> bool:
        """Whether this very file was recorded along with a run that is not stale."""
        if not self._is_valid(row):
            return False
        try:
            stored = self._replay_hash_path(row, seed).read_bytes()
            return stored == hashlib.sha256(path.read_bytes()).hexdigest().encode()
        except OSError:
            return False

    def _replay_hash_path(self, row: int, seed: int) -> Path:
        return self.folder / _RUNS / f"{row}-{seed}.replay-sha256"
