"""Any level as a Gymnasium environment: `gymnasium.make("gridexplore.gym:gridexplore/Level-v0", level=LEVEL)`."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Discrete

from gridexplore.levels.level import Level
from gridexplore.levels.load import load_level
from gridexplore.rendering.board import Board, Paint
from gridexplore.world.model import for_python, phase_of
from gridexplore.world.sampling import draw_start, draw_step

_IMAGE_PIXELS = 384


class LevelEnv(gymnasium.Env[int, int]):
    """An observation is a state's number. When an episode terminates, it is the state of the last action.

    A reset with a seed starts a new run: drifting arms go back to the beginning, and `testbed` gets new means.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, level: str | Level = "four-rooms", render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"unknown render_mode {render_mode!r}; choose ansi or rgb_array")
        self.level = level if isinstance(level, Level) else load_level(str(level))
        self.render_mode = render_mode
        self.observation_space: Any = Discrete(self.level.world.states)
        self.action_space: Any = Discrete(self.level.world.actions)
        self._dynamics = for_python(self.level.world.dynamics)
        self._episode, self._phase, self._steps_left, self._state = -1, 0, 0, int(self._dynamics.start[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._dynamics, self._episode = for_python(self.level.for_run(seed).world.dynamics), -1
        self._episode += 1
        self._rng = self.np_random
        self._phase, self._steps_left = phase_of(self._dynamics, self._episode), self._dynamics.horizon
        self._state = draw_start(self._dynamics, self._phase, self._rng)
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        dynamics, state = self._dynamics, self._state
        if not self._steps_left:
            raise ResetNeeded("the episode is over, or has not begun; call reset")
        if not 0 <= (number := int(action)) < dynamics.actions or number != action:
            raise InvalidAction(f"{action!r} is not a whole number from 0 to {dynamics.actions - 1}")
        self._state, reward = draw_step(dynamics, self._phase, state, number, self._rng)
        if self._state >= dynamics.states:
            self._steps_left = 0
            return state, reward, True, False, {}
        self._steps_left -= 1
        return self._state, reward, False, not self._steps_left, {}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        picture = self._board.picture(agent=self._state)
        if self.render_mode == "ansi":
            ground = np.select([picture.ground == Paint.WALL, picture.ground == Paint.NONE], ["#", " "], ".")
            return "".join(
                "".join(row) + "\n" for row in np.where(picture.glyph == " ", ground, picture.glyph)
            )
        from gridexplore.rendering.images import picture_image

        return np.array(picture_image(picture, "magma", max(_IMAGE_PIXELS // max(self._board.shape), 1)))

    @cached_property
    def _board(self) -> Board:
        return Board(self.level.world)


# The environment checks its own order of calls, and Gymnasium's wrappers for that would halve its speed.
gymnasium.register(
    "gridexplore/Level-v0", f"{__name__}:LevelEnv", order_enforce=False, disable_env_checker=True
)
