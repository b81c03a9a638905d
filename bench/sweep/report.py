"""A sweep's samples as rows with verdicts, and the rows as tables."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from . import counts, stats
from .measure import Series
from .plan import Setting
from .text import printable

# An interval over traces has their noise in it but not the error of the simulator's model, which
# no number of traces shrinks. So a simulated setting loses only if its interval clears this ratio.
SIMULATED_TIE = 1.02

PHASES = ("parse", "passes", "output", "other")


@dataclass(frozen=True)
class Row:
    series: Series
    wall_s: stats.Estimate
    speedup: stats.Estimate
    # These two compare the row with its rivals: the rows of its kind with as many workers.
    over_fastest: stats.Estimate
    verdict: str  # "best", "tie", "slower" or nothing

    @property
    def setting(self) -> Setting:
        return self.series.setting

    @property
    def kind(self) -> str:
        return "simulated" if self.series.simulated else "measured"

    @property
    def efficiency(self) -> stats.Estimate:
        return self.speedup.scaled(1 / self.setting.workers)

    @property
    def phases_s(self) -> dict[str, float | None]:
        traces = self.series.phases_s
        return {phase: statistics.median(trace[phase] for trace in traces) if traces else None
                for phase in PHASES}


@dataclass(frozen=True)
class Section:
    """The rows of one input, or of the geometric mean, whose `input` is None."""

    input: str | None
    title: str
    rows: list[Row]


def fastest_of(rivals: list[Series]) -> Series:
    if not rivals[0].simulated:
        return min(rivals, key=lambda series: statistics.median(series.wall_s))
    # Traces differ by more than schedules do, so a median of times would let one trace choose.
    least = [min(times) for times in zip(*(series.wall_s for series in rivals))]
    return min(rivals, key=lambda series: stats.ratio(series.wall_s, least).median)


def loses_to(series: Series, fastest: Series) -> bool:
    margin = SIMULATED_TIE if series.simulated else 1
    return stats.ratio(series.wall_s, fastest.wall_s).low > margin


def verdict(series: Series, fastest: Series, rivals: list[Series]) -> str:
    if len(rivals) == 1 or len(series.wall_s) < stats.MIN_SAMPLES:
        return ""
    if loses_to(series, fastest):
        return "slower"
    is_alone = all(other is fastest or loses_to(other, fastest) for other in rivals)
    return "best" if is_alone else "tie"


def make_row(series: Series, results: list[Series]) -> Row:
    rivals = [other for other in results if other.simulated == series.simulated
              and other.setting.workers == series.setting.workers]
    fastest = fastest_of(rivals)
    return Row(series, stats.estimate(series.wall_s), stats.ratio(series.baseline_s, series.wall_s),
               stats.ratio(series.wall_s, fastest.wall_s), verdict(series, fastest, rivals))


def summarize(results: list[Series]) -> list[Row]:
    return sorted((make_row(series, results) for series in results),
                  key=lambda row: (row.series.simulated, row.setting.workers))


def geometric_mean(of_inputs: Sequence[Series]) -> Series:
    """Of one setting, round by round. A mean of peaks would be no peak, so it has none."""
    return Series(of_inputs[0].setting, of_inputs[0].simulated,
                  baseline_s=stats.geometric_means([series.baseline_s for series in of_inputs]),
                  wall_s=stats.geometric_means([series.wall_s for series in of_inputs]))


def sections(results: dict[str, list[Series]]) -> list[Section]:
    """One for each input, and then one for their mean if there are several."""
    parts = [Section(name, name, summarize(series)) for name, series in results.items()]
    if len(results) > 1:
        means = [geometric_mean(of_inputs) for of_inputs in zip(*results.values(), strict=True)]
        parts.append(Section(None, f"Geometric mean of {len(results)} inputs", summarize(means)))
    return parts


def aligned(cells: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)


def table_of_counts(rows: list[Row]) -> str:
    """Headings of two words take two lines."""
    headings = ["workers", "setting", *counts.HEADINGS.values()]
    cells = [[heading.rpartition(" ")[part] for heading in headings] for part in (0, 2)]
    cells += [[str(row.setting.workers), printable(row.setting.series),
               *("" if total is None else str(total)
                 for total in counts.totals(row.series.counts).values())] for row in rows]
    return f"Counts, from one traced run of each setting\n{aligned(cells)}"


def table_of_times(rows: list[Row]) -> str:
    def interval(estimate: stats.Estimate, digits: int) -> str:
        return f"{estimate.median:.{digits}f} ({estimate.low:.{digits}f}-" \
               f"{estimate.high:.{digits}f})"

    cells = [("", "workers", "setting", "seconds", "speed-up", "peak MiB", "over fastest", "")]
    cells += [(row.kind, str(row.setting.workers), printable(row.setting.series),
               interval(row.wall_s, 3), interval(row.speedup, 2),
               f"{max(row.series.peak_mib):.0f}" if row.series.peak_mib else "",
               interval(row.over_fastest, 3), row.verdict)
              for row in rows]
    return aligned(cells)


def table_of_phases(rows: list[Row]) -> str:
    cells: list[Sequence[str]] = [("", "workers", "setting", *PHASES)]
    cells += [(row.kind, str(row.setting.workers), printable(row.setting.series),
               *(f"{seconds:.3f}" for seconds in row.phases_s.values())) for row in rows]
    return f"Seconds in each phase, from traces\n{aligned(cells)}"


def table(rows: list[Row]) -> str:
    traced = [row for row in rows if row.series.phases_s]
    counted = [row for row in rows if row.series.counts]
    return "\n\n".join([table_of_times(rows), *([table_of_phases(traced)] if traced else []),
                        *([table_of_counts(counted)] if counted else [])])


def load_warning(parts: list[Section]) -> str | None:
    shares = [share for part in parts for row in part.rows
              for share in row.series.cpu_shares_under_load]
    if not shares:
        return None
    return (f"Warning: in a traced run, busy workers had a CPU only {min(shares):.0%} of the time. "
            "The machine was under load, there were more workers than CPUs, or a pass blocked. "
            "Measured times may be too long; simulated ones use CPU times.")


def tables(parts: list[Section]) -> str:
    if len(parts) == 1:
        return table(parts[0].rows)
    return "\n\n".join(f"{printable(part.title)}\n{table(part.rows)}" for part in parts)
