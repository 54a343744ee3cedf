"""After a game: the fog lifts, and the player is ranked against the agents."""

from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from gridexplore.errors import InputError
from gridexplore.game.attempt import Attempt, Standing
from gridexplore.game.challenge import Challenge
from gridexplore.game.lessons import lesson_after
from gridexplore.recording.library import RecordingPaths
from gridexplore.recording.tape import PLAYER
from gridexplore.support.tables import counted, short_number
from gridexplore.tui.library import star_total, stars
from gridexplore.tui.screens.base import AppScreen, footer
from gridexplore.tui.screens.replay import ReplayScreen
from gridexplore.tui.screens.watch import WatchScreen
from gridexplore.tui.text import number_table, plain, shorten
from gridexplore.tui.view import view_of
from gridexplore.tui.widgets.bars import TitleBar
from gridexplore.tui.widgets.panel_grid import PanelGrid

_CONTEXTS_AT_ONCE = 3


class EndScreen(AppScreen):
    HELP = """
    The colours show where you lost reward: brighter means more regret. On a map, regret is counted in the cell
    where you made the choice, such as the step that put the goal out of reach.

    The agents played the same level, with the same seed and budget. They cannot see ahead as you do, and know
    nothing of walls or directions. Your replay is kept, and is listed on the home screen.
    """
    # None of these keys makes a move in the game, so pressing a move key once too often does nothing here.
    BINDINGS = [
        Binding("n", "next", "next lesson", tooltip="Play the next lesson"),
        Binding("r", "retry", "retry", tooltip="Play again"),
        Binding("v", "replay", "view replay", tooltip="Watch your replay"),
        Binding("b", "race", "bots race", tooltip="Watch the agents race on this level"),
        Binding("tab", "context", show=False, priority=True, tooltip="Show more contexts"),
        Binding("escape", "back", "back", tooltip="Go back"),
    ]
    AUTO_FOCUS = ""

    def __init__(self, attempt: Attempt, record: RecordingPaths | None = None) -> None:
        """`record` names the files in which further attempts are recorded."""
        super().__init__()
        self._record = record
        self.attempt, self.lesson = attempt, attempt.challenge.lesson
        self.standings = [attempt.standing]
        self.stars = self.lesson.stars_for(attempt.standing.regret) if self.lesson else None
        self._waiting = list(attempt.rivals)
        self._view = view_of(attempt.level, ["regret"], shows_agent=False)
        self._first_context = 0

    def compose(self) -> ComposeResult:
        yield TitleBar()
        with Horizontal(id="main"):
            yield PanelGrid()
            with VerticalScroll(id="side"):
                yield Static(id="verdict")
                yield Static(id="ranking")
                yield Static(plain(self._long_run_note(), "$text-muted"), id="long-run")
        yield Static(plain(self.lesson.moral if self.lesson else ""), id="moral")
        yield footer()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(
            self.attempt.challenge.title, f"seed {self.attempt.seed}", "The fog lifts"
        )
        self._draw()
        self.query_one("#verdict", Static).update(self._verdict())
        self._rank()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "context":
            return self._view.is_bandit and self.attempt.level.world.states > _CONTEXTS_AT_ONCE
        return action != "next" or bool(self.lesson and lesson_after(self.lesson))

    def _verdict(self) -> Content:
        regret = self.attempt.standing.regret
        lines = [plain(f"Your regret: {short_number(regret)}", "bold")]
        if self.lesson and self.stars:
            lines = [Content.assemble((" ".join(stars(self.stars)), "bold $accent"), "   ", lines[0])]
        said = "Regret is the reward that you gave up against a player who knew everything."
        if self.lesson and self.stars and self.stars < 3:
            said += f" The next star is at {self.lesson.stars[self.stars - 1]:g} or less."
        lines.append(plain(said, "$text-muted"))
        if self.lesson and not lesson_after(self.lesson):
            lines.append(plain(f"That was the last lesson. You have {star_total()}.", "bold"))
        return Content("\n").join(lines)

    def _rank(self, arrived: Standing | InputError | None = None) -> None:
        """The agents' results come in one at a time, since each agent may have to be compiled."""
        if isinstance(arrived, Standing):
            self.standings = sorted([*self.standings, arrived], key=lambda standing: standing.regret)
        self.query_one("#ranking", Static).update(self._ranking())
        if self._waiting:
            self.app.in_background(partial(self.attempt.rival, self._waiting.pop(0)), self._rank, self)

    def _ranking(self) -> Group:
        """Each row is a table of its own, so that an agent's options can run across the columns below it."""
        rows: list[RenderableType] = [_row(["", "regret", "reward", "long run" * bool(self.lesson)], "dim")]
        for label, regret, reward, long_run in self.standings:
            place = 1 + sum(other.regret < regret - 1e-9 for other in self.standings)
            name, _, options = label.partition(":")
            numbers = (
                short_number(regret),
                short_number(reward),
                "" if long_run is None else short_number(long_run),
            )
            rows.append(_row([f"{place} {shorten(name, 13)}", *numbers], "bold reverse" * (label == PLAYER)))
            if options:
                rows.append(Text(f"  {options}", "dim"))
        return Group(*rows, *(Text(f"  {label.partition(':')[0]} …", "dim") for label in self._waiting))

    def _long_run_note(self) -> str:
        if not self.lesson:
            return ""
        length = counted(self.lesson.race_episodes, self._view.board.unit)
        note = f"Agents need longer than you. Long run is their mean regret over {length}: press b to watch."
        if unranked := [label for label in self.lesson.race if label not in self.attempt.rivals]:
            note += f" {', '.join(unranked)} is too slow to rank, but is in that race."
        return note

    def _draw(self) -> None:
        """A bandit gets a panel for each of a few contexts."""
        snapshot, states = self.attempt.snapshot(), self.attempt.level.world.states
        contexts = range(self._first_context, min(self._first_context + _CONTEXTS_AT_ONCE, states))
        snapshots = [snapshot._replace(agent="", state=context) for context in contexts]
        self.query_one(PanelGrid).show(
            self._view, snapshots if self._view.is_bandit and states > 1 else [snapshot]
        )

    def action_context(self) -> None:
        later = self._first_context + _CONTEXTS_AT_ONCE
        self._first_context = later if later < self.attempt.level.world.states else 0
        self._draw()

    def action_next(self) -> None:
        if self.lesson and (following := lesson_after(self.lesson)):
            self._play(Challenge.of_lesson(following))

    def action_retry(self) -> None:
        self._play(self.attempt.challenge)

    def _play(self, challenge: Challenge) -> None:
        from gridexplore.tui.screens.play import PlayScreen  # which opens this screen

        self.app.switch_screen(PlayScreen(challenge, self._record))

    def action_replay(self) -> None:
        self.app.push_screen(ReplayScreen(self.attempt.replay))

    def action_race(self) -> None:
        self.app.push_screen(WatchScreen(self.attempt.race))


def _row(cells: list[str], style: str) -> Table:
    table = number_table(15, [7, 7, 9])
    table.add_row(*map(Text, cells), style=style)
    return table
