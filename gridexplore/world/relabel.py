"""The same world under other numbers for its states and actions, so that a memorised path earns nothing."""

import dataclasses
from typing import NamedTuple

import numpy as np

from gridexplore.support.arrays import Ints
from gridexplore.world.model import World, assemble
from gridexplore.world.scene import ArmsScene, GraphScene, GridScene, Scene


class Labels(NamedTuple):
    """The new numbers, by the old ones."""

    state: Ints  # [state]
    action: Ints  # [state, action]

    def undo(self, states: Ints, actions: Ints) -> tuple[Ints, Ints]:
        old_states = self.state.argsort()[states]
        return old_states, self.action.argsort(axis=1)[old_states, actions]

    def fit(self, world: World) -> bool:
        every_action = np.broadcast_to(np.arange(world.actions), (world.states, world.actions))
        return np.array_equal(np.sort(self.state), np.arange(world.states)) and np.array_equal(
            np.sort(self.action), every_action
        )


def draw_labels(world: World, rng: np.random.Generator) -> Labels:
    actions = np.tile(np.arange(world.actions), (world.states, 1))
    if isinstance(world.scene, ArmsScene) and world.scene.dial:  # positions keep their order, or turn round
        return Labels(np.arange(world.states), actions[:, :: rng.choice([-1, 1])])
    return Labels(rng.permutation(world.states), rng.permuted(actions, axis=1))


def relabel(world: World, labels: Labels) -> World:
    old = world.dynamics
    new_pair = (labels.state[:, None] * world.actions + labels.action).ravel()
    with_ends = np.concatenate([labels.state, np.arange(world.states, int(old.successor.max()) + 1)])
    dynamics = assemble(
        *old[:3],
        pair=new_pair.repeat(np.diff(old.first)),
        successor=with_ends[old.successor],
        chance=old.chance,
        reward=old.reward,
        sd=old.sd,
        start=labels.state[old.start],
        start_chance=old.start_chance,
        schedule=old.schedule,
        period=old.period,
    )
    features = world.features
    if features is not None:
        features = features.reshape(len(new_pair), -1)[new_pair.argsort()].reshape(features.shape)
    noun = "arm" if isinstance(world.scene, ArmsScene) else "action"
    names = tuple(f"{noun} {number}" for number in range(1, world.actions + 1))
    return World(dynamics, world.bounds, names, _reordered(world.scene, labels), features)


def _reordered(scene: Scene, labels: Labels) -> Scene:
    old_state = labels.state.argsort()
    match scene:
        case GridScene():
            order = np.concatenate([old_state, np.arange(len(old_state), len(scene.cell))])
            switch = None if scene.tv_switch is None else labels.action[old_state, scene.tv_switch[old_state]]
            return dataclasses.replace(
                scene,
                cell=scene.cell[order],
                inventory=scene.inventory[order],
                compass=False,
                tv_switch=switch,
            )
        case ArmsScene():
            return dataclasses.replace(scene, contexts=tuple(scene.contexts[state] for state in old_state))
        case GraphScene():
            return GraphScene(tuple(scene.states[state] for state in old_state))
