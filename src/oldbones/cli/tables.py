"""Tables for people. Text from a file is escaped, and is never taken for markup."""

import sys
from collections.abc import Iterable, Sequence

from oldbones.diagnostics import printable

Cell = str | int | float | None

_WIDEST_COLUMN = 60  # one very long name must not pad every other row


def show_title(title: str, subtitle: str = "") -> None:
    _show([(printable(title), "bold"), (f"  {printable(subtitle)}" if subtitle else "", "cyan")])


def show_table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], right: Iterable[int] = ()) -> None:
    """Print rows in columns, which are as wide as they need be: a name that is cut or wrapped cannot be copied.

    Numbers, and the columns in `right`, are set flush right.
    """
    from rich.cells import cell_len

    rows = list(rows)
    numeric = {*right, *(n for row in rows for n, cell in enumerate(row) if isinstance(cell, int | float))}
    lines = [[_text(cell) for cell in row] for row in ([headings] if headings else []) + rows]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        cells = [
            gap + text if n in numeric else text + gap for n, (text, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        _show([(f"  {'  '.join(cells)}".rstrip(), "bold dim" if headings and not number else "")])


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:,.2f}"


def _show(pieces: list[tuple[str, str]]) -> None:
    """Print one line of (text, style) pieces. Only a terminal gets the styles."""
    if not any(style for _, style in pieces) or not sys.stdout.isatty():
        print("".join(text for text, _ in pieces))
        return
    from rich.console import Console
    from rich.text import Text

    Console(soft_wrap=True).print(Text.assemble(*pieces))
