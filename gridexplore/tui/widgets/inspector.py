"""The inspector: an agent's numbers for each action in one state, and why it took its last action."""

from textwrap import wrap

import numpy as np
from rich.segment import Segment
from rich.style import Style

from gridexplore.recording.frame import Snapshot
from gridexplore.rendering.layers import shown_keyframe
from gridexplore.rendering.reasons import why
from gridexplore.support.tables import short_number
from gridexplore.tui.styles import TextStyles, Line, shorten
from gridexplore.tui.widgets.canvas import Canvas, boxed, caption
from gridexplore.tui.widgets.panels import View
from gridexplore.world.scene import ArmsScene, GraphScene

_COLUMNS = {"estimate": "est", "bonus": "bonus", "noise": "noise", "value": "total", "policy": "prob"}


def inspected_state(view: View, snapshot: Snapshot) -> int | None:
    """The state under the cursor, or without one, the state of the last action."""
    acted_in = snapshot.last.state if snapshot.last else snapshot.state
    if view.is_arms:
        return view.context(snapshot)
    if view.cursor is None:
        return acted_in
    states = view.board.states_at(view.cursor)
    held = states[
        view.board.inventory[states]
        == (view.board.inventory[acted_in] if view.inventory is None else view.inventory)
    ]
    if view.inventory is None and not len(held):
        held = states[np.argsort(-snapshot.visits[states].sum(axis=1))]
    return int(held[0]) if len(held) else None


def action_table(view: View, snapshot: Snapshot, state: int, room: int) -> list[list[str]]:
    """A header, then up to `room` actions. The last cell of the one just taken is an arrow."""
    world, keyframe, last = view.level.world, shown_keyframe(snapshot), snapshot.last
    row = {
        name: layer[state] for name, layer in (keyframe.layers if keyframe else {}).items() if layer.ndim == 2
    }
    if "bonus" not in row and "noise" not in row and "estimate" in row:
        row.pop("value", None)  # it would repeat the estimate
    columns = [name for name in _COLUMNS if name in row][:3]
    taken = last.action if last and last.state == state else None
    counts = row.get("count", snapshot.visits[state] - (np.arange(world.actions) == taken))
    focus = view.cursor[0] if view.is_arms and view.cursor else taken or 0
    first = min(max(focus - room // 2, 0), max(world.actions - room, 0))
    return [["", "n", *(_COLUMNS[name] for name in columns), ""]] + [
        [
            world.action_names[action]
            .replace("action ", "act ")
            .replace("arm ", "#" if world.actions > 9 else "arm "),
            _compact(counts[action], whole=True),
            *(_compact(row[name][action]) for name in columns),
            "◄" if action == taken else "",
        ]
        for action in range(first, min(first + room, world.actions))
    ]


class Inspector(Canvas):
    _shown: tuple[View, Snapshot, int] | None = None

    def show(self, view: View, snapshot: Snapshot, lane: int) -> None:
        self._shown = view, snapshot, lane
        self.repaint()

    def paint(self, styles: TextStyles, width: int, height: int) -> list[Line]:
        if not self._shown:
            return []
        view, snapshot, lane = self._shown
        state = inspected_state(view, snapshot)

        def prose(text: str, style: Style) -> list[Line]:
            return [[Segment(" " + part, style)] for part in wrap(shorten(text, 300), max(width - 3, 1))]

        account: list[Line] = []
        if last := snapshot.last:
            action = view.level.world.action_names[last.action]
            account += [[]] * (height > 18)
            if last.state != state:
                account += prose(f"Last, at {_place(view, last.state)}:", styles.faint)
            account += prose(
                f"Took {action}, got {last.reward:.3g}, lost {short_number(last.regret)}.", styles.strong
            )
            account += prose(why(snapshot), styles.text)
        if state is None:
            holding = "" if view.inventory is None else " holding that"
            lines = prose(f"{_cell_name(view.cursor)}: no agent can stand here{holding}.", styles.text)
        else:
            lines = prose(_place(view, state), styles.strong)
            for name, count, *numbers, mark in action_table(view, snapshot, state, max(height - 10, 2)):
                text = f" {shorten(name, 6):<6}{count:>4}" + "".join(f"{number:>6}" for number in numbers)
                lines.append(
                    [Segment(text + mark, styles.lanes[lane] if mark else styles.text if name else styles.faint)]
                )
            if len(lines + account) < height - 2:
                lines += prose(_truth(view, snapshot, state), styles.faint)
        title, source = (
            caption(snapshot.agent, width, styles.lanes[lane]),
            caption(_provenance(snapshot), width, styles.faint),
        )
        return boxed(lines + account, width, height, styles, title, source, styles.edge)


def _compact(value: float, whole: bool = False) -> str:
    """In four characters if it is whole, and otherwise five."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < np.inf:
            return f"{value / size:.0f}{suffix}"
    text = f"{value:.0f}" if whole else "∞" if value == np.inf else short_number(value)
    return text.replace("-0.", "-.")


def _cell_name(cell: tuple[int, int] | None) -> str:
    return f"row {cell[0]}, col {cell[1]}" if cell else ""


def _place(view: View, state: int) -> str:
    scene, board = view.level.world.scene, view.board
    if isinstance(scene, ArmsScene):
        return f"context {scene.contexts[state]}" if scene.contexts[state] else ""
    if isinstance(scene, GraphScene):
        return f"state {scene.states[state]}"
    inventory = int(board.inventory[state])
    return _cell_name(board.cell_of(state)) + f" with {board.inventory_name(inventory)}" * bool(inventory)


def _truth(view: View, snapshot: Snapshot, state: int) -> str:
    keyframe, last = shown_keyframe(snapshot), snapshot.last
    step, episode = keyframe.step if keyframe else last.step if last else 0, last.episode if last else 0
    optimal = view.level.solution.state_values(step, view.level.world.phase(episode))[state]
    return f"V* {short_number(optimal)} · regret {short_number(snapshot.regret_by_pair[state].sum())}"


def _provenance(snapshot: Snapshot) -> str:
    """Which numbers these are."""
    if snapshot.plan:
        return f"its plan for step {snapshot.plan.step + 1}"
    if not snapshot.keyframe or not snapshot.keyframe.layers:
        return ""
    if snapshot.exact or not snapshot.last:
        return "the numbers it chose by"
    return f"keyframe: ep {snapshot.keyframe.episode + 1:,}, step {snapshot.keyframe.step + 1}"
