"""The replay file: a zip archive of `replay.json` and raw little-endian arrays. See docs/formats.md."""

import threading
import time
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
import numpy as np
from msgspec import Meta

from gridexplore.errors import InputError, encodable
from gridexplore.levels.level import Level
from gridexplore.levels.load import level_from_table
from gridexplore.recording.frame import Keyframe
from gridexplore.recording.steps import STEP, Step, Steps
from gridexplore.recording.tape import Tape
from gridexplore.support import limits
from gridexplore.support.files import atomic_write
from gridexplore.support.tables import counted
from gridexplore.world.relabel import Labels

_FORMAT, _VERSION = "gridexplore replay", 1
_HEADER = "replay.json"
_RETRY_SECONDS = 30
_COLUMNS = STEP.names or ()
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)

Count = Annotated[int, Meta(ge=0, le=2**62)]


@dataclass(frozen=True)
class Replay:
    level: Level
    episodes: int  # as asked for; the tapes of a run that was stopped hold fewer
    seed: int
    tapes: Sequence[Tape]

    def early_end_note(self, tape: Tape) -> str | None:
        """A sentence that says where a tape stops, if it stops before its run's last episode is over."""
        world, steps = self.level.world, tape.steps()
        episodes = extra_steps = 0
        if len(steps):
            last = Step(*steps[-1].item())
            is_over = last.successor >= world.states or last.step + 1 == world.horizon
            episodes, extra_steps = (last.episode + 1, 0) if is_over else (last.episode, last.step + 1)
        if episodes >= self.episodes:
            return None
        note = f"{tape.agent}: the recording stops after {episodes:,} of {counted(self.episodes, 'episode')}"
        if extra_steps:
            note += f" and {counted(extra_steps, 'step')} of the next"
        if len(steps) >= limits.REPLAY_STEPS // len(self.tapes):
            note += f", because a replay holds at most {limits.REPLAY_STEPS:,} steps"
        return note


class _ReplayVersion(msgspec.Struct):
    format: str
    version: int


class _KeyframeEntry(msgspec.Struct):
    steps_before: Count
    episode: Count
    step: Count
    layers: list[str]


class _RunEntry(msgspec.Struct):
    agent: str
    options: dict[str, Any]
    steps: Count
    keyframes: Annotated[list[_KeyframeEntry], Meta(max_length=limits.KEYFRAMES)]


class Header(_ReplayVersion):
    label: str
    level: dict[str, Any]
    episodes: Annotated[int, Meta(ge=1, le=limits.EPISODES)]
    seed: Annotated[int, Meta(ge=0)]
    runs: Annotated[list[_RunEntry], Meta(min_length=1, max_length=limits.RACERS)]
    labels: tuple[list[Count], list[list[Count]]] | None = None


def write_replay(replay: Replay, file: BinaryIO) -> None:
    runs = []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, tape in enumerate(replay.tapes):
            steps, entries = tape.steps(), []
            for column in _COLUMNS:
                archive.writestr(f"{number}/{column}", steps[column].tobytes())
            for index, keyframe in enumerate(tape.keyframes):
                entries.append(_KeyframeEntry(*keyframe[:3], list(keyframe.layers)))
                for place, layer in enumerate(keyframe.layers.values()):
                    archive.writestr(f"{number}/keyframes/{index}/{place}", layer.astype("<f8").tobytes())
            runs.append(_RunEntry(encodable(tape.agent), encodable(tape.options), len(steps), entries))
        level = replay.level
        labels = (level.labels.state.tolist(), level.labels.action.tolist()) if level.labels else None
        header = Header(
            _FORMAT,
            _VERSION,
            encodable(level.label),
            _stored_table(level),
            replay.episodes,
            replay.seed,
            runs,
            labels,
        )
        archive.writestr(_HEADER, msgspec.json.encode(header))


class ReplaySaver:
    """Saves a replay again and again as it grows. A save that fails leaves the previous one in place."""

    def __init__(self, path: Path, replay: Replay, *, overwrite: bool = False) -> None:
        self.path, self.replay = path, replay
        self._overwrite = overwrite
        self._due = 0.0
        self._lock = threading.Lock()
        self._saved_steps = -1
        self.save()

    def save(self) -> None:
        with self._lock:
            if (steps := sum(tape.held for tape in self.replay.tapes)) == self._saved_steps:
                return
            began, self._due = time.monotonic(), time.monotonic() + _RETRY_SECONDS
            with atomic_write(self.path, overwrite=self._overwrite) as file:
                write_replay(self.replay, file)
            self._overwrite, self._saved_steps = True, steps
            self._due = time.monotonic() + max(1.0, 10 * (time.monotonic() - began))

    def save_if_due(self) -> None:
        """Save about once a second, or less often if saving would take over a tenth of the time."""
        if time.monotonic() >= self._due:
            self.save()


