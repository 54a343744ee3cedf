"""Numbers and tables as plain text."""

import math
from collections.abc import Sequence

from gridexplore.errors import printable


def short_number(value: float | None) -> str:
    """About three figures, and never a power of ten for a number of everyday size."""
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
    """The first columns are set to the left, and the others, which hold numbers, to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
