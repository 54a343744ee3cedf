"""Recording a run onto tapes as it goes."""

import math
from collections.abc import Sequence

import numpy as np

from gridexplore.agents.registry import AgentChoice
from gridexplore.levels.level import Level
from gridexplore.recording.file import Replay
from gridexplore.recording.frame import Keyframe
from gridexplore.recording.steps import Steps
from gridexplore.recording.tape import Tape
from gridexplore.runs.remote import RemoteRun
from gridexplore.runs.run import Run
from gridexplore.support import limits


def create_recording(level: Level, choices: Sequence[AgentChoice], episodes: int, seed: int) -> Replay:
    """A replay with an empty tape for each agent. The limits of one file are divided among the tapes."""
    capacity, layer_bytes = limits.REPLAY_STEPS // len(choices), limits.KEYFRAME_BYTES // len(choices)
    tapes = [Tape(c.label, c.options, capacity=capacity, keyframe_bytes=layer_bytes) for c in choices]
    return Replay(level.for_run(seed), episodes, seed, tapes)


def keyframe_of(run: Run | RemoteRun, step: int | None = None) -> Keyframe:
    """The layers by which the agent chooses its next action. With `step`, its current layers for that step."""
    if step is None:
        run.choose()
        step = run.progress.step
    layers = {name: np.array(layer, np.float64) for name, layer in run.agent.layers(step).items()}
    return Keyframe(run.progress.steps, run.progress.episode, step, layers)


def record(
    run: Run | RemoteRun, tapes: list[Tape], steps: int, episode: int, reward_above: float = math.inf
) -> Steps:
    """Advance a run and add its steps to every tape. It stops early when the first tape needs a keyframe."""
    if run.progress.episode >= tapes[0].next_keyframe and not run.finished:
        keyframe = keyframe_of(run)
        for tape in tapes:
            tape.add_keyframe(keyframe)
    taken = run.trace(steps, episode=min(episode, tapes[0].next_keyframe), reward_above=reward_above)
    for tape in tapes:
        tape.append(taken)
    return taken
