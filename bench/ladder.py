#!/usr/bin/env python3
"""Shows where braid-opt's gain over mlir-opt comes from, by turning on one thing at a time.

Each figure is a median over rounds that run every rung once, in a new order.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from sweep import measure, plan, stats

# Each rung after the static one drops the first of these that is left.
HANDICAPS = {"the uniquer": "--uniquer=locked", "parallel I/O": "--parallel-io=false",
             "splitting": "--auto-split=false", "verifying less": "--incremental-verify=false",
             "the schedule": "--sched=fifo"}


def rungs(driver: str, peer: str) -> dict[str, list[str]]:
    handicaps = list(HANDICAPS.values())
    commands = {"mlir-opt": [peer],
                "the allocator": ["env", "LD_PRELOAD=libjemalloc.so.2", peer],
                "Braid's pass manager": [f"{driver}-shared", *handicaps],
                "static linking": [driver, *handicaps]}
    for dropped, name in enumerate(HANDICAPS, 1):
        commands[name] = [driver, *handicaps[dropped:]]
    return commands


def climb(commands: dict[str, list[str]], words: list[str], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in commands}
    digests = set()
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.mlir")
        for number in range(rounds):
            for name in random.Random(number).sample(list(commands), len(commands)):
                times[name].append(measure.run([*commands[name], *words], output).wall_s)
                digests.add(measure.digest(output))
                if len(digests) > 1:
                    raise measure.SweepError(f"the output with {name} differs from the others")
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="The input and other flags go to both programs.")
    parser.add_argument("--repeats", type=plan.positive, default=15, metavar="N")
    parser.add_argument("--driver", default=str(Path(__file__).parents[1] / "build/bin/braid-opt"))
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    options, words = parser.parse_known_args()
    try:
        times = climb(rungs(options.driver, options.mlir_opt), words, options.repeats)
    except measure.SweepError as error:
        print(f"ladder: error: {error}", file=sys.stderr)
        return 1
    print(f"{'rung':22}{'speed-up':>8}  over the rung before "
          f"({stats.confidence_of(options.repeats):.0%} interval)")
    before = baseline = times["mlir-opt"]
    for name, samples in times.items():
        step = stats.ratio(before, samples)
        print(f"{name:22}{stats.ratio(baseline, samples).median:8.2f}  "
              f"{step.median:.2f} ({step.low:.2f}-{step.high:.2f})")
        before = samples
    return 0


if __name__ == "__main__":
    sys.exit(main())
