"""Scores. Each attempt has a small file of its own, so that two copies of the app cannot lose each other's."""

import contextlib
import uuid
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from gridexplore.files import atomic_write, data_folder, make_folder

_VERSION = 1


class _Stamp(msgspec.Struct):
    version: int


class Score(msgspec.Struct, kw_only=True):
    version: int = _VERSION
    lesson: str
    stars: Annotated[int, Meta(ge=0, le=3)]
    regret: float
    seed: int
    replay: str  # its file's name


def _folder() -> Path:
    return data_folder() / "scores"


def save_score(score: Score) -> None:
    with atomic_write(make_folder(_folder()) / f"{score.lesson}-{uuid.uuid4().hex}.json") as file:
        file.write(msgspec.json.encode(score))


def best_scores() -> tuple[dict[str, Score], list[Path]]:
    """The least regret on each lesson, and the damaged files that have just been set aside."""
    best: dict[str, Score] = {}
    set_aside = []
    for path in sorted(_folder().glob("*.json")):
        try:
            text = path.read_bytes()
            if msgspec.json.decode(text, type=_Stamp).version > _VERSION:
                continue  # a later release's, and left for it
            score = msgspec.json.decode(text, type=Score)
        except OSError:
            continue
        except ValueError:
            with contextlib.suppress(OSError):
                set_aside.append(path.rename(path.with_suffix(f".{uuid.uuid4().hex[:8]}.damaged")))
            continue
        if score.lesson not in best or score.regret < best[score.lesson].regret:
            best[score.lesson] = score
    return best, set_aside
