"""A sweep's results as rows, and the rows as a table, CSV and JSON."""

import csv
import dataclasses
import json
import statistics
from dataclasses import dataclass
from pathlib import Path

from . import stats
from .measure import Series
from .plan import Setting

# A simulation has no noise of its own to test a difference against, only the error of its model.
SIMULATED_TIE = 1.02


@dataclass(frozen=True)
class Row:
    series: Series
    wall_s: stats.Estimate
    speedup: stats.Estimate
    verdict: str  # against the others with as many workers: "best", "tie", "slower" or nothing

    @property
    def setting(self) -> Setting:
        return self.series.setting

    @property
    def kind(self) -> str:
        return "simulated" if self.series.simulated else "measured"

    @property
    def efficiency(self) -> stats.Estimate:
        return self.speedup.scaled(1 / self.setting.workers)


def loses_to(series: Series, best: Series) -> bool:
    if series.simulated:
        return stats.ratio(series.wall_s, best.wall_s).median > SIMULATED_TIE
    return stats.ratio(series.wall_s, best.wall_s).low > 1


def verdict(series: Series, results: list[Series]) -> str:
    peers = [peer for peer in results if peer.simulated == series.simulated
             and peer.setting.workers == series.setting.workers]
    too_few_rounds = stats.confidence_of(len(series.wall_s)) < stats.CONFIDENCE
    if len(peers) == 1 or (too_few_rounds and not series.simulated):
        return ""
    best = min(peers, key=lambda peer: statistics.median(peer.wall_s))
    if loses_to(series, best):
        return "slower"
    return "best" if all(peer is best or loses_to(peer, best) for peer in peers) else "tie"


def summarize(results: list[Series]) -> list[Row]:
    rows = [Row(series, stats.estimate(series.wall_s),
                stats.ratio(series.baseline_s, series.wall_s), verdict(series, results))
            for series in results]
    return sorted(rows, key=lambda row: (row.series.simulated, row.setting.workers))


def table(rows: list[Row]) -> str:
    def interval(estimate: stats.Estimate, digits: int) -> str:
        return f"{estimate.median:.{digits}f} ({estimate.low:.{digits}f}-" \
               f"{estimate.high:.{digits}f})"

    cells = [("", "workers", "setting", "seconds", "speed-up", "peak MiB", "")]
    cells += [(row.kind, str(row.setting.workers), row.setting.series, interval(row.wall_s, 3),
               interval(row.speedup, 2),
               f"{max(row.series.peak_mib):.0f}" if row.series.peak_mib else "", row.verdict)
              for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)


def record(row: Row) -> dict[str, object]:
    series = row.series
    fields: dict[str, object] = {"kind": row.kind, **dataclasses.asdict(row.setting)}
    uniquer = fields.pop("uniquer")  # newer columns go last, so that the others keep their places
    for name, estimate in (("wall_s", row.wall_s), ("speedup", row.speedup),
                           ("efficiency", row.efficiency)):
        fields |= {name: estimate.median, f"{name}_low": estimate.low,
                   f"{name}_high": estimate.high}
    return fields | {"confidence": stats.confidence_of(len(series.wall_s)),
                     "cpu_s": statistics.median(series.cpu_s) if series.cpu_s else None,
                     "peak_mib": max(series.peak_mib, default=None),
                     "verdict": row.verdict, "uniquer": uniquer}


def write_csv(rows: list[Row], path: Path) -> None:
    records = [record(row) for row in rows]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)


def write_json(rows: list[Row], context: dict[str, object], path: Path) -> None:
    records = [record(row) | {"samples_s": row.series.wall_s} for row in rows]
    path.write_text(json.dumps(context | {"rows": records}, indent=2) + "\n")
