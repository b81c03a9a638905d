"""sweep.csv and sweep.json, a stored format: what is new goes last, and the rest never moves."""

import csv
import dataclasses
import json
import statistics
from pathlib import Path

from . import counts, stats
from .plan import Setting
from .provenance import Host, Versions
from .report import Row, Section
from .text import for_spreadsheet

VERSION = 1

Record = dict[str, object]


def with_interval(name: str, estimate: stats.Estimate) -> Record:
    return {name: estimate.median, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def unversioned_fields(row: Row) -> Record:
    """Those that files had before they had a version."""
    series, setting = row.series, row.setting
    return {"kind": row.kind, "tool": setting.tool, "workers": setting.workers,
            "policy": setting.policy, "order": setting.order, "child_map": setting.child_map,
            **with_interval("wall_s", row.wall_s), **with_interval("speedup", row.speedup),
            **with_interval("efficiency", row.efficiency),
            "confidence": stats.confidence_of(len(series.wall_s)),
            "cpu_s": statistics.median(series.cpu_s) if series.cpu_s else None,
            "peak_mib": max(series.peak_mib, default=None),
            "verdict": row.verdict, "uniquer": setting.uniquer}


def version_1_fields(row: Row, section: Section) -> Record:
    return {"input": section.input, **with_interval("over_fastest", row.over_fastest),
            **counts.totals(row.series.counts)}


def later_fields(row: Row) -> Record:
    return {**{f"{phase}_s": seconds for phase, seconds in row.phases_s.items()},
            "under_load": bool(row.series.cpu_shares_under_load) if row.series.phases_s else None}


def write_csv(sections: list[Section], path: Path) -> None:
    records = [unversioned_fields(row) | {"version": VERSION} | version_1_fields(row, section)
               | later_fields(row) for section in sections for row in section.rows]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(records[0])
        writer.writerows([for_spreadsheet(cell) if isinstance(cell, str) else cell
                          for cell in record.values()] for record in records)


def write_json(sections: list[Section], path: Path, *, arguments: list[str], baseline: Setting,
               host: Host, versions: Versions) -> None:
    records = [unversioned_fields(row) | {"samples_s": row.series.wall_s}
               | version_1_fields(row, section)
               | {"threads": row.series.counts.threads if row.series.counts else None}
               | later_fields(row) for section in sections for row in section.rows]
    document = {"arguments": arguments, "machine": str(host), "baseline": str(baseline),
                "rows": records, "version": VERSION,
                "inputs": [section.input for section in sections if section.input],
                "versions": dataclasses.asdict(versions), "host": dataclasses.asdict(host)}
    path.write_text(json.dumps(document, indent=2) + "\n")
