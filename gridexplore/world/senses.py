"""What a neural agent observes of each state."""

from gridexplore.world.scene import Scene


class Senses:
    def __init__(self, scene: Scene, states: int) -> None:
        self._scene = scene
        self._states = states