def read_replay(path: Path) -> Replay:
    try:
        with path.open("rb") as file:
            try:
                return _read(zipfile.ZipFile(file))
            except InputError:
                raise
            except _READ_ERRORS as error:
                raise InputError(f"not a replay, or cut short or damaged ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def is_recording_of(path: Path, level: Level, agent: str, episodes: int, seed: int) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            header = _read_header(archive)
    except _READ_ERRORS:
        return False
    same_level = header.level == msgspec.json.decode(msgspec.json.encode(_stored_table(level)))
    found = header.runs[0].agent, header.episodes, header.seed, bool(header.labels)
    return same_level and found == (encodable(agent), episodes, seed, bool(level.labels))


def _stored_table(level: Level) -> dict[str, Any]:
    """A level may be named after a file whose name is not UTF-8."""
    return {
        key: encodable(value) if isinstance(value, str) else value for key, value in level.table().items()
    }


def _read_header(archive: zipfile.ZipFile) -> Header:
    text = _member(archive, _HEADER, 4 * limits.FILE_BYTES)
    stated = msgspec.json.decode(text, type=_ReplayVersion)
    if stated.format != _FORMAT:
        raise ValueError("its header names another format")
    if stated.version > _VERSION:
        raise InputError(
            f"its format is version {stated.version}, and this reads up to {_VERSION}; upgrade gridexplore"
        )
    return msgspec.json.decode(text, type=Header)


def _read(archive: zipfile.ZipFile) -> Replay:
    header = _read_header(archive)
    limits.refuse_above(limits.REPLAY_STEPS, sum(run.steps for run in header.runs), "steps")
    layer_bytes = sum(member.file_size for member in archive.infolist() if "/keyframes/" in member.filename)
    limits.refuse_above(limits.KEYFRAME_BYTES, layer_bytes, "bytes of keyframes")
    level = level_from_table(header.label, header.level)
    if header.labels:
        if not (labels := Labels(*map(np.array, header.labels))).fit(level.world):
            raise ValueError("its labels do not fit its level")
        level = level.relabelled(labels)
    tapes = [_read_tape(archive, str(number), run, level) for number, run in enumerate(header.runs)]
    return Replay(level, header.episodes, header.seed, tapes)


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    member = archive.getinfo(name)
    limits.refuse_above(most, member.file_size, f"bytes in {name}")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # a member may unpack to far more than its stated size


def _read_tape(archive: zipfile.ZipFile, folder: str, run: _RunEntry, level: Level) -> Tape:
    world, tape = level.world, Tape(run.agent, run.options)
    steps = np.empty(run.steps, STEP)
    for column in _COLUMNS:
        data = _member(archive, f"{folder}/{column}", run.steps * STEP[column].itemsize)
        steps[column] = np.frombuffer(data, STEP[column]).reshape(run.steps)
    _check_steps(steps, level)
    tape.append(steps)
    for index, entry in enumerate(run.keyframes):
        layers = {}
        for place, name in enumerate(entry.layers):
            data = _member(archive, f"{folder}/keyframes/{index}/{place}", 8 * world.states * world.actions)
            layer = np.frombuffer(data, "<f8")
            layers[name] = layer.reshape(world.states, world.actions) if len(layer) != world.states else layer
        if entry.step >= world.horizon:
            raise ValueError("a keyframe lies past the horizon")
        tape.keyframes.append(Keyframe(entry.steps_before, entry.episode, entry.step, layers))
    return tape


def _check_steps(steps: Steps, level: Level) -> None:
    if not len(steps):
        return
    world = level.world
    ends = int(world.dynamics.successor.max()) + 1
    sizes = {"step": world.horizon, "state": world.states, "action": world.actions, "successor": ends}
    for column, size in sizes.items():
        if steps[column].min() < 0 or steps[column].max() >= size:
            raise ValueError(f"a {column} is out of range")
    if not (np.isfinite(steps["reward"]).all() and np.isfinite(steps["regret"]).all()):
        raise ValueError("a reward is not a number")
    begins = steps["step"] == 0
    in_order = begins[0] and np.array_equal(steps["episode"], begins.cumsum(dtype=np.int32) - 1)
    if not (in_order and (begins[1:] | (np.diff(steps["step"]) == 1)).all()):
        raise ValueError("its steps are out of order")
