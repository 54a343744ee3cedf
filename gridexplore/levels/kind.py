"""What every kind of level file has in common."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from msgspec import Meta

from gridexplore.errors import FieldError
from gridexplore.support import limits
from gridexplore.support.arrays import Floats
from gridexplore.support.options import Schema, Seed, doc
from gridexplore.world.model import World

Horizon = Annotated[int, Meta(ge=1, le=limits.HORIZON)]


class Built(NamedTuple):
    world: World
    warnings: tuple[str, ...] = ()


class Kind(Schema, frozen=True, kw_only=True):
    """The keys of one kind of level file."""

    name: Annotated[str, doc("The title; the file's name by default")] = ""
    description: Annotated[str, doc("A line or two for the home screen")] = ""


class Definition(Kind, frozen=True, kw_only=True):
    """A level written out in full, with nothing left to generate. Exports and replays hold these."""

    def build(self) -> Built:
        raise NotImplementedError

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same level with its arms in a random order, if it has any."""
        return self


class Generated(Kind, frozen=True, kw_only=True):
    """A level whose definition is generated at random from a seed."""

    seed: Annotated[Seed | None, doc("Which arrangement to draw")] = 0

    def generate(self, rng: np.random.Generator) -> Definition:
        raise NotImplementedError


def as_array(key: str, nested: Sequence[Any]) -> Floats:
    """Nested lists as an array with at least one entry."""
    try:
        array = np.array(nested, np.float64)
    except ValueError:
        raise FieldError(key, "its lists must all have the same length") from None
    if not array.size:
        raise FieldError(key, "must not be empty")
    return array


def as_distribution(key: str, chances: Sequence[float] | Floats, what: str = "the chances") -> Floats:
    """Rescale chances to add up to exactly 1. They may be out by 0.001, as three times 0.333 is."""
    array = np.array(chances, np.float64)
    if abs(array.sum() - 1) > 0.001 + 1e-12:
        raise FieldError(key, f"{what} add up to {array.sum():.7g}, not 1")
    return array / float(array.sum())
