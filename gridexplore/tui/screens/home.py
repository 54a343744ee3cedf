"""The home screen: the campaign, levels and replays, each with a preview."""

from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList, Static, Tab, Tabs

from gridexplore.errors import InputError
from gridexplore.game.challenge import Challenge
from gridexplore.game.lessons import Lesson
from gridexplore.levels.level import Level
from gridexplore.runs.lineup import Lineup
from gridexplore.tui.library import SECTIONS, Item, Preview, items_on, preview_of, star_total
from gridexplore.tui.screens.base import AppScreen, footer
from gridexplore.tui.text import plain
from gridexplore.tui.widgets.bars import TitleBar
from gridexplore.tui.widgets.panel_grid import PanelGrid


class HomeScreen(AppScreen):
    HELP = """
    To find a better reward you must try new things, and while you try them you miss the reward that you already
    know how to get. Play a level to face that choice yourself, or watch agents face it. Each lesson of the
    campaign teaches one idea.

    `gridexplore new level` starts a level of your own. It appears under Levels, as do level files in the
    current folder, and its preview reloads each time you save it.
    """
    BINDINGS = [
        Binding(
            "enter,p",
            "open",
            "play",
            key_display="enter",
            priority=True,
            tooltip="Play it, or open the replay",
        ),
        Binding("w", "watch", "watch", tooltip="Watch an agent on it"),
        Binding("r", "race", "race", tooltip="Choose agents to race on it"),
        Binding(
            "tab,right", "section(1)", "next list", key_display="tab", priority=True, tooltip="Next list"
        ),
        Binding("shift+tab,left", "section(-1)", show=False, priority=True, tooltip="Previous list"),
        Binding("c", "campaign", "campaign", tooltip="Go to the campaign"),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
    ]

    def __init__(self, editing: str | None = None) -> None:
        """`editing` is a level to list first."""
        super().__init__()
        self._editing = editing
        self.section = "levels"
        self.items: list[Item] = []
        self.preview: Preview | None = None

    def compose(self) -> ComposeResult:
        yield TitleBar()
        with Horizontal(id="main"):
            with Vertical(id="library"):
                tabs = Tabs(*(Tab(name.title(), id=name) for name in SECTIONS), active=self.section)
                tabs.can_focus = False
                yield tabs
                yield OptionList(compact=True)
            with Vertical(id="preview"):
                yield Static(id="about")
                yield PanelGrid()
        yield footer()

    def on_mount(self) -> None:
        self.when_file_saved(self._load_preview)

    def on_screen_resume(self) -> None:
        progress = star_total() or "New here? Press c for the campaign"
        self.query_one(TitleBar).show("gridexplore", "explore, or exploit?", progress)
        self._fill(keep=self.item)

    @property
    def item(self) -> Item | None:
        index = self.query_one(OptionList).highlighted
        return self.items[index] if index is not None and index < len(self.items) else None

    @on(Tabs.TabActivated)
    def _tab_chosen(self, event: Tabs.TabActivated) -> None:
        if (active := event.tabs.active) != self.section:
            self._show_section(active)

    def _show_section(self, section: str) -> None:
        self.section = self.query_one(Tabs).active = section
        self._fill()

    def _fill(self, keep: Item | None = None) -> None:
        self.items, first, notes = items_on(self.section, self._editing)
        for note in notes:
            self.app.tell(note, is_error=True)
        subjects = [item.subject for item in self.items]
        options = self.query_one(OptionList).set_options(plain(item.line) for item in self.items)
        if self.items:
            options.highlighted = subjects.index(keep.subject) if keep and keep.subject in subjects else first
        self._load_preview()

    @on(OptionList.OptionHighlighted)
    def _load_preview(self) -> None:
        """Show the picture first and V* later, since the solver is slow to load."""
        if (item := self.item) is None:
            self._show(
                None,
                InputError("None yet. Each game that you play is kept here, and so is a race saved with s."),
            )
            return

        def loaded(result: Preview | InputError) -> None:
            self._show(item, result)
            if isinstance(result, Preview) and item == self.item:
                self.app.in_background(result.solved, lambda solved: self._show(item, solved), self)

        self.follow_file(item.path)
        self.app.in_background(lambda: preview_of(item), loaded, self)

    def _show(self, item: Item | None, result: Preview | InputError) -> None:
        if item != self.item:
            return
        about, panels = self.query_one("#about", Static), self.query_one(PanelGrid)
        if isinstance(result, InputError):
            self.preview = None
            about.update(plain(str(result), "$text-error" if item else "$text-muted"))
            panels.show(None)
            return
        self.preview = result
        parts = plain(result.title, "bold $primary"), plain(result.text), plain(result.facts, "$text-muted")
        about.update(Content("\n").join(part for part in parts if part))
        panels.show(result.view, result.snapshots)

    def action_section(self, change: int) -> None:
        self._show_section(SECTIONS[(SECTIONS.index(self.section) + change) % len(SECTIONS)])

    def action_campaign(self) -> None:
        self._show_section("campaign")

    def action_move(self, change: int) -> None:
        options = self.query_one(OptionList)
        options.action_cursor_down() if change > 0 else options.action_cursor_up()

    def action_back(self) -> None:
        """There is nowhere further back."""

    def _chosen(self) -> tuple[Level, Lesson | None] | None:
        """The level under the cursor, even if its preview has yet to load."""
        item = self.item
        try:
            preview = (
                self.preview if self.preview and self.preview.item == item else item and preview_of(item)
            )
        except InputError as error:
            self.app.tell(str(error), is_error=True)
            return None
        if not item or not preview:
            return None
        return preview.view.level, item.subject if isinstance(item.subject, Lesson) else None

    def action_open(self) -> None:
        from gridexplore.recording.file import read_replay
        from gridexplore.tui.screens.play import PlayScreen
        from gridexplore.tui.screens.replay import ReplayScreen

        if not (chosen := self._chosen()) or not self.item:
            return
        if isinstance(self.item.subject, Path):
            self.app.push_screen(ReplayScreen(read_replay(self.item.subject)))
        else:
            level, lesson = chosen
            self.app.push_screen(
                PlayScreen(Challenge.of_lesson(lesson) if lesson else Challenge.free_play(level))
            )

    def _lineup(self) -> Lineup | None:
        if not (chosen := self._chosen()):
            return None
        level, lesson = chosen
        if lesson:
            return Lineup(level, lesson.race, lesson.race_episodes, device=self.app.device)
        return Lineup(level, device=self.app.device)

    def action_watch(self) -> None:
        if self.section == "replays":
            self.action_open()
        else:
            self._watch(self._lineup())

    def action_race(self) -> None:
        from gridexplore.tui.screens.lineup import LineupScreen

        if lineup := self._lineup():
            self.app.push_screen(LineupScreen(lineup), self._watch)

    def _watch(self, lineup: Lineup | None) -> None:
        from gridexplore.tui.screens.watch import WatchScreen

        if lineup:
            self.app.push_screen(WatchScreen(lineup))
