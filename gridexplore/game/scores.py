"""Scores. Each attempt has a small file of its own, so that two copies of the app cannot lose each other's."""

import contextlib
import uuid
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from gridexplore.support.files import atomic_write, data_folder, make_folder

_VERSION = 1


class _ScoreVersion(msgspec.Struct):
    version: int


class Score(msgspec.Struct, kw_only=True):
    version: int = _VERSION
    lesson: str
    stars: Annotated[int, Meta(ge=0, le=3)]
    regret: float
    seed: int
    replay: str  # the name of the attempt's replay file


def _folder() -> Path:
    return data_folder() / "scores"


def save_score(score: Score) -> None:
    with atomic_write(make_folder(_folder()) / f"{score.lesson}-{uuid.uuid4().hex}.json") as file:
        file.write(msgspec.json.encode(score))


def best_scores() -> dict[str, Score]:
    """For each lesson, the score with the least regret."""
    best: dict[str, Score] = {}
    for path in sorted(_folder().glob("*.json")):
        with contextlib.suppress(OSError, ValueError):
            score = _read(path)
            if score and (score.lesson not in best or score.regret < best[score.lesson].regret):
                best[score.lesson] = score
    return best


def set_damaged_aside() -> list[Path]:
    """Rename the files that are not scores, and give their new paths."""
    renamed = []
    for path in sorted(_folder().glob("*.json")):
        with contextlib.suppress(OSError):
            try:
                _read(path)
            except ValueError:
                renamed.append(path.rename(path.with_suffix(f".{uuid.uuid4().hex[:8]}.damaged")))
    return renamed


def _read(path: Path) -> Score | None:
    """None for a file written by a later release, which is left alone."""
    text = path.read_bytes()
    is_newer = msgspec.json.decode(text, type=_ScoreVersion).version > _VERSION
    return None if is_newer else msgspec.json.decode(text, type=Score)
