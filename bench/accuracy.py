#!/usr/bin/env python3
"""Compares the simulator's predictions for a compile with real runs of it.

A trial traces the command several times on one worker, and after each trace times it on more. It
predicts from all of those traces. Its error is against the median of the timed runs, and its
interval is tried on one further run.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from sweep import measure, plan, stats

PROF = str(Path(__file__).resolve().parents[1] / "build/bin/braid-prof")


def trial(options: argparse.Namespace, scratch: Path) -> tuple[float, float, bool]:
    """Returns the prediction over the median run, the interval's half-width, and whether it held."""
    def timed() -> float:
        return measure.run([*options.command, f"-j{options.workers}"], scratch / "out").wall_s

    traces = [str(scratch / f"{number}.json") for number in range(options.traces)]
    times = []
    for trace in traces:
        times.append(timed())
        measure.run([*options.command, "-j1", "--calibrate", f"--trace={trace}"], scratch / "out")
    measure.run([PROF, "simulate", *traces, f"-j{options.workers}", "--json"], scratch / "json")
    figures = json.loads((scratch / "json").read_bytes())
    return (figures["wall_s"] / statistics.median(times), figures["high_s"] / figures["wall_s"] - 1,
            figures["low_s"] <= timed() <= figures["high_s"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--workers", type=plan.positive, default=plan.usable_cpus())
    parser.add_argument("--traces", type=int, choices=range(2, 100), metavar="N", default=3)
    parser.add_argument("--trials", type=plan.positive, default=10)
    parser.add_argument("command", nargs="+", help="a driver and its arguments, after --")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            ratios, widths, held = zip(*(trial(options, Path(scratch))
                                         for _ in range(options.trials)))
    except measure.SweepError as error:
        print(f"accuracy: error: {error}", file=sys.stderr)
        return 1
    print(f"error {stats.estimate(ratios).median - 1:+.1%} "
          f"(trials from {min(ratios) - 1:+.1%} to {max(ratios) - 1:+.1%}); an interval of about "
          f"{statistics.median(widths):.0%} each way held in {sum(held)} of {len(held)} trials")
    return 0


if __name__ == "__main__":
    sys.exit(main())
