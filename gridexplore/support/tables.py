"""Numbers and tables as plain text."""

import math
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
    from rich.text import Text  # rich.table would take ten times as long, and the live view redraws often

    cells = [[Text(printable(cell)) for cell in row] for row in rows]
    for number, column in enumerate(zip(*cells, strict=True)):
        width = max(cell.cell_len for cell in column)
        for cell in column:
            cell.align("left" if number < text_columns else "right", width)
    return "\n".join("  ".join(cell.plain for cell in row).rstrip() for row in cells)
