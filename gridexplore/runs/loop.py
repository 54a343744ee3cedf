"""The one interaction loop. It can stop before any step and go on, compiled or as plain Python."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from gridexplore.agents.protocol import UNDECIDED, Agent
from gridexplore.recording.steps import Steps
from gridexplore.support.arrays import Floats, Ints
from gridexplore.world.model import Dynamics, phase_of
from gridexplore.world.sampling import draw_start, draw_step
from gridexplore.world.solver import optimal_at, step_regret

CURVE_COLUMNS = ("regret", "reward", "steps", "best_steps", "pairs_tried")


class LoopState(NamedTuple):
    """The level's side of a run, and the tables that the loop fills in."""

    dynamics: Dynamics
    values: Floats  # V*
    rng: Generator
    visits: Ints  # [state, action]
    regret_by_pair: Floats
    marks: Ints  # the numbers of finished episodes at which the curve has a point
    curve: Floats  # [mark, column]: the totals at each mark


class Progress(NamedTuple):
    """Where a run stands, and its totals so far."""

    episode: int  # also the number finished
    step: int
    state: int
    action: int = UNDECIDED  # chosen, but not yet taken
    marks_passed: int = 0
    steps: int = 0
    best_steps: int = 0  # those without regret
    pairs_tried: int = 0
    regret: float = 0.0
    reward: float = 0.0
    optimal_reward: float = 0.0  # V* summed over the episodes' starts
    last_reward: float = 0.0


@dataclass
class Stop:
    """The loop returns at whichever comes first. Ctrl-C lowers `steps` while a plain loop runs."""

    steps: int  # in total. With none left to take, the agent still chooses its next action
    episode: int
    reward_above: float


def advance(loop: LoopState, agent: Agent, progress: Progress, stop: Stop, trace: Steps) -> Progress:
    """Take steps until `stop`, and write them to `trace` unless it is empty."""
    dynamics, values, rng, visits, regret_by_pair, marks, curve = loop
    episode, step, state, action, mark, steps, best_steps, pairs_tried, regret, reward, optimal, paid = (
        progress
    )
    phase, tracing = phase_of(dynamics, episode), len(trace) > 0
    while episode < stop.episode:
        if action == UNDECIDED:
            if step == 0:
                agent.begin_episode()
            action = agent.act(step, state)
        if steps >= stop.steps or action < 0:
            break

        # None of these is negative. Saying so spares compiled code a check at every index.
        state, phase, step = max(state, 0), max(phase, 0), max(step, 0)
        if step == 0:
            optimal += optimal_at(values, phase, dynamics.horizon, state)
        successor, paid = draw_step(dynamics, phase, state, action, rng)
        lost = step_regret(dynamics, values, phase, dynamics.horizon - step, state, action)
        terminated = successor >= dynamics.states
        agent.learn(step, state, action, paid, state if terminated else successor, terminated)

        if tracing:
            row = trace[steps - progress.steps]
            row["episode"], row["step"], row["state"], row["action"] = episode, step, state, action
            row["successor"], row["reward"], row["regret"] = successor, paid, lost
        pairs_tried += visits[state, action] == 0
        visits[state, action] += 1
        regret_by_pair[state, action] += lost
        steps, best_steps, regret, reward = steps + 1, best_steps + (lost == 0), regret + lost, reward + paid

        step, state, action = step + 1, successor, UNDECIDED
        if terminated or step == dynamics.horizon:
            episode += 1
            if episode == marks[mark]:
                curve[mark, 0], curve[mark, 1], curve[mark, 2] = regret, reward, steps
                curve[mark, 3], curve[mark, 4] = best_steps, pairs_tried
                mark += 1
            phase = phase_of(dynamics, episode)
            step, state = 0, draw_start(dynamics, phase, rng)
        if steps >= stop.steps or paid > stop.reward_above:
            break
    return Progress(
        episode, step, state, action, mark, steps, best_steps, pairs_tried, regret, reward, optimal, paid
    )
