#!/usr/bin/env python3
"""Runs braid-bench with interleaved repetitions and prints each figure beside Braid's.

A figure is a median over the repetitions, for one task, operation, span, call or module.
Overhead is the workers' time per task, less the serial baseline's.
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OWN_SUBJECTS = ("braid", "lockfree")


@dataclass(frozen=True, order=True)
class Name:
    test: str
    workers: int
    subject: str


def parse_name(name: str) -> Name:
    test, subject, *size, workers = name.split("/")
    return Name("/".join([test, *size]), int(workers.removeprefix("threads:")), subject)


def nanoseconds(run: dict[str, Any]) -> float:
    if run["label"].endswith(" ns"):
        return float(run["label"].removesuffix(" ns"))
    return float(1000 * run["real_time"] / run["items"])


def table(runs: list[dict[str, Any]]) -> list[str]:
    samples = defaultdict(list)
    for run in runs:
        samples[parse_name(run["run_name"])].append(nanoseconds(run))
    times = {name: statistics.median(values) for name, values in samples.items()}
    with_tasks = {parse_name(run["run_name"]).test for run in runs if run["label"] == "tasks"}

    lines = [f"{'test':22}{'workers':>8}  {'subject':9}{'ns':>14}{'/ Braid':>9}"
             f"{'speed-up':>10}{'overhead ns':>13}"]
    for name, time in sorted(times.items()):
        own = next(filter(None, (times.get(Name(name.test, name.workers, subject))
                                 for subject in OWN_SUBJECTS)), None)
        serial = times.get(Name(name.test, 1, "serial"))
        ratio = f"{time / own:.2f}" if own else ""
        speedup = f"{serial / time:.2f}" if serial else ""
        overhead = (f"{name.workers * time - serial:.1f}"
                    if serial and name.test in with_tasks else "")
        lines.append(f"{name.test:22}{name.workers:8}  {name.subject:9}{time:14,.1f}{ratio:>9}"
                     f"{speedup:>10}{overhead:>13}".rstrip())
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other flags go to braid-bench.")
    parser.add_argument("filter", help="a regular expression that selects benchmarks")
    parser.add_argument("--bench", default=Path(__file__).parents[1] / "build/bin/braid-bench")
    options, flags = parser.parse_known_args()
    result = subprocess.run(
        [options.bench, f"--benchmark_filter={options.filter}", "--benchmark_repetitions=9",
         "--benchmark_min_time=0.02", "--benchmark_enable_random_interleaving=true", *flags,
         "--benchmark_format=json"], stdout=subprocess.PIPE, check=False)
    runs = json.loads(result.stdout or "{}").get("benchmarks", [])
    for run in runs:
        if run.get("error_occurred"):
            print(f"{run['run_name']}: {run['error_message']}", file=sys.stderr)
    if result.returncode == 0:
        print("\n".join(table([run for run in runs if run["run_type"] == "iteration"])))
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
