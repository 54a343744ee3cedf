"""The inspector: an agent's numbers for each action in one state, and why it took its last action."""

from textwrap import wrap

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from gridexplore.recording.frame import Snapshot
from gridexplore.recording.tape import PLAYER
from gridexplore.rendering.reasons import why
from gridexplore.support.tables import short_number
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.text import number_table, shorten
from gridexplore.tui.view import View
from gridexplore.tui.widgets.canvas import Canvas, boxed, caption
from gridexplore.world.scene import cell_name

_COLUMNS = {"estimate": "est", "bonus": "bonus", "noise": "noise", "value": "total", "policy": "prob"}


def action_table(view: View, snapshot: Snapshot, state: int, room: int) -> list[list[str]]:
    """A header, then up to `room` actions. The action just taken has an arrow in its last cell."""
    world, last, row = view.level.world, snapshot.last, snapshot.action_layers(state)
    if "bonus" not in row and "noise" not in row and "estimate" in row:
        row.pop("value", None)  # it would repeat the estimate
    columns = [name for name in _COLUMNS if name in row][:3]
    taken = last.action if last and last.state == state else None
    counts = row.get("count", snapshot.keyframe_visits(state))
    focus = taken or 0 if (chosen := view.inspected_action()) is None else chosen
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
        state = view.inspected_state(snapshot)

        def prose(text: str, style: Style) -> list[Line]:
            return [[Segment(" " + part, style)] for part in wrap(shorten(text, 300), max(width - 3, 1))]

        last_step: list[Line] = []
        if last := snapshot.last:
            action = view.level.world.action_names[last.action]
            last_step += [[]] * (height > 18)
            if last.state != state:
                last_step += prose(f"Last, at {view.board.place_name(last.state)}:", styles.faint)
            last_step += prose(
                f"Took {action}, got {last.reward:.3g}, lost {short_number(last.regret)}.", styles.strong
            )
            last_step += prose(why(snapshot), styles.text)
        if state is None:
            holding = "" if view.inventory is None else " holding that"
            lines = prose(
                f"{cell_name(*view.cursor or (0, 0))}: no agent can stand here{holding}.", styles.text
            )
        else:
            lines = prose(view.board.place_name(state), styles.strong)
            rows = action_table(view, snapshot, state, max(height - 10, 2))
            lines += self._table_lines(rows, styles, styles.lanes[lane])
            if len(lines + last_step) < height - 2:
                lines += prose(_true_values(view, snapshot, state), styles.faint)
        title, source = (
            caption(snapshot.agent, width, styles.lanes[lane]),
            caption(_origin_of_numbers(snapshot), width, styles.faint),
        )
        return boxed(lines + last_step, width, height, styles, title, source, styles.edge)

    def _table_lines(self, rows: list[list[str]], styles: TextStyles, highlight: Style) -> list[Line]:
        table = number_table(7, [4, *[6] * (len(rows[0]) - 3), 1])
        for name, *cells in rows:
            style = highlight if cells[-1] else styles.text if name else styles.faint
            table.add_row(Text(f" {shorten(name, 6)}"), *map(Text, cells), style=style)
        return self.app.console.render_lines(table, self.app.console.options.update_width(80), pad=False)


def _compact(value: float, whole: bool = False) -> str:
    """A number in at most four characters if it is `whole`, and otherwise five."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < np.inf:
            return f"{value / size:.0f}{suffix}"
    text = f"{value:.0f}" if whole else "∞" if value == np.inf else short_number(value)
    return text.replace("-0.", "-.")


def _true_values(view: View, snapshot: Snapshot, state: int) -> str:
    keyframe, last = snapshot.shown_keyframe, snapshot.last
    step, episode = keyframe.step if keyframe else last.step if last else 0, last.episode if last else 0
    optimal = view.level.solution.state_values(step, view.level.world.phase(episode))[state]
    return f"V* {short_number(optimal)} · regret {short_number(snapshot.regret_by_pair[state].sum())}"


def _origin_of_numbers(snapshot: Snapshot) -> str:
    if snapshot.plan:
        return f"its plan for step {snapshot.plan.step + 1}"
    if not snapshot.keyframe or not snapshot.keyframe.layers:
        return ""
    if snapshot.agent == PLAYER:
        return "your mean rewards so far"
    if snapshot.exact or not snapshot.last:
        return "the numbers it chose by"
    return f"keyframe: ep {snapshot.keyframe.episode + 1:,}, step {snapshot.keyframe.step + 1}"
