#!/usr/bin/env python3
"""Prints Task Bench's METG for each of Braid's policies, and for its rivals.

The minimum effective task granularity is the least time for each task, overhead included, at which
a runtime still does useful work at half the best rate that any of them reaches.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Curve = dict[int, float]  # from a task's own nanoseconds to the workers' nanoseconds for each task


def measure(options: argparse.Namespace, subjects: str, flags: list[str]) -> dict[str, Curve]:
    output = subprocess.run(
        [options.bench, f"--workers={options.workers}", "--benchmark_format=json",
         f"--benchmark_filter=^step_.*/({subjects})/{options.workers}$",
         "--benchmark_repetitions=9", "--benchmark_min_time=0.02",
         "--benchmark_enable_random_interleaving=true", *flags],
        stdout=subprocess.PIPE, check=True).stdout
    samples: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in json.loads(output)["benchmarks"]:
        if run["run_type"] == "iteration":
            test, subject, _ = run["run_name"].split("/")
            own_ns = int(test.removeprefix("step_").removesuffix("ns"))
            taken_ns = 1000 * run["real_time"] * options.workers / run["items"]
            samples[subject][own_ns].append(taken_ns)
    return {subject: {ns: statistics.median(times) for ns, times in sizes.items()}
            for subject, sizes in samples.items()}


def metg(curve: Curve, peak: float) -> str:
    """A task's overhead changes slowly with its size, so that is what is interpolated."""
    sizes = sorted(curve, reverse=True)
    if sizes[0] / curve[sizes[0]] < peak / 2:
        return f"over {curve[sizes[0]] / 1000:.2f} us"
    for large, small in itertools.pairwise(sizes):
        spare, lack = (2 * ns / peak - curve[ns] for ns in (large, small))
        if lack < 0:
            between = curve[small] + (curve[large] - curve[small]) * lack / (lack - spare)
            return f"{between / 1000:.2f} us"
    return f"under {curve[sizes[-1]] / 1000:.2f} us"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other flags go to braid-bench.")
    parser.add_argument("--workers", type=int, default=max(len(os.sched_getaffinity(0)), 2))
    parser.add_argument("--sched", nargs="+", default=["steal", "fifo", "static", "locality"])
    parser.add_argument("--bench", default=Path(__file__).parents[1] / "build/bin/braid-bench")
    options, flags = parser.parse_known_args()
    try:
        curves = {policy: measure(options, "braid", [f"--sched={policy}", *flags])["braid"]
                  for policy in options.sched} | measure(options, "tbb|llvm", flags)
    except subprocess.CalledProcessError as error:
        return error.returncode
    peak = max(ns / taken for curve in curves.values() for ns, taken in curve.items())
    print(f"METG(50%) on {options.workers} workers")
    for name, curve in curves.items():
        print(f"{name:12}{metg(curve, peak):>16}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
