"""The campaign's lessons, which are data in levels/campaign/lessons.toml."""

import functools

from gridexplore.levels.catalogue import builtin_files
from gridexplore.support.options import NonNegative, Schema, convert
from gridexplore.support.textfiles import parse_toml, read_text


class Lesson(Schema, frozen=True, kw_only=True):
    id: str  # scores are kept under it
    title: str
    level: str
    brief: str  # shown before the game
    moral: str  # shown after it
    episodes: int
    stars: tuple[NonNegative, NonNegative]  # the most regret that earns two stars, and three
    race: tuple[str, ...]  # agents that make the lesson's point
    race_episodes: int

    def stars_for(self, regret: float) -> int:
        """Finishing earns one star, whatever the regret."""
        return 1 + sum(regret <= most for most in self.stars)


class _Campaign(Schema, frozen=True, kw_only=True):
    lessons: tuple[Lesson, ...]


@functools.cache
def lessons() -> tuple[Lesson, ...]:
    return convert(parse_toml(read_text(builtin_files("campaign")["lessons"])), _Campaign).lessons


def lesson_after(lesson: Lesson) -> Lesson | None:
    return next(iter(lessons()[lessons().index(lesson) + 1 :]), None)
