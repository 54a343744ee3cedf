"""Live runs kept in step, with enough of their past to rewind."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from gridexplore.agents.registry import AgentChoice
from gridexplore.recording.file import Replay
from gridexplore.recording.frame import Frame, Snapshot
from gridexplore.recording.playhead import CURVE_POINTS, Playhead
from gridexplore.recording.steps import Step, Steps
from gridexplore.recording.tape import Tape
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.record import keyframe_of, record
from gridexplore.runs.run import Run
from gridexplore.support import limits
from gridexplore.support.arrays import Floats

REWIND_STEPS = 1_000_000
_CHUNK_STEPS = 200_000


class _Lane:
    def __init__(self, run: Run, choice: AgentChoice, layer_bytes: int, recording: Tape | None) -> None:
        self.run = run
        self.history = Tape(
            choice.label, choice.options, capacity=REWIND_STEPS, rolling=True, keyframe_bytes=layer_bytes
        )
        self.tapes = [self.history] if recording is None else [self.history, recording]
        self.last: Step | None = None
        self.first_reward: Step | None = None
        beliefs = keyframe_of(run)
        self.recent = deque([beliefs], maxlen=min(limits.KEYFRAMES, layer_bytes // max(beliefs.size, 1) + 1))
        self._samples = [(0.0, 0.0)]

    def take_step(self, reward_above: float) -> None:
        self.recent.append(keyframe_of(self.run))
        self._note(record(self.run, self.tapes, 1, self.run.episodes), reward_above)

    def run_until(self, episode: int, reward_above: float, cancelled: Callable[[], bool]) -> None:
        run = self.run
        while run.progress.episode < episode and not cancelled():
            most = min((episode - run.progress.episode) * run.level.world.horizon, _CHUNK_STEPS)
            watch_for = math.inf if self.first_reward else reward_above
            self._note(record(run, self.tapes, most, episode, watch_for), reward_above)

    def _note(self, taken: Steps, reward_above: float) -> None:
        self.last = Step(*taken[-1].item())
        if not self.first_reward and self.last.reward > reward_above:
            self.first_reward = self.last

    def snapshot(self, plan_step: int | None) -> Snapshot:
        run = self.run
        return Snapshot(
            self.history.agent,
            run.progress.steps,
            self.last,
            self.last.successor if self.last else run.progress.state,
            run.visits.copy(),
            run.loop_state.regret_by_pair.copy(),
            self._curve(),
            self.recent[-1],
            None if plan_step is None else keyframe_of(run, plan_step),
        )

    def _curve(self) -> Floats:
        """The run's own marks are too far apart early in a long run, so each frame adds a point too."""
        run, now = self.run, self.run.progress
        point = now.episode + now.step / run.level.world.horizon, now.regret
        if point[0] - self._samples[-1][0] > point[0] / (2 * CURVE_POINTS):
            self._samples.append(point)
        marks = np.column_stack(run.regret_curve())
        points = np.vstack([self._samples, marks, point])
        points = points[points[:, 0].argsort(kind="stable")]
        evenly = np.searchsorted(points[:, 0], np.linspace(0, point[0], CURVE_POINTS))
        return np.vstack([points[np.unique(evenly)], point])


class Race:
    def __init__(
        self, lineup: Lineup, choices: Sequence[AgentChoice], recording: Replay | None = None
    ) -> None:
        self.level, self.episodes, self.seed = lineup.level.for_run(lineup.seed), lineup.episodes, lineup.seed
        self._lanes = [
            _Lane(
                Run.of(self.level, choice, self.episodes, self.seed, lineup.device),
                choice,
                limits.KEYFRAME_BYTES // len(choices),
                recording.tapes[lane] if recording else None,
            )
            for lane, choice in enumerate(choices)
        ]

    @property
    def episode(self) -> int:
        """The episode of the next tick."""
        return min(lane.run.progress.episode for lane in self._lanes)

    @property
    def finished(self) -> bool:
        return self.episode >= self.episodes

    @property
    def most_steps(self) -> int:
        return max(lane.run.progress.steps for lane in self._lanes)

    @property
    def first_rewards(self) -> list[Step | None]:
        return [lane.first_reward for lane in self._lanes]

    def tick(self) -> None:
        episode = self.episode
        for lane in self._lanes:
            if lane.run.progress.episode == episode < self.episodes:
                lane.take_step(self.level.world.ordinary_reward)

    def leap(self, episodes: int, cancelled: Callable[[], bool] = lambda: False) -> None:
        """Go to the first step of a later episode. From within the last episode, go to its end."""
        if episodes and self.episode == self.episodes - 1:
            while not self.finished and not cancelled():
                self.tick()
        target = min(self.episode + episodes, self.episodes - 1)
        for lane in self._lanes:
            lane.run_until(target, self.level.world.ordinary_reward, cancelled)
        if not cancelled():
            self.tick()

    def frame(self, plan_step: int | None = None) -> Frame:
        episode, step = max((lane.last[:2] for lane in self._lanes if lane.last), default=(0, -1))
        return Frame(episode, step + 1, tuple(lane.snapshot(plan_step) for lane in self._lanes))

    def playhead(self) -> Playhead:
        """Over the last million steps or so. It is good until the race goes on."""
        tapes, recent = [lane.history for lane in self._lanes], [lane.recent for lane in self._lanes]
        return Playhead(self.level.world, tapes, self.frame(), recent)

    def replay(self) -> Replay | None:
        """The race so far, unless its beginning has been dropped."""
        tapes = [lane.history for lane in self._lanes]
        return (
            None
            if any(tape.dropped for tape in tapes)
            else Replay(self.level, self.episodes, self.seed, tapes)
        )
