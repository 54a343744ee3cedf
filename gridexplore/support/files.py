"""Where files are kept, and how to write one so that a crash or a full disk never leaves half of it."""

import io
import os
import re
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_dir

from gridexplore.errors import InputError


def refuse_to_overwrite(path: Path) -> None:
    if path.exists() and not is_stream(path):
        raise InputError(f"{path}: already exists; choose another name, or pass --force to replace it")


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = False) -> Iterator[BinaryIO]:
    """Open a binary file whose contents reach `path` only if the block ends without an error.

    A symbolic link is followed, and a file that is replaced keeps its permissions. A pipe or a device, such as
    /dev/stdout, is written to and never replaced.
    """
    try:
        if not overwrite:
            refuse_to_overwrite(path)
        with _write_stream(path) if is_stream(path) else _write_file(path, overwrite) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror or error}") from error


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, a device such as a terminal, or this process's own redirected output."""
    try:
        found = path.stat()
    except OSError:
        return False
    return stat.S_ISFIFO(found.st_mode) or stat.S_ISCHR(found.st_mode) or bool(_own_descriptor(found))


def _own_descriptor(found: os.stat_result) -> int | None:
    """1 or 2, if that file is this process's standard output or standard error."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if found.st_ino and os.path.samestat(
                found, os.fstat(descriptor)
            ):  # on Windows a pipe has no inode
                return descriptor
    return None


@contextmanager
def _write_stream(path: Path) -> Iterator[BinaryIO]:
    contents = io.BytesIO()
    yield contents
    # Opening our own output again would erase what it holds, if it is redirected to a file.
    descriptor = _own_descriptor(path.stat())
    with os.fdopen(descriptor, "wb", closefd=False) if descriptor else path.open("wb") as stream:
        stream.write(contents.getbuffer())


@contextmanager
def _write_file(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                _copy_permissions(target.stat(), draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            refuse_to_overwrite(path)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    """Copy as much as we are allowed to. On Windows, a file takes its permissions from its folder."""
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
        with suppress(OSError):
            draft.chmod(stat.S_IMODE(old.st_mode))


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}") from error
    return path


def file_stem(label: str) -> str:
    """Turn a level's or agent's label into text that is safe in a file name."""
    return re.sub(r"[^\w=.-]+", "_", label.replace("'", "")).strip("._")[-60:]


def data_folder() -> Path:
    """Where the user's scores, replays and levels are kept."""
    return Path(os.environ.get("GRIDEXPLORE_DATA") or user_data_dir("gridexplore", appauthor=False))


def is_file(name: str) -> bool:
    """Unlike `Path.is_file`, this returns False for text that is too long to be a path."""
    return os.path.isfile(name)  # noqa: PTH113
