"""A gate is a condition that a bench's results must meet. verdicts.py checks it."""

import os

from gridexplore.support.labels import split_options
from gridexplore.support.options import NonNegative, Schema


class Gate(Schema, frozen=True, kw_only=True):
    level: str = ""  # which level it applies to; all of them by default
    agent: str = ""
    max_regret: NonNegative | None = None
    max_final_regret: NonNegative | None = None
    beats: str = ""  # an agent whose regret must be higher, by a paired 95% interval
    max_growth: NonNegative | None = None  # the highest p allowed, if regret grows as tᵖ in the second half
    rate: tuple[float, float] | None = None  # the range of p, if the worst regret in T episodes is Tᵖ

    def __post_init__(self) -> None:
        if not self.beats and {self.max_regret, self.max_final_regret, self.max_growth, self.rate} == {None}:
            raise ValueError("a gate needs one of max_regret, max_final_regret, beats, max_growth and rate")

    @property
    def subject(self) -> str:
        return f"{self.agent or 'any agent'} on {self.level or 'any level'}"

    @staticmethod
    def names(wanted: str, label: str) -> bool:
        """Whether a gate's `level` or `agent` matches a label. A name alone matches it with any options."""
        forms = {os.path.normpath(text).lower() for text in (label, split_options(label)[0])}
        return not wanted or os.path.normpath(wanted).lower() in forms
