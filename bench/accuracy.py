#!/usr/bin/env python3
"""Compares the simulator's predictions for a compile with real runs of it.

A trial traces the command a few times on one worker, predicts from those traces, and tries the
interval on one more run. The error is that of a prediction from the traces of all trials, against
the geometric mean of the runs that were timed between them.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from sweep import measure, plan


def compare(options: argparse.Namespace, scratch: Path) -> str:
    times: list[float] = []
    traces: list[str] = []

    def timed() -> float:
        usage = measure.run([*options.command, f"-j{options.workers}"], scratch / "out")
        times.append(usage.wall_s)
        return times[-1]

    def predict(paths: list[str]) -> Any:
        measure.run([options.prof, "simulate", *paths, f"-j{options.workers}", "--json"],
                    scratch / "json")
        return json.loads((scratch / "json").read_bytes())

    held, widths = 0, []
    for _ in range(options.trials):
        for _ in range(options.traces):
            timed()
            traces.append(str(scratch / f"{len(traces)}.json"))
            measure.run([*options.command, "-j1", "--calibrate", f"--trace={traces[-1]}"],
                        scratch / "out")
        figures = predict(traces[-options.traces:])
        held += figures["low_s"] <= timed() <= figures["high_s"]
        widths.append(figures["high_s"] / figures["wall_s"])
    error = predict(traces)["wall_s"] / statistics.geometric_mean(times) - 1
    return (f"{len(traces)} traces are {error:+.1%} off runs of {min(times):.2f} to "
            f"{max(times):.2f} s. The interval of {options.traces}, a factor of "
            f"{statistics.median(widths):.2f} each way, held in {held} of {options.trials} trials.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--workers", type=plan.positive, default=plan.usable_cpus())
    parser.add_argument("--traces", type=int, choices=range(2, 100), metavar="N", default=3)
    parser.add_argument("--trials", type=plan.positive, default=10)
    parser.add_argument("--prof", default=str(Path(__file__).parents[1] / "build/bin/braid-prof"))
    parser.add_argument("command", nargs="+", help="a driver and its arguments, after --")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            print(compare(options, Path(scratch)))
    except measure.SweepError as error:
        print(f"accuracy: error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
