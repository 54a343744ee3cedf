"""Drawing a few named states as a row of cards, joined where one leads to the next."""

from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from gridexplore.rendering.board import Paint, Picture
from gridexplore.support.arrays import Floats
from gridexplore.support.tables import short_number
from gridexplore.tui.styles import Line, TextStyles
from gridexplore.tui.text import shorten
from gridexplore.world.model import World

_NARROWEST, _WIDEST, _LINK = 4, 14, 1
_MOST_CARDS = 24


class Cards(NamedTuple):
    """Each card is a name, a block of heat, a number and an action, with a blank line below."""

    across: int
    width: int
    block: int
    left: int
    top: int

    @classmethod
    def fitting(cls, states: int, width: int, height: int) -> "Cards | None":
        for rows in range(1, states + 1 if states <= _MOST_CARDS else 0):
            across = -(-states // rows)
            card = min((width + _LINK) // across - _LINK, _WIDEST)
            block = min((height + 1) // rows - 4, card // 2)
            if card >= _NARROWEST and block >= 1:
                left = (width - across * (card + _LINK) + _LINK) // 2
                return cls(across, card, block, left, (height + 1 - rows * (block + 4)) // 2)
        return None

    def state_at(self, x: int, y: int) -> int | None:
        row, column = (y - self.top) // (self.block + 4), (x - self.left) // (self.width + _LINK)
        return row * self.across + column if row >= 0 and 0 <= column < self.across else None


def paint_cards(
    world: World,
    names: tuple[str, ...],
    picture: Picture,
    values: Floats | None,
    cards: Cards,
    styles: TextStyles,
    colour_map: str,
    cursor: int | None,
) -> list[Line]:
    ground, badge = picture.ground.ravel().tolist(), picture.badge.ravel().tolist()
    glyph = picture.glyph.ravel().tolist()
    lines: list[Line] = [[] for _ in range(cards.top)]
    for first in range(0, len(names), cards.across):
        band: list[Line] = [[Segment(" " * cards.left, styles.text)] for _ in range(cards.block + 4)]
        for state in range(first, min(first + cards.across, len(names))):
            hidden = ground[state] == Paint.FOG
            value = np.nan if values is None else values.ravel()[state]
            action = world.action_names[int(glyph[state]) - 1] if glyph[state].isdigit() else ""
            number = "" if np.isnan(value) else f"{value:,.0f}" if value % 1 == 0 else short_number(value)
            name_style = styles.strong + Style(reverse=state == cursor)
            face = "@" if badge[state] else "?" if hidden else " "
            card = [
                [_centred("" if hidden else names[state], cards.width, name_style)],
                *styles.cell(colour_map, ground[state], badge[state], face, cards.width, cards.block),
                [_centred(number, cards.width, styles.text)],
                [_centred(action, cards.width, styles.faint)],
            ]
            linked = (
                state + 1 < min(first + cards.across, len(names))
                and Paint.FOG not in ground[state : state + 2]
            )
            for index, part in enumerate(card):
                link = _link(world, state) if linked and index == (cards.block + 1) // 2 else " "
                band[index] += [*part, Segment(link, styles.faint)]
        lines += band
    return lines


def _centred(text: str, width: int, style: Style) -> Segment:
    return Segment(shorten(text, width).center(width), style)


def _link(world: World, state: int) -> str:
    def leads(origin: int, target: int) -> bool:
        first, stop = world.dynamics.first[[origin * world.actions, (origin + 1) * world.actions]]
        return target in world.dynamics.successor[first:stop]

    return " →←↔"[leads(state, state + 1) + 2 * leads(state + 1, state)]
