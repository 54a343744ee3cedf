import numpy as np
import pytest

from gridexplore.levels.load import level_from_table, load_level

UP, LEFT = 0, 3


def observations_of(level):
    return level.world.observations


def test_every_state_looks_different_and_shows_the_agent_in_its_cell():
    level = level_from_table("wide", {"kind": "grid", "map": "S$K.\n.$DG"})
    observations, states = observations_of(level), level.world.states
    images, coordinates = observations.images(), observations.coordinates()
    assert images.shape == (states, *observations.shapes["image"])
    assert coordinates.shape == (states, *observations.shapes["coordinates"])
    assert len(np.unique(images, axis=0)) == len(np.unique(coordinates, axis=0)) == states
    cells = level.world.scene.cell[:states].tolist()
    assert np.argwhere(images[:, -1])[:, 1:].tolist() == coordinates[:, :2].tolist() == cells


@pytest.mark.parametrize(
    ("tv", "action", "changes"),
    [("passive", UP, True), ("passive", LEFT, True), ("switched", UP, True), ("switched", LEFT, False)],
)
def test_when_the_picture_changes(tv, action, changes):
    observations = observations_of(load_level(f"noisy-tv:tv={tv}"))
    (screen,), elsewhere = np.flatnonzero(observations.at_screen), np.flatnonzero(~observations.at_screen)[0]
    television, pictures = observations.television(np.random.default_rng(0)), set()
    for _ in range(20):
        television.follow(screen, action, screen)
        pictures.add(television.picture(screen))
    assert len(pictures) == (20 if changes else 1)
    assert television.picture(elsewhere) == 0


def test_a_screen_leaves_the_dynamics_alone():
    noisy = load_level("noisy-tv:tv=switched")
    blank = level_from_table("blank", noisy.table() | {"tiles": {"T": {}}})
    assert all(map(np.array_equal, noisy.world.dynamics, blank.world.dynamics))


def test_the_switch_follows_a_shuffle():
    for seed in range(8):
        level = load_level("noisy-tv:tv=switched").shuffling().for_run(seed)
        observations = level.world.observations
        (screen,) = np.flatnonzero(observations.at_screen)
        television, switches = observations.television(np.random.default_rng(0)), []
        for action in range(4):
            before = television.picture(screen)
            television.follow(screen, action, screen)
            switches += [action] * (television.picture(screen) != before)
        assert [level.labels.undo(screen, action)[1] for action in switches] == [UP]
