"""A form for choosing the agents of a race and their options."""

import dataclasses

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Select, Static

from gridexplore.agents.registry import AGENTS, agents_for, config_type, summary, usual_agents
from gridexplore.errors import InputError
from gridexplore.runs.lineup import Lineup
from gridexplore.support import limits
from gridexplore.support.labels import split_options
from gridexplore.support.options import describe_options
from gridexplore.tui.text import plain


class LineupScreen(ModalScreen[Lineup | None]):
    BINDINGS = [Binding("escape", "dismiss(None)"), Binding("ctrl+s", "start", priority=True)]
    AUTO_FOCUS = "Input"

    def __init__(self, lineup: Lineup) -> None:
        super().__init__()
        self._lineup = lineup

    def compose(self) -> ComposeResult:
        problem = self._lineup.level.world.problem(self._lineup.episodes)
        labels = list(self._lineup.agents or usual_agents(problem))
        chosen = [split_options(label)[0] for label in labels]
        names = [(plain(name), name) for name in dict.fromkeys([*agents_for(problem), *chosen])]
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = (
                "Who races?",
                "tab move · enter in a field starts · esc cancel",
            )
            for lane in range(limits.RACERS):
                name, label = (chosen[lane], labels[lane]) if lane < len(labels) else (None, "")
                with Horizontal(classes="row"):
                    yield Label(f"{lane + 1} ")
                    yield Select(
                        names, prompt="nobody", value=name or Select.NULL, compact=True, id=f"agent{lane}"
                    )
                    yield Input(
                        label[len(name or "") + 1 :],
                        "option=value,option=value",
                        compact=True,
                        id=f"options{lane}",
                    )
            with Horizontal(classes="row numbers"):
                for key in ("episodes", "seed"):
                    yield Label(f"  {key} ")
                    yield Input(str(getattr(self._lineup, key)), type="integer", compact=True, id=key)
            yield Static(id="problem")
            with VerticalScroll(can_focus=False):
                yield Static(id="about")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if (lane := (event.widget.id or "")[-1:]).isdigit():
            self._describe(int(lane))

    @on(Select.Changed)
    def _agent_changed(self, event: Select.Changed) -> None:
        lane = int((event.select.id or "")[-1])
        if event.select.has_focus_within:
            self.query_one(f"#options{lane}", Input).focus().value = ""

    def _describe(self, lane: int) -> None:
        name, lines = self.query_one(f"#agent{lane}", Select).selection, [Content("")]
        if name and name not in AGENTS:
            lines = [plain(name, "bold")]  # a user's own, whose label may be too long for its field
        elif name:
            lines = [Content.styled(summary(name), "bold")]
            lines += [
                Content.assemble((option.setting, "$accent"), "  ", option.full_help)
                for option in describe_options(config_type(name))
            ]
        self.query_one("#about", Static).update(Content("\n").join(lines))

    @on(Input.Submitted)
    def action_start(self) -> None:
        try:
            lineup = self._read()
            # Checking another device would run an operation on it, beside the race that is still going.
            dataclasses.replace(lineup, device="cpu").choices()
        except InputError as error:
            self.query_one("#problem", Static).update(plain(str(error)))
        else:
            self.dismiss(lineup)

    def _read(self) -> Lineup:
        agents = []
        for lane in range(limits.RACERS):
            options = self.query_one(f"#options{lane}", Input).value.strip()
            if name := self.query_one(f"#agent{lane}", Select).selection:
                agents.append(f"{name}:{options}" if options else name)
        if not agents:
            raise InputError("choose at least one agent")
        episodes, seed = (self.query_one(f"#{key}", Input).value for key in ("episodes", "seed"))
        if not (episodes.isdecimal() and seed.isdecimal() and 1 <= int(episodes[:15]) <= limits.EPISODES):
            raise InputError("episodes must be a whole number from 1, and the seed one from 0")
        return dataclasses.replace(self._lineup, agents=agents, episodes=int(episodes), seed=int(seed))
