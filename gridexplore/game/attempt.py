"""One attempt at a challenge: the player's run, hints along the way, and the ranking at the end."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridexplore.agents.registry import choose_agent, usual_agents
from gridexplore.game.challenge import Challenge
from gridexplore.recording.file import Replay
from gridexplore.recording.frame import Keyframe, Snapshot
from gridexplore.recording.sample_means import sample_means
from gridexplore.recording.steps import Step
from gridexplore.recording.tape import PLAYER, Tape
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.loop import Progress
from gridexplore.runs.record import keyframe_of
from gridexplore.runs.run import Run

LONG_RUNS = 20


class Standing(NamedTuple):
    name: str
    regret: float
    reward: float
    long_run: float | None = None  # an agent's mean regret over the longer budget of the lesson's race


class Hint(NamedTuple):
    agent: str
    action: int
    snapshot: Snapshot  # as if the agent had just taken that action


class Attempt:
    """A game in progress. Creating one solves the level, which can take seconds."""

    def __init__(self, challenge: Challenge, device: str = "auto") -> None:
        self.challenge = challenge
        if challenge.seed is None:
            self.seed = secrets.randbelow(1_000_000)
            self.level = challenge.level.rearranged(self.seed).for_run(self.seed)
        else:
            self.seed, self.level = challenge.seed, challenge.level.for_run(challenge.seed)
        self.run = Run(self.level, None, challenge.episodes, self.seed)
        self.steps: list[Step] = []
        self.replay = Replay(self.level, challenge.episodes, self.seed, [Tape(PLAYER, {})])
        lesson, usual = challenge.lesson, usual_agents(self.level.world.problem(challenge.episodes))
        agents, episodes = (lesson.race, lesson.race_episodes) if lesson else (usual, 1000)
        self.race = Lineup(self.level, agents, episodes, self.seed, device)
        # Neural agents take seconds to load, and learn next to nothing in a person's budget.
        racers = [label for label in self.race.agents if not choose_agent(label).config.neural]
        self.advisers = [label for label in dict.fromkeys([*usual, *racers]) if label != "random"]
        self.rivals = list(dict.fromkeys([*racers, usual[0], "random"]))

    def take(self, action: int) -> Step:
        taken = self.run.take(action)
        self.replay.tapes[0].append(taken)
        self.steps.append(Step(*taken[0].item()))
        return self.steps[-1]

    def snapshot(self) -> Snapshot:
        """What the player knows: the mean reward of each action tried."""
        run, now = self.run, self.run.progress
        estimate = sample_means(self.level.world, self.replay.tapes[0].steps())
        return Snapshot(
            PLAYER,
            now.steps,
            self.steps[-1] if self.steps else None,
            now.state,
            run.visits,
            run.loop_state.regret_by_pair,
            np.array([[now.episode, now.regret]]),
            Keyframe(now.steps, now.episode, now.step, {"estimate": estimate}),
        )

    def hint(self, agent: str, steps: Sequence[Step]) -> Hint:
        """What an agent would do after these steps. It has the player's seed, so it sees the same outcomes."""
        run = Run.of(self.level, choose_agent(agent), self.run.episodes, self.seed)
        for step in steps:
            run.take(step.action)
        keyframe, now = keyframe_of(run), run.progress
        visits = run.visits.copy()
        visits[now.state, now.action] += 1
        intended = Step(now.episode, now.step, now.state, now.action, now.state, 0.0, 0.0)
        snapshot = Snapshot(
            agent, now.steps + 1, intended, now.state, visits, np.zeros(0), np.zeros((1, 2)), keyframe
        )
        return Hint(agent, now.action, snapshot)

    def rival(self, agent: str) -> Standing:
        """How an agent does with the player's seed and budget."""

        def totals(episodes: int, seed: int) -> Progress:
            run = Run.of(self.level, choose_agent(agent), episodes, seed)
            run.advance()
            return run.progress

        same = totals(self.run.episodes, self.seed)
        if self.challenge.lesson is None:
            return Standing(agent, same.regret, same.reward)
        regrets = [totals(self.race.episodes, self.seed + ahead).regret for ahead in range(LONG_RUNS)]
        return Standing(agent, same.regret, same.reward, sum(regrets) / LONG_RUNS)

    @property
    def standing(self) -> Standing:
        return Standing(PLAYER, self.run.progress.regret, self.run.progress.reward)
