"""A level set for a person to play."""

from dataclasses import dataclass

from gridexplore.game.lessons import Lesson
from gridexplore.levels.level import Level
from gridexplore.levels.load import load_level

_USUAL_KEY_PRESSES = 300


@dataclass(frozen=True)
class Challenge:
    level: Level
    episodes: int
    seed: int | None = None  # None draws a new seed and a new arrangement for each attempt
    fog: bool = True
    lesson: Lesson | None = None

    @classmethod
    def free_play(
        cls, level: Level, episodes: int | None = None, seed: int | None = None, fog: bool = True
    ) -> "Challenge":
        horizon = level.world.horizon
        usual = 60 if horizon == 1 else min(max(_USUAL_KEY_PRESSES // horizon, 3), 15)
        return cls(level, episodes or usual, seed, fog)

    @classmethod
    def of_lesson(cls, lesson: Lesson, seed: int | None = None) -> "Challenge":
        return cls(load_level(lesson.level), lesson.episodes, seed, lesson=lesson)

    @property
    def title(self) -> str:
        return self.lesson.title if self.lesson else self.level.name
