"""A digest of every agent's seeded steps: python benchmarks/traces.py > FILE.

Run it before and after a change, and compare the two files. A line that differs names an agent whose
behaviour has changed. Digests are comparable only on one machine, with the same libraries.
"""

import hashlib
from collections.abc import Iterator

import gridexplore
from gridexplore.agents.registry import AGENTS, choose_agent
from gridexplore.errors import InputError

LEVELS = (
    "four-rooms:slip=0.1",
    "river-swim",
    "cliff:horizon=30",
    "noisy-tv:tv=switched",
    "linear-mdp",
    "eight-arms",
    "testbed",
    "contexts",
    "linear-arms",
    "dial",
)
EPISODES = 600


def labels() -> Iterator[str]:
    for name in AGENTS:
        options = choose_agent(name).options
        yield name
        if "preset" in options:
            yield f"{name}:preset=textbook"
        if "preset" in options and "delta" in options:  # at the printed scale, every action ties
            yield f"{name}:preset=textbook,c=0.001"
        if "observation" in options:
            yield from (f"{name}:observation={kind}" for kind in ("coordinates", "image"))


if __name__ == "__main__":
    for label in labels():
        steps = 400 if "observation" in choose_agent(label).options else 30_000
        for level in LEVELS:
            try:
                run = gridexplore.start(level, label, EPISODES, seed=1, device="cpu")
            except InputError:
                continue
            digest = hashlib.sha256(run.trace(steps).tobytes()).hexdigest()[:12]
            print(label, level, digest, f"{run.progress.regret:.2f}", flush=True)
