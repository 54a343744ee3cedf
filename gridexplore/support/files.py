"""Where files are kept, and writing them so that a crash or a full disk never leaves half of one."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_dir

from gridexplore.errors import InputError


def refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists; choose another name, or pass --force to replace it")


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is whole."""
    if not overwrite:
        refuse_to_overwrite(path)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            refuse_to_overwrite(path)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}") from error
    return path


def file_stem(label: str) -> str:
    """A level's or agent's label, made fit to be part of a file's name."""
    return re.sub(r"[^\w=.-]+", "_", label.replace("'", "")).strip("._")[-60:]


def data_folder() -> Path:
    """Where the user's scores, replays and levels are kept."""
    return Path(os.environ.get("GRIDEXPLORE_DATA") or user_data_dir("gridexplore", appauthor=False))


def is_file(name: str) -> bool:
    """Unlike `Path.is_file`, this is simply false for text that is too long to be a path."""
    return os.path.isfile(name)  # noqa: PTH113
