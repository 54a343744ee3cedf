"""Warnings about a level that is valid, but probably not what its author meant. They need its solution."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from gridexplore.support.arrays import Floats
from gridexplore.world.model import World
from gridexplore.world.scene import GridScene, Role
from gridexplore.world.solver import Solution, solve

# If V* is below this share of the best reward, no agent can be expected ever to see that reward.
_HOPELESS = 1e-6
# The best policy avoids the goal if it gets there less than this share as often as a policy could.
_AVOIDS = 0.1


def hopeless_goal(solution: Solution) -> Iterator[str]:
    if ending := solution.world.bounds.ending:
        value = solution.optimal_value()
        if 0 < value < _HOPELESS * ending[1]:
            yield f"V* is only {value:.3g}: even the best policy almost never reaches the goal"


def avoided_goal(solution: Solution, step_reward: float) -> Iterator[str]:
    """Warn if something pays better than the goal, such as jumping into a hole to stop paying for steps."""
    world, scene = solution.world, solution.world.scene
    assert isinstance(scene, GridScene)
    goals = [tile for tile in scene.tiles.values() if tile.role is Role.GOAL and tile.ends]
    others = [tile for tile in scene.tiles.values() if tile.role is not Role.GOAL]
    has_rival = any(tile.reward or (tile.ends and step_reward) for tile in others)
    if not goals or not (has_rival or goals[0].reward < 0):
        return
    end_tiles = [scene.tiles[scene.rows[row][column]] for row, column in scene.cell[world.states :].tolist()]
    is_goal = np.array([False] * world.states + [tile.role is Role.GOAL for tile in end_tiles])
    at_goal = is_goal[world.dynamics.successor][None].astype(np.float64)  # [phase, outcome]

    # Paying ε more at the goal raises V* by ε times the chance that the best policy gets there.
    value, reward = solution.optimal_value(), world.dynamics.reward
    epsilon = 1e-7 * (max(abs(value), np.abs(reward).max()) or 1.0)
    chance = (_optimal_value(world, reward + epsilon * at_goal) - value) / epsilon
    if chance >= _AVOIDS or chance >= _AVOIDS * _optimal_value(world, at_goal):
        return
    never = "never reaches the goal"
    how_often = never if chance < 5e-4 else f"almost {never} ({chance:.1%} of episodes)"
    if step_reward < 0 and any(tile.ends for tile in others):
        cause = "ending the episode elsewhere is cheaper than the walk; give holes a penalty or steps a lower cost"
    else:
        cause = "staying away from it pays more"
    yield f"the best policy {how_often}, since {cause}"


def all_policies_equal(solution: Solution) -> Iterator[str]:
    world = solution.world
    uniform = np.full((world.states, world.actions), 1 / world.actions)
    if solution.shortfall(uniform) <= 1e-12 * abs(solution.optimal_value()):
        yield "every policy is as good as any other, so regret is always 0; is a reward out of reach?"


def _optimal_value(world: World, reward: Floats) -> float:
    """V* of the same world with other rewards."""
    return solve(dataclasses.replace(world, dynamics=world.dynamics._replace(reward=reward))).optimal_value()
