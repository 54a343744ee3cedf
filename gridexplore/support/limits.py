"""How large a job may be. Each limit is checked before the memory is taken."""

from gridexplore.errors import InputError

FILE_BYTES = 8_000_000
MAP_CELLS = 1_100_000
STATES = 300_000
OUTCOMES = 8_000_000
HORIZON = 1_000_000
SOLVED_VALUES = 200_000_000  # states × horizon × phases
AGENT_BYTES = 2_000_000_000
EPISODES = 10**12
ENTRIES = 10_000  # rows of one bench
RUNS = 1_000_000
RACERS = 4
REPLAY_STEPS = 10_000_000
KEYFRAMES = 200
KEYFRAME_BYTES = 100_000_000


def refuse_above(limit: int, amount: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"too large: {amount:,} {what}, and the limit is {limit:,}")
