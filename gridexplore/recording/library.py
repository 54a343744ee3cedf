"""The replays in the user's data folder."""

import itertools
import re
import time
import uuid
from pathlib import Path

from gridexplore.support.files import data_folder, file_stem, make_folder

SUFFIX = ".replay"


def new_replay_path(*about: str) -> Path:
    """A name that sorts by time, and that another copy of the app will not choose."""
    parts = [time.strftime("%Y-%m-%d_%H%M%S"), *(file_stem(Path(part).name)[:30] for part in about)]
    return make_folder(data_folder() / "replays") / f"{'_'.join(parts)}_{uuid.uuid4().hex[:4]}{SUFFIX}"


def next_take(path: Path | None) -> Path | None:
    """Where a recording goes on after a restart: run.replay, run-2.replay, and so on. None is ever replaced."""
    if path is None:
        return None
    stem = re.sub(r"-\d{1,2}$", "", path.stem)
    takes = (path.with_stem(f"{stem}-{number}") for number in itertools.count(2))
    return next(take for take in takes if take != path and not take.exists())


def saved_replays() -> list[Path]:
    """Those in the current folder, then the kept ones, the newest first."""
    kept = sorted((data_folder() / "replays").glob(f"*{SUFFIX}"), reverse=True)
    return [*sorted(Path().glob(f"*{SUFFIX}")), *kept]
