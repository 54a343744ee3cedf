"""A race: several agents that run side by side on one level, with enough of their past kept to rewind.

Each agent has a lane. The lanes begin every episode together, and in one tick each of them takes one step,
unless it has already ended that episode.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from gridexplore.agents.registry import AgentChoice
from gridexplore.recording.file import Replay
from gridexplore.recording.frame import Frame, Keyframe, Snapshot
from gridexplore.recording.playhead import CURVE_POINTS, Playhead
from gridexplore.recording.steps import Step, Steps
from gridexplore.recording.tape import Tape
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.record import keyframe_of, record
from gridexplore.runs.remote import RemoteRun
from gridexplore.runs.run import Run
from gridexplore.support import limits
from gridexplore.support.arrays import Floats

REWIND_STEPS = 1_000_000
_CHUNK_STEPS = 200_000


class _Lane:
    """One agent's run, the tapes that it is recorded on, and its latest layers."""

    def __init__(
        self, run: Run | RemoteRun, choice: AgentChoice, layer_bytes: int, recording: Tape | None
    ) -> None:
        self.run = run
        self.history = Tape(
            choice.label, choice.options, capacity=REWIND_STEPS, rolling=True, keyframe_bytes=layer_bytes
        )
        self.tapes = [self.history] if recording is None else [self.history, recording]
        self.last: Step | None = None
        self.first_reward: Step | None = None
        self._layer_bytes = layer_bytes
        self._recent: deque[Keyframe] | None = None
        self._samples = [(0.0, 0.0)]

    def recent_keyframes(self) -> deque[Keyframe]:
        """The keyframes of the latest single steps. The first call waits for the agent to be built."""
        if self._recent is None:
            first = keyframe_of(self.run)
            self._recent = deque([first], min(limits.KEYFRAMES, self._layer_bytes // max(first.size, 1) + 1))
        return self._recent

    def take_step(self, reward_above: float) -> None:
        self.recent_keyframes().append(keyframe_of(self.run))
        self._note(record(self.run, self.tapes, 1, self.run.episodes), reward_above)

    def run_until(self, episode: int, reward_above: float, cancelled: Callable[[], bool]) -> None:
        run, _ = self.run, self.recent_keyframes()  # so that the first keyframe is that of the first step
        while run.progress.episode < episode and not cancelled():
            most = min((episode - run.progress.episode) * run.level.world.horizon, _CHUNK_STEPS)
            watch_for = math.inf if self.first_reward else reward_above
            self._note(record(run, self.tapes, most, episode, watch_for), reward_above)

    def _note(self, taken: Steps, reward_above: float) -> None:
        self.last = Step(*taken[-1].item())
        if not self.first_reward and self.last.reward > reward_above:
            self.first_reward = self.last

    def snapshot(self, plan_step: int | None) -> Snapshot:
        run, keyframe = self.run, self.recent_keyframes()[-1]
        regret_by_pair = run.regret_by_pair if isinstance(run, RemoteRun) else run.loop_state.regret_by_pair
        return Snapshot(
            self.history.agent,
            run.progress.steps,
            self.last,
            self.last.successor if self.last else run.progress.state,
            run.visits.copy(),
            regret_by_pair.copy(),
            self._curve(),
            keyframe,
            None if plan_step is None else keyframe_of(run, plan_step),
        )

    def _curve(self) -> Floats:
        """Regret against episodes. Early in a long run its own curve has few points, so frames add more."""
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
    """One thread drives a race, and any thread may close it.

    An agent with a user's code runs in a worker process. Creating the race does not wait for that code, so
    there is always a race to close if it hangs.
    """

    def __init__(
        self, lineup: Lineup, choices: Sequence[AgentChoice], recording: Replay | None = None
    ) -> None:
        self.level, self.episodes, self.seed = lineup.level.for_run(lineup.seed), lineup.episodes, lineup.seed
        self._closed = False
        self._lanes = [
            _Lane(
                (RemoteRun if choice.runs_user_code else Run.of)(
                    self.level, choice, self.episodes, self.seed, lineup.device
                ),
                choice,
                limits.KEYFRAME_BYTES // len(choices),
                recording.tapes[lane] if recording else None,
            )
            for lane, choice in enumerate(choices)
        ]

    def close(self) -> None:
        """Kill the race's worker processes, and end any leap. A call that needs a worker raises StoppedError."""
        self._closed = True
        for lane in self._lanes:
            if isinstance(lane.run, RemoteRun):
                lane.run.close()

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

        def stopped() -> bool:
            return self._closed or cancelled()

        if episodes and self.episode == self.episodes - 1:
            while not self.finished and not stopped():
                self.tick()
        target = min(self.episode + episodes, self.episodes - 1)
        for lane in self._lanes:
            lane.run_until(target, self.level.world.ordinary_reward, stopped)
        if not stopped():
            self.tick()

    def frame(self, plan_step: int | None = None) -> Frame:
        episode, step = max((lane.last[:2] for lane in self._lanes if lane.last), default=(0, -1))
        return Frame(episode, step + 1, tuple(lane.snapshot(plan_step) for lane in self._lanes))

    def playhead(self) -> Playhead:
        """A playhead over about the last million steps. It is valid only until the race next advances."""
        tapes = [lane.history for lane in self._lanes]
        recent = [lane.recent_keyframes() for lane in self._lanes]
        return Playhead(self.level.world, tapes, self.frame(), recent)

    def replay(self) -> Replay | None:
        """The race so far, or None if it is so long that its beginning has been dropped."""
        tapes = [lane.history for lane in self._lanes]
        return (
            None
            if any(tape.dropped for tape in tapes)
            else Replay(self.level, self.episodes, self.seed, tapes)
        )
