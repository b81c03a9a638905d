"""Speed-up and efficiency against workers. Simulated curves are dashed, hollow and say so."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import rc_context  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

from .report import Row
from .stats import Estimate
from .text import printable

MARKERS = "os^Dv<>P"


def draw_curve(axes: Any, rows: list[Row], values: list[Estimate], style: int) -> None:
    simulated, series = rows[0].series.simulated, printable(rows[0].setting.series)
    axes.errorbar([row.setting.workers for row in rows], [value.median for value in values],
                  yerr=[[value.median - value.low for value in values],
                        [value.high - value.median for value in values]],
                  label=f"{series} (simulated)" if simulated else series,
                  color=f"C{style}", marker=MARKERS[style % len(MARKERS)], capsize=3,
                  linestyle="--" if simulated else "-", fillstyle="none" if simulated else "full")


def draw(rows: list[Row], value_of: Callable[[Row], Estimate], label: str, title: str) -> Any:
    figure = Figure(figsize=(9, 4.8), layout="constrained")
    axes = figure.subplots()
    names = list(dict.fromkeys(row.setting.series for row in rows))
    for simulated, name in itertools.product((False, True), names):
        curve = [row for row in rows
                 if row.series.simulated == simulated and row.setting.series == name]
        if curve:
            draw_curve(axes, curve, [value_of(row) for row in curve], names.index(name))
    workers = sorted({row.setting.workers for row in rows})
    axes.set_xscale("log", base=2)
    axes.set_xticks(workers, map(str, workers))
    axes.minorticks_off()
    axes.set(xlabel="workers", ylabel=label, title=printable(title), ylim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, handlelength=3.5)
    return figure


def write_plots(rows: list[Row], title: str, folder: Path, suffix: str) -> None:
    # Titles and legends have the names of files in them, where "$" starts no formula.
    with rc_context({"text.parse_math": False, "text.usetex": False}):
        figures = {
            "speedup": draw(rows, lambda row: row.speedup, "speed-up over one worker", title),
            "efficiency": draw(rows, lambda row: row.efficiency, "speed-up / workers", title)}
        for name, figure in figures.items():
            figure.savefig(folder / f"{name}{suffix}.png", dpi=130)
            figure.savefig(folder / f"{name}{suffix}.svg")
