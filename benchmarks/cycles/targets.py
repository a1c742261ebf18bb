"""From raw figures to the rows of the table, each held against its target."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

from benchmarks.cycles.sizes import Sizes

DATABASES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}
BOTS = ("countersign", "stock")
_COMPARISONS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge}


@dataclass(frozen=True)
class Target:
    comparison: str
    limit: float
    of_ratio: bool = True  # otherwise the limit is on Countersign's own figure


@dataclass(frozen=True)
class Row:
    """The ratio is to the stock bot's figure, or else to `baseline`, another of Countersign's own."""

    measure: str
    database: str
    unit: str
    countersign: float
    stock: float | None = None
    target: Target | None = None
    baseline: float | None = None

    @property
    def ratio(self) -> float | None:
        other = self.stock or self.baseline
        return self.countersign / other if other else None

    @property
    def is_met(self) -> bool | None:
        if not self.target:
            return None
        figure = self.ratio if self.target.of_ratio else self.countersign
        return figure is not None and _COMPARISONS[self.target.comparison](figure, self.target.limit)


FLAT = Target("≤", 1.1)


def rows(figures: dict, sizes: Sizes) -> list[Row]:
    """`figures` holds, by scenario and then by database, whatever was run."""
    readers = {"cycles": _side_by_side, "long": _long_run, "crowd": _crowd, "backlog": _backlog}
    found = [
        row
        for scenario, read in readers.items()
        for database, raw in figures.get(scenario, {}).items()
        for row in read(raw, database, sizes)
    ]
    if "help" in figures:
        heavy = len(figures["help"]["heavy"])
        none = Target("≤", 0, of_ratio=False)
        found.append(Row("--help: LangChain and chat imports", "", "packages", heavy, target=none))
    return found


def _side_by_side(raw: dict, database: str, sizes: Sizes) -> Iterator[Row]:
    for last, limit in [(sizes.window, 0.8), (sizes.cycles, 0.2)]:
        start = last - sizes.window
        span, windows = f"cycles {start + 1}–{last}", [raw[bot]["cycles"][start:last] for bot in BOTS]
        cpu = [_mean(window, "cpu") * 1000 for window in windows]
        yield Row(f"CPU per cycle, {span}", database, "ms", *cpu, Target("≤", limit))
        if database == "postgres":
            server_cpu = [_mean(window, "server_cpu") * 1000 for window in windows]
            yield Row(f"Server's CPU per cycle, {span}", database, "ms", *server_cpu)
    for kind, measure in [("as_is", "Stored per cycle"), ("compacted", "Stored per cycle, after VACUUM FULL")]:
        if kind in raw["countersign"]["stored"]:
            stored = [raw[bot]["stored"][kind] / sizes.cycles / 1000 for bot in BOTS]
            yield Row(measure, database, "KB", *stored, Target("≤", 10, of_ratio=False))
    delays = [_median_ms(raw[bot]["cycles"], "click_to_tool") for bot in BOTS]
    yield Row("Click to tool call, median", database, "ms", *delays, Target("≤", 1.5 if database == "postgres" else 1))


def _long_run(raw: dict, database: str, sizes: Sizes) -> Iterator[Row]:
    window = sizes.long_window
    early, late = raw["cycles"][window // 2 :][:window], raw["cycles"][-window:]
    span = f"cycle {sizes.long_cycles:,} against {window:,}"
    for name, key, unit, scale in [("CPU", "cpu", "ms", 1e3), ("Memory", "memory", "MB", 1e-6)]:
        now, then = _mean(late, key) * scale, _mean(early, key) * scale
        yield Row(f"{name}, {span}", database, unit, now, target=FLAT, baseline=then)


def _crowd(raw: dict, database: str, sizes: Sizes) -> Iterator[Row]:
    rates = [len(raw[bot]["cycles"]) / raw[bot]["seconds"] for bot in BOTS]
    yield Row(f"{sizes.channels} channels: cycles", database, "/s", *rates, Target("≥", 1))
    acks = [
        max(cycle[key] for cycle in raw[bot]["cycles"] for key in ("mention_to_ack", "click_to_ack")) * 1000
        for bot in BOTS
    ]
    yield Row(f"{sizes.channels} channels: slowest ack", database, "ms", *acks, Target("≤", 1000, of_ratio=False))


def _backlog(raw: dict, database: str, sizes: Sizes) -> Iterator[Row]:
    waiting, idle = f"{sizes.waiting:,} waiting", raw["idle"]
    for key in ("click_to_ack", "click_to_tool"):
        many, one = _median_ms(raw["many"], key), _median_ms(raw["one"], key)
        yield Row(f"{waiting} against 1: {key.replace('_', ' ')}", database, "ms", many, target=FLAT, baseline=one)
    share = idle["cpu"] / idle["seconds"] * 100
    yield Row(f"{waiting}: idle CPU", database, "%", share, target=Target("<", 2, of_ratio=False))
    if database == "postgres":
        yield Row(f"{waiting}: server's idle CPU", database, "%", idle["server_cpu"] / idle["seconds"] * 100)


def _mean(cycles: list[dict], key: str) -> float:
    return fmean(cycle[key] for cycle in cycles)


def _median_ms(cycles: list[dict], key: str) -> float:
    return median(cycle[key] for cycle in cycles) * 1000
