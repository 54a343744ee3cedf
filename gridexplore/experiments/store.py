"""The folder of `bench --out`: a manifest, each task's runs as they end, and tables. See docs/formats.md."""

import csv
import hashlib
import io
import json
import platform
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gridexplore.errors import InputError, printable
from gridexplore.experiments.experiment import Entry, Experiment
from gridexplore.experiments.results import Outcome, Result
from gridexplore.runs.metrics import RunMetrics
from gridexplore.runs.run import curve_marks
from gridexplore.support.files import atomic_write, make_folder

_FORMAT, _VERSION = "gridexplore results", 1
_MANIFEST, _RUNS, _SUMMARY, _CURVES = "manifest.json", "runs", "summary.csv", "curves.csv"


class Row(msgspec.Struct):
    """An entry, as the manifest has it."""

    level: str
    level_sha256: str
    pairs: int  # of states and actions
    shuffled: bool
    agent: str
    agent_sha256: str | None  # of a user's file
    options: dict[str, Any]
    episodes: int


class Identity(msgspec.Struct):
    """All that the results depend on."""

    gridexplore: str
    first_seed: int
    seeds: int
    device: str
    policy_regret: bool
    epsilon_optimal: float | None
    rows: list[Row]


class Manifest(msgspec.Struct):
    format: str
    version: int
    experiment: Identity
    versions: dict[str, str]


class Store:
    def __init__(self, folder: Path, experiment: Identity, resumed: bool) -> None:
        self.folder, self.experiment, self.resumed = folder, experiment, resumed

    @classmethod
    def open(cls, folder: Path) -> "Store":
        path = folder / _MANIFEST
        try:
            table = json.loads(path.read_bytes())
            if table["format"] == _FORMAT and table["version"] > _VERSION:
                raise InputError(f"{path}: its format is newer than this release reads; upgrade gridexplore")
            return cls(folder, msgspec.convert(table, Manifest).experiment, resumed=True)
        except OSError as error:
            raise InputError(f"{folder}: not a folder of results ({_MANIFEST}: {error.strerror})") from None
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: not a manifest of results, or damaged ({error})") from None

    @classmethod
    def claim(cls, folder: Path, experiment: Experiment) -> "Store":
        """Start a folder, or resume it. It is refused if it holds any other experiment."""
        identity = _identity(experiment)
        if (folder / _MANIFEST).exists():
            store = cls.open(folder)
            if difference := _first_difference(store.experiment, identity):
                raise InputError(
                    f"{folder}: holds a different experiment ({difference}); choose another folder"
                )
            return store
        for name in (_RUNS, _SUMMARY, _CURVES):
            if (folder / name).exists():
                raise InputError(f"{folder}: has {name} but no {_MANIFEST}; choose another folder")
        versions = {name: version(name) for name in ("gridexplore", "numpy", "numba", "scipy", "torch")}
        manifest = Manifest(_FORMAT, _VERSION, identity, versions | {"python": platform.python_version()})
        with atomic_write(make_folder(folder) / _MANIFEST) as file:
            file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        return cls(folder, identity, resumed=False)

    def save(self, row: int, outcomes: Sequence[Outcome]) -> None:
        """Failed runs are not kept, so a resume tries them again."""
        if finished := [outcome for outcome in outcomes if outcome.figures]:
            path = make_folder(self.folder / _RUNS) / f"{row}-{finished[0].seed}-{len(finished)}.npz"
            with atomic_write(path, overwrite=True) as file:
                figures = msgspec.json.encode([run.figures._asdict() for run in finished if run.figures])
                np.savez(file, figures=figures, curves=np.array([run.curve for run in finished]))

    def load(self, row: int) -> Iterator[Outcome]:
        """Each stored run of a row once, a file at a time. A damaged file counts as not yet run."""
        paths, seen = (self.folder / _RUNS).glob(f"{row}-*.npz"), set[int]()
        for path in sorted(paths, key=lambda path: [(len(part), part) for part in path.stem.split("-")]):
            try:
                with path.open("rb") as file, np.load(file) as arrays:
                    runs = [RunMetrics(**table) for table in json.loads(arrays["figures"].item())]
                    curves = arrays["curves"]
            except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
                continue
            yield from (
                Outcome(r.seed, r, curve) for r, curve in zip(runs, curves, strict=True) if r.seed not in seen
            )
            seen.update(run.seed for run in runs)

    def write_tables(self, results: Sequence[Result]) -> None:
        summaries = [result.summary() for result in results]
        with atomic_write(self.folder / _SUMMARY, overwrite=True) as file:
            file.writelines(
                _csv_line(row) + b"\n" for row in [summaries[0], *(s.values() for s in summaries)]
            )
        with atomic_write(self.folder / _CURVES, overwrite=True) as file:
            file.write(b"level,agent,episodes,seed,episode,regret,return,steps,best_steps,coverage\n")
            for number, row in enumerate(self.experiment.rows):
                file.writelines(_curve_lines(row, outcome) for outcome in self.load(number))


def _curve_lines(row: Row, outcome: Outcome) -> bytes:
    """The numbers go through the JSON encoder, which formats them ten times as fast as `csv` does."""
    assert outcome.curve is not None
    regret, reward, steps, best_steps, pairs_tried = outcome.curve.T
    columns = curve_marks(row.episodes), regret, reward, steps.astype(int), best_steps.astype(int)
    points = list(zip(*(column.tolist() for column in (*columns, pairs_tried / row.pairs)), strict=True))
    prefix = _csv_line([row.level, row.agent, row.episodes, outcome.seed]) + b","
    return prefix + msgspec.json.encode(points)[2:-2].replace(b"],[", b"\n" + prefix) + b"\n"


def _csv_line(cells: Any) -> bytes:
    """A spreadsheet would take text that starts with one of these signs for a formula."""
    texts = (printable(cell) if isinstance(cell, str) else cell for cell in cells)
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(
        f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
        for cell in texts
    )
    return line.getvalue().encode()


def _identity(experiment: Experiment) -> Identity:
    settings = experiment.settings
    rows = [_row(entry) for entry in experiment.entries]
    seeds = settings.seeds.start, len(settings.seeds)
    return Identity(
        version("gridexplore"), *seeds, settings.device, settings.policy_regret, settings.tolerance, rows
    )


def _row(entry: Entry) -> Row:
    level, agent = entry.level, entry.agent
    rules = {key: value for key, value in level.table().items() if key not in ("name", "description")}
    return Row(
        printable(level.label),
        _sha256(json.dumps([rules, getattr(level.keys, "seed", 0)], sort_keys=True).encode()),
        level.world.states * level.world.actions,
        level.shuffles,
        printable(agent.label),
        _sha256(agent.user_code.sources()) if agent.user_code else None,
        msgspec.json.decode(msgspec.json.encode(agent.options, enc_hook=repr)),
        entry.episodes,
    )


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _first_difference(stored: Any, wanted: Any) -> str | None:
    for name in stored.__struct_fields__:
        before, now = getattr(stored, name), getattr(wanted, name)
        if before == now:
            continue
        if name == "rows" and len(before) == len(now):
            return next(filter(None, map(_first_difference, before, now)))
        if name == "rows":
            return f"it has {len(before)} rows, and this has {len(now)}"
        if name.endswith("_sha256"):
            return f"{getattr(stored, name.removesuffix('_sha256'))} has changed since"
        return f"{name} was {before}, and is now {now}"
    return None
