"""A run's rows as a table, on the card or in a file. Either way each row has every argument in full."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO

from agent_core.approvals.leaves import leaves
from agent_core.approvals.money import as_decimal
from agent_core.approvals.request import Request
from agent_core.approvals.runs.rows import Rows
from agent_core.cards import lookups
from agent_core.text import shorten, to_json, visible

_FORMULA_STARTS = ("=", "+", "-", "@")
_PHONE_CHARS = 40  # in a line of fixed-width text


@dataclass(frozen=True)
class Table:
    rows: Rows
    shows_lookups: bool

    def text(self, listed: Sequence[Request]) -> str:
        """Values are JSON, so that no text can pass for the end of its cell or for another row."""
        names, cells = self._cells(listed)
        lines = [
            [str(row.row), *(visible(to_json(own[name])) if name in own else "" for name in names)]
            for row, own in zip(listed, cells, strict=True)
        ]
        joined = [" | ".join(line) for line in [["Row", *names], *lines]]
        # Rows that wrap get a gap between them, or an account could be read as the next payee's.
        return ("\n\n" if max(map(len, joined)) > _PHONE_CHARS else "\n").join(joined)

    def csv(self, listed: Sequence[Request], remarks: Sequence[str]) -> bytes:
        names, cells = self._cells(listed)
        writer = csv.writer(written := StringIO())
        writer.writerow(["Row", *map(_as_text, names), "Warnings and notes", "Request"])
        for row, own, remark in zip(listed, cells, remarks, strict=True):
            writer.writerow([row.row, *(_as_text(own.get(name, "")) for name in names), _as_text(remark), row.id])
        return written.getvalue().encode("utf-8-sig")  # without the mark, Excel does not read UTF-8

    def _cells(self, listed: Sequence[Request]) -> tuple[list[str], list[dict[str, object]]]:
        has_many_tools = len({row.tool.key for row in self.rows.all}) > 1
        cells = [({"(tool)": row.tool.alias} if has_many_tools else {}) | self._own(row) for row in listed]
        return list(dict.fromkeys(name for own in cells for name in own)), cells

    def _own(self, row: Request) -> dict[str, object]:
        """The brackets set what the product adds apart from arguments, whose odd names are quoted."""
        cells, money = dict(leaves(row.current.args)) if row.current.args else {}, self.rows.money[row.id]
        if lookups.is_withheld(row):
            return cells
        is_shown = money and (money.minor_units or not money.path) and (self.shows_lookups or not money.is_looked_up)
        if money and is_shown and (amount := self.rows.amount(row)) is not None:
            cells["(amount)"] = f"{amount:,f} {money.currency}"
        if self.shows_lookups and (lookup := row.current.lookup):
            cells["(looked up)"] = shorten(lookups.shown(lookup), lookups.SHOWN_CHARS).replace("\n", "; ")
        if self.shows_lookups and (preview := row.current.preview):
            cells["(preview)"] = preview.text
        return cells


def _as_text(value: object) -> str:
    """A cell that no spreadsheet takes for a formula."""
    text = visible(value if isinstance(value, str) else to_json(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) and as_decimal(text) is None else text
