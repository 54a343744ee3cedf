"""Seeking within the tapes of a race or a replay.

Time is counted in ticks. In one tick each agent takes one step, unless it has ended the episode and is waiting
for the others.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from gridexplore.recording.frame import Frame, Keyframe, Snapshot
from gridexplore.recording.sample_means import sample_means
from gridexplore.recording.steps import Step, Steps
from gridexplore.recording.tape import PLAYER, Tape
from gridexplore.support.arrays import Floats, Ints
from gridexplore.world.model import World

CURVE_POINTS = 200


class _Track:
    """One tape, and its totals at the playhead. A seek updates them from the steps that it crosses."""

    def __init__(self, world: World, tape: Tape, end: Snapshot | None, recent: Sequence[Keyframe]) -> None:
        self.world, self.tape, self.steps = world, tape, tape.steps()
        self.keyframes = sorted([*tape.keyframes, *recent], key=lambda keyframe: keyframe.steps_before)
        self.starts = np.flatnonzero(self.steps["step"] == 0)
        self.first_episode = int(self.steps["episode"][self.starts[0]]) if len(self.starts) else 0
        self.total = np.concatenate([[0.0], self.steps["regret"].cumsum()])
        if end is None:
            self.visits, self.regret_by_pair = self._totals(self.steps)
            self.earlier = np.zeros((1, 2))
        else:
            self.visits, self.regret_by_pair = end.visits, end.regret_by_pair
            self.earlier = end.curve[end.curve[:, 0] <= self.first_episode]
            self.total += max(end.regret - self.total[-1], 0) if tape.dropped else 0
        self.index = len(self.steps)
        self._counted: tuple[int, Ints] | None = None  # an earlier index, and the visits at it

    def bounds(self, first_episode: int, episodes: int) -> Ints:
        """Where each of these episodes starts, and where the last of them ends."""
        known = self.starts[first_episode - self.first_episode :]
        return np.concatenate([known, np.full(episodes + 1 - len(known), len(self.steps))])

    def snapshot(self, index: int, episode_time: float) -> Snapshot:
        visits, regret = self._totals(self.steps[min(index, self.index) : max(index, self.index)])
        sign = 1 if index > self.index else -1
        self.visits = self.visits + sign * visits
        self.regret_by_pair = np.maximum(self.regret_by_pair + sign * regret, 0)
        self.regret_by_pair[self.regret_by_pair < 1e-9 * self.total[-1]] = 0  # what rounding left behind
        self.index = index

        last = Step(*self.steps[index - 1].item()) if index else None
        first_state = self.steps["state"][0] if len(self.steps) else self.world.dynamics.start[0]
        taken = self.tape.dropped + index
        keyframe, earlier_visits = self._keyframe(taken, last)
        return Snapshot(
            self.tape.agent,
            taken,
            last,
            last.successor if last else int(first_state),
            self.visits,
            self.regret_by_pair,
            self._curve(index, episode_time),
            keyframe,
            earlier_visits=earlier_visits,
        )

    def _keyframe(self, taken: int, last: Step | None) -> tuple[Keyframe | None, Ints | None]:
        """The latest keyframe from before the last step, and the visits when it was made."""
        if self.tape.agent == PLAYER and self.world.horizon == 1:
            # A person's estimates are the means of their pulls, which can be worked out for any moment.
            means = sample_means(self.world, self.steps[: self.index])
            return Keyframe(taken, last.episode if last else 0, 0, {"estimate": means}), None
        known = bisect_left(self.keyframes, max(taken, 1), key=lambda keyframe: keyframe.steps_before)
        if not known:
            return None, None
        keyframe = self.keyframes[known - 1]
        if (index := keyframe.steps_before - self.tape.dropped) >= 0:
            return keyframe, self._visits_at(index)
        # The steps just after it have been dropped, so only the agent's own counts can go with it.
        counts = keyframe.layers.get("count", np.zeros(0))
        return (keyframe, counts.astype(np.int64)) if counts.ndim == 2 else (None, None)

    def _visits_at(self, index: int) -> Ints:
        if self._counted is None or self._counted[0] != index:
            self._counted = index, self.visits - self._totals(self.steps[index : self.index])[0]
        return self._counted[1]

    def _totals(self, steps: Steps) -> tuple[Ints, Floats]:
        states, actions = self.world.states, self.world.actions
        pair = steps["state"].astype(np.intp) * actions + steps["action"]
        visits, regret = (np.bincount(pair, weights, states * actions) for weights in (None, steps["regret"]))
        return visits.reshape(states, actions), regret.reshape(states, actions).astype(np.float64)

    def _curve(self, index: int, episode_time: float) -> Floats:
        begun = int(np.searchsorted(self.starts, index))
        shown = np.arange(0, begun, begun // CURVE_POINTS + 1)
        points = np.column_stack([self.first_episode + shown, self.total[self.starts[shown]]])
        return np.vstack([self.earlier, points, [episode_time, self.total[index]]])


class Playhead:
    """A position in some tapes, which starts at their end.

    The tapes of a live race may have dropped their first steps, so a race also passes its latest frame as `end`,
    from which the totals are counted backwards. `recent` holds each agent's keyframes of its last few steps.
    """

    def __init__(
        self,
        world: World,
        tapes: Sequence[Tape],
        end: Frame | None = None,
        recent: Sequence[Sequence[Keyframe]] | None = None,
    ) -> None:
        self._tracks = [
            _Track(world, tape, end.snapshots[lane] if end else None, recent[lane] if recent else ())
            for lane, tape in enumerate(tapes)
        ]
        self._first = max(track.first_episode for track in self._tracks)
        episodes = max(track.first_episode + len(track.starts) for track in self._tracks) - self._first
        self._bounds = np.array([track.bounds(self._first, max(episodes, 1)) for track in self._tracks])
        self._begins = np.concatenate([[0], np.diff(self._bounds).max(axis=0).cumsum()])
        self.ticks = int(self._begins[-1])
        self.tick = self.ticks

    def seek(self, tick: int) -> Frame:
        self.tick = min(max(tick, 0), self.ticks)
        held = self._episode_held()
        step, length = (
            self.tick - int(self._begins[held]),
            max(int(np.diff(self._begins[held : held + 2])[0]), 1),
        )
        indices = np.minimum(self._bounds[:, held] + step, self._bounds[:, held + 1]).tolist()
        episode = self._first + held
        snapshots = (
            track.snapshot(index, episode + step / length)
            for track, index in zip(self._tracks, indices, strict=True)
        )
        return Frame(episode, step, tuple(snapshots))

    def episode_tick(self, ahead: int) -> int:
        """The tick of the first step of the episode that lies this many ahead."""
        return self.tick_of(self._first + self._episode_held() + ahead, 0)

    def tick_of(self, episode: int, step: int) -> int:
        """The tick at which this step has just been taken. For a step outside the tapes, their nearer end."""
        held = min(episode - self._first, len(self._begins) - 1)
        return int(self._begins[held]) + step + 1 if held >= 0 else 0

    def reward_tick(self, above: float, after: int | None = None) -> int | None:
        """The next tick at which some agent gets its first reward above a threshold."""
        ticks = []
        for track in self._tracks:
            if (paid := track.steps["reward"] > above).any():
                ticks.append(self.tick_of(*track.steps[paid.argmax()].item()[:2]))
        return min((tick for tick in ticks if tick > (self.tick if after is None else after)), default=None)

    def _episode_held(self) -> int:
        """The episode of the last step taken, counted from the first that the tapes hold."""
        return max(int(np.searchsorted(self._begins, self.tick)) - 1, 0)
