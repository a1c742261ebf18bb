"""The table that a run prints."""

from rich import box
from rich.table import Table

from benchmarks.cycles.targets import DATABASES, Row

_VERDICTS = {True: "met", False: "missed", None: ""}


def table(rows: list[Row]) -> Table:
    """In Markdown's style, so that it can be pasted into the docs."""
    result = Table("Measure", "Database", "Countersign", "Stock", "Ratio", "Target", "Result", box=box.MARKDOWN)
    for row in rows:
        result.add_row(*cells(row))
    return result


def cells(row: Row) -> list[str]:
    def shown(figure: float | None) -> str:
        if figure is None:
            return ""
        return f"{figure:,} {row.unit}" if isinstance(figure, int) else f"{figure:,.1f} {row.unit}"

    ours = " against ".join(filter(None, [shown(row.countersign), shown(row.baseline)]))
    ratio = "" if row.ratio is None else f"{row.ratio:.2f}×"
    target = ""
    if row.target:
        target = f"{row.target.comparison} {row.target.limit:,}" + ("×" if row.target.of_ratio else f" {row.unit}")
    return [row.measure, DATABASES.get(row.database, ""), ours, shown(row.stock), ratio, target, _VERDICTS[row.is_met]]
