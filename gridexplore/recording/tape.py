"""A tape: the steps that one agent took, with occasional keyframes of its layers."""

import math
from collections import deque
from typing import Any

import numpy as np

from gridexplore.recording.frame import Keyframe
from gridexplore.recording.steps import STEP, Steps
from gridexplore.support import limits

PLAYER = "you"  # the agent's name on the tape of a person's game


class Tape:
    """A tape keeps the first `capacity` steps. A `rolling` one keeps about that many of the latest instead."""

    def __init__(
        self,
        agent: str,
        options: dict[str, Any],
        *,
        capacity: int = limits.REPLAY_STEPS,
        rolling: bool = False,
        keyframe_bytes: int = limits.KEYFRAME_BYTES,
    ) -> None:
        self.agent = agent
        self.options = options
        self.keyframes: list[Keyframe] = []
        self.next_keyframe = 0  # the episode at which the next keyframe is due
        self.held = 0
        self.dropped = 0
        self.overflowed = False
        self._chunks: deque[Steps] = deque()
        self._capacity, self._rolling, self._keyframe_bytes = capacity, rolling, keyframe_bytes
        # Keyframes are spaced in proportion to the episode, since most is learned early.
        self._spacing = 0.02

    def append(self, steps: Steps) -> None:
        if not self._rolling and self.held + len(steps) > self._capacity:
            steps, self.overflowed = steps[: self._capacity - self.held], True
        if not len(steps):
            return
        self._chunks.append(steps)
        self.held += len(steps)
        while self.held - len(self._chunks[0]) >= self._capacity:
            oldest = len(self._chunks.popleft())
            self.held, self.dropped = self.held - oldest, self.dropped + oldest

    def add_keyframe(self, keyframe: Keyframe) -> None:
        if keyframe.layers and not self.overflowed:
            self.keyframes.append(keyframe)
        while self.keyframes and (
            len(self.keyframes) > limits.KEYFRAMES
            or len(self.keyframes) * keyframe.size > self._keyframe_bytes
        ):
            self.keyframes = self.keyframes[::2] if len(self.keyframes) > 1 else []
            self._spacing = min(2 * self._spacing, 1.0)
        self.next_keyframe = keyframe.episode + max(1, math.floor(keyframe.episode * self._spacing))

    def steps(self) -> Steps:
        if len(self._chunks) > 1:
            # As raw bytes, since NumPy joins records a field at a time.
            return np.concatenate([chunk.view(np.uint8) for chunk in self._chunks.copy()]).view(STEP)
        return self._chunks[0] if self._chunks else np.empty(0, STEP)
