"""summary.csv and curves.csv, which a bench writes into its results folder when it ends."""

import csv
import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from gridexplore.errors import InputError, printable
from gridexplore.experiments.manifest import Row
from gridexplore.experiments.results import Outcome, Result
from gridexplore.experiments.store import CURVES, SUMMARY, Store
from gridexplore.runs.run import curve_marks
from gridexplore.support.files import atomic_write


def write_tables(store: Store, results: Sequence[Result]) -> Iterator[str]:
    """Write both tables, and yield a note for each one that had to take another name."""
    yield from _write_table(store.folder / SUMMARY, lambda: _summary_lines(results))
    yield from _write_table(store.folder / CURVES, lambda: _curve_lines(store))


def _write_table(path: Path, lines: Callable[[], Iterable[bytes]]) -> Iterator[str]:
    """Windows will not replace a file that is open in a program such as Excel. The table then goes beside it."""
    try:
        with atomic_write(path, overwrite=True) as file:
            file.writelines(lines())
    except InputError as error:
        spare = next(p for n in itertools.count(2) if not (p := path.with_stem(f"{path.stem}-{n}")).exists())
        with atomic_write(spare) as file:
            file.writelines(lines())
        yield f"{error}; is it open in another program? The new table is in {spare}"


def _summary_lines(results: Sequence[Result]) -> Iterator[bytes]:
    summaries = [result.summary() for result in results]
    yield _csv_line(summaries[0]) + b"\n"
    yield from (_csv_line(summary.values()) + b"\n" for summary in summaries)


def _curve_lines(store: Store) -> Iterator[bytes]:
    yield b"level,agent,episodes,seed,episode,regret,return,steps,best_steps,coverage\n"
    for number, row in enumerate(store.experiment.rows):
        yield from (_lines_of_run(row, outcome) for outcome in store.load(number))


def _lines_of_run(row: Row, outcome: Outcome) -> bytes:
    """The numbers go through the JSON encoder, which formats them ten times as fast as `csv` does."""
    assert outcome.curve is not None
    regret, reward, steps, best_steps, pairs_tried = outcome.curve.T
    columns = curve_marks(row.episodes), regret, reward, steps.astype(int), best_steps.astype(int)
    points = list(zip(*(column.tolist() for column in (*columns, pairs_tried / row.pairs)), strict=True))
    prefix = _csv_line([row.level, row.agent, row.episodes, outcome.seed]) + b","
    return prefix + msgspec.json.encode(points)[2:-2].replace(b"],[", b"\n" + prefix) + b"\n"


def _csv_line(cells: Iterable[object]) -> bytes:
    """Text that a spreadsheet would take for a formula gets a ' in front."""
    texts = (printable(cell) if isinstance(cell, str) else cell for cell in cells)
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(
        f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
        for cell in texts
    )
    return line.getvalue().encode()
