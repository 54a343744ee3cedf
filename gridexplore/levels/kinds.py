"""The schema for each value of `kind`, and converting between a file's table and that schema."""

from typing import Any

import msgspec

from gridexplore.errors import FieldError, suggest
from gridexplore.levels import bandit, grid, mdp, sea
from gridexplore.levels.generators import arms, deep_sea, grids, low_rank
from gridexplore.levels.kind import Kind
from gridexplore.support.options import convert, without_version

KINDS: dict[str, type[Kind]] = {
    "grid": grid.Grid,
    "bandit": bandit.Bandit,
    "drifting-bandit": bandit.DriftingBandit,
    "contextual-bandit": bandit.ContextualBandit,
    "linear-bandit": bandit.LinearBandit,
    "linear-contextual-bandit": bandit.LinearContextualBandit,
    "mdp": mdp.Mdp,
    "linear-mdp": mdp.LinearMdp,
    "sea-chart": sea.SeaChart,
    "maze": grids.Maze,
    "rooms": grids.Rooms,
    "lake": grids.Lake,
    "deep-sea": deep_sea.DeepSea,
    "testbed": arms.Testbed,
    "two-coins": arms.TwoCoins,
    "dial": arms.Dial,
    "linear-arms": arms.LinearArms,
    "low-rank": low_rank.LowRank,
}


def kind_name(keys: Kind) -> str:
    return next(name for name, schema in KINDS.items() if type(keys) is schema)


def from_table(table: dict[str, Any]) -> Kind:
    keys = without_version(table)
    if "kind" not in keys:
        raise FieldError("", 'missing key `kind`, such as kind = "grid" or kind = "bandit"')
    kind = str(keys.pop("kind")).lower()
    if kind not in KINDS:
        raise FieldError("kind", f"unknown kind {kind!r}; {suggest(kind, KINDS)}")
    return convert(keys, KINDS[kind])


def to_table(keys: Kind) -> dict[str, Any]:
    """The table that `from_table` reads back, without the keys that are unset."""
    table = msgspec.to_builtins(keys)
    return {"kind": kind_name(keys)} | {k: v for k, v in table.items() if v not in (None, "", {})}
