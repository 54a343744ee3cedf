"""Helpers for showing text safely and within a width."""

from collections.abc import Sequence

from rich.table import Column, Table
from textual.content import Content

from gridexplore.errors import printable


def plain(text: str, style: str = "") -> Content:
    """Text that is never read as markup, and has no control characters but its line breaks."""
    return Content.styled("\n".join(map(printable, text.split("\n"))), style)


def shorten(text: str, width: int) -> str:
    text = printable(text)
    return text if len(text) <= width else text[: max(width - 1, 0)] + "…"


def number_table(name_width: int, number_widths: Sequence[int]) -> Table:
    """An empty table of names and numbers. Its widths are fixed, so that columns stay put as numbers change."""
    numbers = (Column(width=width, justify="right", no_wrap=True) for width in number_widths)
    return Table.grid(Column(width=name_width, no_wrap=True), *numbers)
