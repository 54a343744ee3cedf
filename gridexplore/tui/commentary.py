"""What the play screen says about the controls and the player's steps."""

from itertools import groupby

from gridexplore.game.attempt import Attempt
from gridexplore.recording.steps import Step
from gridexplore.rendering.board import Board
from gridexplore.world.model import World
from gridexplore.world.scene import ArmsScene, GridScene, Role, Tile

_MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))


def controls(world: World) -> str:
    scene, names = world.scene, world.action_names
    if scene.compass:
        return "You are @. Move with the arrow keys, WASD or hjkl."
    if scene.is_bandit:
        return (
            f"Pull an arm: press 1 to {len(names)}."
            if len(names) < 10
            else "Pull an arm: choose with ↑ ↓, then Enter."
        )
    if _names_actions_by_key(world):
        return "You are @. Press ← or →, and see where it takes you."
    if len(names) == 2:
        return f"You are @. Press ← for {names[0]}, or → for {names[1]}."
    return "You are @. Press " + ", ".join(
        f"{number % 10} for {name}" for number, name in enumerate(names[:10], 1)
    )


def action_name(world: World, action: int) -> str:
    return f"the {'←→'[action]} key" if _names_actions_by_key(world) else world.action_names[action]


def _names_actions_by_key(world: World) -> bool:
    """On a map with two actions, such as Deep Sea, what each does differs by cell, so their names are no help."""
    return isinstance(world.scene, GridScene) and world.actions == 2


def describe_step(board: Board, step: Step) -> str:
    world = board.world
    if world.scene.is_bandit:
        context = f" in {name}" if (name := _context_name(world, step.state)) else ""
        return f"Pull {step.episode + 1}: arm {step.action + 1}{context} paid {step.reward:.3g}."
    news = [_on_map(board, board.grid, step) if board.grid else _on_graph(world, step)]
    if step.reward:
        news.append(f"Reward {step.reward:+.3g}.")
    if step.successor >= world.states or step.step + 1 == world.horizon:
        news.append(
            f"Episode {step.episode + 1} is over; back to the start."
            if step.successor >= world.states
            else "Out of steps; back to the start."
        )
    return " ".join(filter(None, news))


def _on_graph(world: World, step: Step) -> str:
    stays = ", but stayed put" if step.successor == step.state else ""
    return f"You took {world.action_names[step.action]}{stays}."


def _on_map(board: Board, scene: GridScene, step: Step) -> str:
    (row, column), (to_row, to_column) = scene.cell[[step.state, step.successor]].tolist()
    tile, moved = scene.tiles[scene.rows[to_row][to_column]], (to_row - row, to_column - column)
    if tile.role in (Role.GOAL, Role.HOLE):
        return "You reached the goal!" if tile.role is Role.GOAL else "You fell in a hole."
    if not scene.compass:
        side = "left" if moved[1] < 0 or to_column == 0 else "right" if moved[1] else "straight down"
        return f"There, {action_name(board.world, step.action)} went {side}."
    if step.successor < board.world.states and board.inventory[step.state] != board.inventory[step.successor]:
        return "You picked up the key: doors are open now." if tile.role is Role.KEY else "A coin!"
    aim_row, aim_column = row + _MOVES[step.action][0], column + _MOVES[step.action][1]
    on_map = 0 <= aim_row < scene.shape[0] and 0 <= aim_column < scene.shape[1]
    aimed_at = scene.tiles[scene.rows[aim_row][aim_column]] if on_map else Tile(Role.WALL)
    if aimed_at.to_start and tile.role is Role.START:
        return "You fell, and are back at the start."
    if moved == (0, 0):
        return "The door is locked." if aimed_at.role is Role.DOOR else "You did not move."
    if moved != _MOVES[step.action]:
        return "You slipped." if moved in _MOVES else "That sent you back to the start."
    return "The TV shows something that you have never seen before." if tile.screen else ""


def context_now(world: World, state: int) -> str:
    return f"Context now: {name.upper()}" if (name := _context_name(world, state)) else ""


def _context_name(world: World, state: int) -> str:
    return world.scene.contexts[state] if isinstance(world.scene, ArmsScene) and state < world.states else ""


def score_so_far(board: Board, attempt: Attempt) -> str:
    now = attempt.run.progress
    lines = [f"Reward so far: {round(now.reward, 2) + 0:g}"]
    if board.world.horizon > 1:
        finished = (step for step in attempt.steps if step.episode < now.episode)
        returns = [
            sum(step.reward for step in steps) for _, steps in groupby(finished, lambda step: step.episode)
        ]
        lines += ["By episode: " + ", ".join(f"{round(value, 2) + 0:g}" for value in returns[-12:])] * bool(
            returns
        )
    elif attempt.steps:
        lines.append(
            "Latest (arm:reward): "
            + "  ".join(f"{s.action + 1}:{s.reward:.2g}" for s in attempt.steps[:-9:-1])
        )
    if board.inventory.any():
        lines.append(f"Holding: {board.inventory_name(int(board.inventory[now.state]))}")
    return "\n".join(lines)
