"""CPU per cycle against cycle number."""

from pathlib import Path
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.cycles.targets import DATABASES

LINES = {"countersign": ("Countersign", "#16324f"), "stock": ("Stock bot", "#d1622b")}


def draw(figures: dict, path: Path) -> None:
    """One row of panels for each scenario that follows a single channel, and one column for each database."""
    panels = {}
    for database, raw in figures.get("cycles", {}).items():
        panels["side by side", database] = {bot: raw[bot]["cycles"] for bot in LINES}
    for database, raw in figures.get("long", {}).items():
        panels["long run", database] = {"countersign": raw["cycles"]}
    if not panels:
        path.unlink(missing_ok=True)  # an earlier run's chart would pass for this one's
        return
    scenarios, databases = (list(dict.fromkeys(names)) for names in zip(*panels, strict=True))
    figure = Figure(figsize=(5.5 * len(databases), 3.5 * len(scenarios)), layout="constrained")
    grid = figure.subplots(len(scenarios), len(databases), squeeze=False, sharey="row")
    for (scenario, database), bots in panels.items():
        axes = grid[scenarios.index(scenario)][databases.index(database)]
        for bot, cycles in bots.items():
            _plot(axes, [cycle["cpu"] * 1000 for cycle in cycles], *LINES[bot])
        axes.set(title=f"{DATABASES[database]}, {scenario}", xlabel="Cycle", ylabel="CPU per cycle (ms)")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    for axes in grid.flat:
        axes.set_ylim(bottom=0)
    figure.savefig(path, dpi=130)


def _plot(axes: Axes, costs: list[float], label: str, colour: str) -> None:
    """A dot for each cycle, and a line for their moving mean."""
    numbers, reach = range(1, len(costs) + 1), len(costs) // 40
    means = [fmean(costs[max(0, index - reach) : index + reach + 1]) for index in range(len(costs))]
    axes.scatter(numbers, costs, s=5, color=colour, alpha=0.25, linewidths=0)
    axes.plot(numbers, means, color=colour, label=label)
