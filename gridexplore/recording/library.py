"""Where replays are kept, and how they are named."""

import itertools
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from gridexplore.support.files import data_folder, file_stem, make_folder

SUFFIX = ".replay"


def new_replay_path(*about: str) -> Path:
    """A path in the data folder. Names sort by time, and end at random so that two apps never share one."""
    parts = [time.strftime("%Y-%m-%d_%H%M%S"), *(file_stem(Path(part).name)[:30] for part in about)]
    return make_folder(data_folder() / "replays") / f"{'_'.join(parts)}_{uuid.uuid4().hex[:4]}{SUFFIX}"


class RecordingPaths(Iterator[Path]):
    """The files of `--record run.replay`: that one first, then run-2.replay and so on, one for each restart.

    The caller has checked that the first may be written. Later names are skipped if they are in use.
    """

    def __init__(self, first: Path) -> None:
        numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
        self._paths = itertools.chain([first], itertools.filterfalse(os.path.lexists, numbered))

    def __next__(self) -> Path:
        return next(self._paths)


def saved_replays() -> list[Path]:
    """The replays in the current folder, then those in the data folder with the newest first."""
    kept = sorted((data_folder() / "replays").glob(f"*{SUFFIX}"), reverse=True)
    return [*sorted(Path().glob(f"*{SUFFIX}")), *kept]
