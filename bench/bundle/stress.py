"""Perturbed schedules on all cores, whose output must be a serial run's."""

import itertools
import shlex
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sweep.measure import SweepError, digest, run
from sweep.plan import usable_cpus

from .checks import Check, time_limit

POLICIES = ("steal", "fifo", "static", "locality")
SERIAL = ["-j1", "--mlir-disable-threading", "--uniquer=locked", "--parallel-io=false",
          "--auto-split=false", "--incremental-verify=false"]
PARALLEL = ["--parallel-io=always", "--auto-split=always"]
# A trial takes about a second, so one that takes this long has hung.
TRIAL_LIMIT_S = 30


@dataclass(frozen=True)
class Case:
    name: str
    shape: str  # for braid-generate
    passes: str


CASES = (
    Case("nested modules", "--sizes=zipf --nesting=1",
         "builtin.module(func.func(canonicalize,cse,sccp))"),
    Case("split passes", "--sizes=uniform", "canonicalize,cse,convert-scf-to-cf,canonicalize"),
    Case("dynamic pipelines", "--nesting=1 --dynamic=50",
         "braid-dynamic{on=descendants has-attr=braid.pipeline}"),
    Case("a call graph", "--calls=cyclic", "braid-cgscc{pipeline=canonicalize,cse}"),
    Case("inlining", "--calls=tree", "braid-inline"),
    Case("GPU jobs", "--gpu-modules=16",
         "gpu.module(convert-scf-to-cf,convert-gpu-to-nvvm,reconcile-unrealized-casts),"
         "gpu-module-to-binary{format=isa}"),
)


def run_trial(case: Case, seed: int, programs: Path, scratch: Path) -> None:
    source, expected, actual = (scratch / f"{name}.mlir" for name in ("in", "expected", "actual"))
    run([str(programs / "braid-generate"), f"--seed={seed}", "--functions=200", "--ops=20",
         *case.shape.split()], source)
    command = [str(programs / "braid-opt"), str(source), "--mlir-print-debuginfo",
               f"--pass-pipeline=builtin.module({case.passes})"]
    run([*command, *SERIAL], expected)
    for policy in POLICIES:
        schedule = [f"-j{usable_cpus()}", f"--sched={policy}", f"--sched-seed={seed}", *PARALLEL]
        run([*command, *schedule], actual)
        if digest(actual) != digest(expected):
            raise SweepError(f"this differs from a serial run: {shlex.join(command + schedule)}")


def try_all(programs: Path, scratch: Path, results: Path, deadline: float) -> Iterator[Check]:
    """Takes the cases in turn, each time with a new seed. The files of a failure are kept."""
    if usable_cpus() == 1:
        yield Check("stress", "all", "skipped", "the machine has one usable core")
        return
    seeds = {case: 0 for case in CASES}
    for case in itertools.cycle(CASES):
        if time.monotonic() > deadline and min(seeds.values()) > 0:
            break
        seeds[case] += 1
        try:
            with time_limit(TRIAL_LIMIT_S):
                run_trial(case, seeds[case], programs, scratch)
        except SweepError as error:
            shutil.copytree(scratch, results / "stress-failure")
            yield Check("stress", f"{case.name}, seed {seeds[case]}", "failed",
                        f"{error}; its files are in stress-failure")
            return
    for case, count in seeds.items():
        yield Check("stress", case.name, "passed",
                    f"seeds 1 to {count}, under {len(POLICIES)} policies on {usable_cpus()} cores")
