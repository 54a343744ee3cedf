"""The replays in the user's data folder."""

import time
import uuid
from pathlib import Path

from gridexplore.files import data_folder, file_stem, make_folder

SUFFIX = ".replay"


def new_replay_path(*about: str) -> Path:
    """A name that sorts by time, and that another copy of the app will not choose."""
    parts = [time.strftime("%Y-%m-%d_%H%M%S"), *(file_stem(Path(part).name)[:30] for part in about)]
    return make_folder(data_folder() / "replays") / f"{'_'.join(parts)}_{uuid.uuid4().hex[:4]}{SUFFIX}"


def saved_replays() -> list[Path]:
    """Those in the current folder, then the kept ones, the newest first."""
    kept = sorted((data_folder() / "replays").glob(f"*{SUFFIX}"), reverse=True)
    return [*sorted(Path().glob(f"*{SUFFIX}")), *kept]
