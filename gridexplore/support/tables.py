"""Numbers and tables as plain text."""

import io
import math
import sys
from collections.abc import Sequence

from gridexplore.errors import printable


def short_number(value: float | None) -> str:
    """Round to about three significant figures. Only huge numbers get an exponent."""
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value) or abs(value) >= 1e9:
        return f"{value:.2g}"
    if abs(value) < 0.0005:
        return "0"
    size = abs(float(f"{value:.3g}"))  # rounded first, so that 0.9999 reads as 1 does
    return f"{value:,.{0 if size >= 100 else 1 if size >= 10 else 2 if size >= 1 else 3}f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def plain_table(rows: Sequence[Sequence[str]], text_columns: int) -> str:
    """Align the first `text_columns` to the left, and the rest, which hold numbers, to the right.

    Cells are never wrapped, cut or read as markup.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for column in range(len(rows[0]) if rows else 0):
        table.add_column(justify="left" if column < text_columns else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(file=io.StringIO())
    lines = console.render_lines(table, console.options.update_width(sys.maxsize), pad=False)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)
