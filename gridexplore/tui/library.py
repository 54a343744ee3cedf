"""The library that the home screen lists: lessons, levels and replays, and a preview of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridexplore.game.lessons import Lesson, lessons
from gridexplore.game.scores import best_scores, set_damaged_aside
from gridexplore.levels.catalogue import builtin_files, own_levels
from gridexplore.levels.load import load_level
from gridexplore.recording.frame import Snapshot
from gridexplore.recording.library import saved_replays
from gridexplore.support.files import is_file
from gridexplore.support.labels import split_options
from gridexplore.support.tables import counted, short_number
from gridexplore.tui.view import View, view_of

SECTIONS = ("campaign", "levels", "replays")
_FIRST_LEVEL = "four-rooms"


class Item(NamedTuple):
    line: str
    subject: Lesson | str | Path  # a lesson, a level's label or a replay
    path: Path | None = None  # a file to watch for changes
    note: str = ""


@dataclass(frozen=True)
class Preview:
    item: Item
    title: str
    text: str
    facts: str
    view: View
    snapshots: Sequence[Snapshot]

    def solved(self) -> "Preview":
        """The preview with a level's V* and warnings added. A lesson's would give away its answer."""
        level = self.view.level
        value = (
            level.solution.optimal_value()
        )  # for a lesson too, so that the solver is loaded before the game
        if not isinstance(self.item.subject, str):
            return self
        return replace(self, facts="\n".join([f"{self.facts} · V* {value:.4g}", *level.warnings()]))


def stars(count: int) -> str:
    return "★" * count + "·" * (3 - count)


def star_total() -> str:
    """Such as "12 of 45 stars"; or nothing, before the first game."""
    best = best_scores()
    won = sum(best[lesson.id].stars for lesson in lessons() if lesson.id in best)
    return f"{won} of {3 * len(lessons())} stars" if won else ""


def items_on(section: str, editing: str | None = None) -> tuple[list[Item], int, list[str]]:
    """The items, the one to start on, and anything that the user should be told."""
    if section == "replays":
        return [Item(_replay_line(path), path) for path in saved_replays()], 0, []
    if section == "levels":
        own = [Item(f"{name} (yours)", str(path), path) for name, path in own_levels().items()]
        own += [Item(str(path), str(path), path) for path in sorted(Path().glob("*.toml")) if _is_level(path)]
        if editing:
            file = editing if is_file(editing) else split_options(editing)[0]
            own.insert(0, Item(Path(editing).name, editing, own_levels().get(file, Path(file))))
        names = list(builtin_files())
        items = list({item.subject: item for item in own}.values()) + [Item(name, name) for name in names]
        return items, 0 if own else names.index(_FIRST_LEVEL), []
    set_aside, best = set_damaged_aside(), best_scores()
    items = []
    for number, lesson in enumerate(lessons(), 1):
        score = best.get(lesson.id)
        note = f"your least regret: {short_number(score.regret)}" if score else "not yet played"
        items.append(
            Item(f"{stars(score.stars if score else 0)} {number:>2} {lesson.title}", lesson, note=note)
        )
    unplayed = next((index for index, lesson in enumerate(lessons()) if lesson.id not in best), 0)
    return items, unplayed, [f"A damaged score was set aside as {path}" for path in set_aside]


def preview_of(item: Item) -> Preview:
    subject = item.subject
    if isinstance(subject, Path):
        return _replay_preview(item, subject)
    level = load_level(subject if isinstance(subject, str) else subject.level)
    world, view = level.world, view_of(level, shows_agent=isinstance(subject, Lesson))
    snapshots = [Snapshot.before_any_step(world)]
    if isinstance(subject, Lesson):
        view.seen = view.board.within_sight(np.array([snapshots[0].state]))
        budget = counted(subject.episodes, view.board.unit)
        return Preview(item, subject.title, subject.brief, f"{budget} · {item.note}", view, snapshots)
    size = (
        f"{world.actions} arms" if view.is_bandit else f"{world.states:,} states · horizon {world.horizon:,}"
    )
    return Preview(item, level.name, level.description, size, view, snapshots)


def _replay_preview(item: Item, path: Path) -> Preview:
    from gridexplore.recording.file import read_replay
    from gridexplore.recording.playhead import Playhead

    replay = read_replay(path)
    playhead = Playhead(replay.level.world, replay.tapes)
    end = playhead.seek(playhead.ticks)
    text = "Regret: " + ", ".join(
        f"{snapshot.agent} {short_number(snapshot.regret)}" for snapshot in end.snapshots
    )
    view = view_of(replay.level, ["visits"], shows_agent=False)
    return Preview(
        item,
        replay.level.name,
        text,
        f"{counted(end.episode + 1, view.board.unit)} · seed {replay.seed}",
        view,
        end.snapshots,
    )


def _replay_line(path: Path) -> str:
    kept = re.fullmatch(r"\d{4}-(\d\d-\d\d)_(\d\d)(\d\d)\d\d_(.*)_\w{4}", path.stem)
    return f"{kept[1]} {kept[2]}:{kept[3]} {kept[4].replace('_', ' ')}" if kept else path.name


def _is_level(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(re.search(rb"(?im)^(?:\xef\xbb\xbf)?\s*kind\s*=", file.read(4096)))
    except OSError:
        return False
