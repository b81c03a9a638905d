"""Sweeps from one core to all, for as many rounds as there is time for."""

import argparse
import time
from dataclasses import dataclass, replace
from pathlib import Path

from sweep import measure, plan
from sweep.measure import Series, Sweep, SweepError
from sweep.plan import Setting

from .checks import Check, OutOfTime, time_limit
from .stress import POLICIES

# With these, the pass managers do the same work, and differ only in how they schedule it.
SAME_WORK = ["--incremental-verify=false", "--mlir-print-assume-verified"]
CLEAN_UP = "canonicalize,cse,sccp,canonicalize"
GENERATED = {"skewed": ("--functions=500 --sizes=zipf", CLEAN_UP),
             "giant-last": ("--functions=500 --sizes=giant --layout=ascending", CLEAN_UP),
             "tiny": ("--functions=10000 --ops=1", "cse,canonicalize,cse")}
# A round is begun if this many times the last one's length is left.
ROUND_MARGIN = 1.25


class MlirSetting(Setting):
    """A row of MLIR's own pass manager and thread pool, in the driver."""

    def flags(self) -> list[str]:
        return [f"-j{self.workers}", "--pass-manager=mlir"]


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    passes: str


def make_inputs(programs: Path, real: Path, scratch: Path) -> list[Input]:
    inputs = [Input(path.stem, path, f"llvm.func(mem2reg,{CLEAN_UP})")
              for path in sorted(real.glob("*.mlir"))]
    for name, (shape, passes) in GENERATED.items():
        inputs.append(Input(name, scratch / f"{name}.mlir", f"func.func({passes})"))
        measure.run([str(programs / "braid-generate"), *shape.split()], inputs[-1].path)
    return inputs


def options_for(source: Input, programs: Path, results: Path) -> argparse.Namespace:
    return plan.parse_arguments(programs, "", [
        str(source.path), f"--pass-pipeline=builtin.module({source.passes})", *SAME_WORK,
        "--no-peer", "--repeats=1", f"--output={results}"])


def settings(workers: list[int]) -> tuple[list[Setting], list[Setting]]:
    """Those to measure and those to simulate. Each differs from the default in one choice."""
    by_policy = [Setting("braid-opt", count, policy) for policy in POLICIES for count in workers]
    default = by_policy[:len(workers)]
    return [*by_policy, *(replace(setting, child_map="mutex") for setting in default),
            *(replace(setting, uniquer="locked") for setting in default),
            *(MlirSetting("MLIR's pass manager", count) for count in workers)], by_policy


def add_round(total: list[Series], latest: list[Series]) -> list[Series]:
    return [replace(old, baseline_s=old.baseline_s + new.baseline_s, wall_s=old.wall_s + new.wall_s,
                    cpu_s=old.cpu_s + new.cpu_s, peak_mib=old.peak_mib + new.peak_mib)
            for old, new in zip(total, latest)] or latest


class Scaling:
    """`series` has whole rounds only, whatever ends the run."""

    def __init__(self, programs: Path, real: Path, scratch: Path, results: Path) -> None:
        self.scratch, self.results = scratch, results
        self.sweeps: dict[str, Sweep] = {}
        for source in make_inputs(programs, real, scratch):
            self.options = options_for(source, programs, results)
            (scratch / source.name).mkdir()
            self.sweeps[source.name] = Sweep(self.options, str(source.path), scratch / source.name,
                                             measure.Progress(0))
        self.measured, self.simulated = settings(self.options.workers)
        self.series: dict[str, list[Series]] = {}
        self.rounds = 0

    def _prepare(self) -> None:
        for sweep in self.sweeps.values():
            sweep.warm_up(self.measured[0])
        measure.calibrate(self.options, self.scratch, measure.Progress(0))

    def _run_round(self) -> None:
        latest = {}
        for name, sweep in self.sweeps.items():
            sweep.options.seed = self.rounds
            latest[name] = sweep.measure(self.measured) + sweep.simulate(self.simulated, 1)
        self.series = {name: add_round(self.series.get(name, []), latest[name]) for name in latest}
        self.rounds += 1

    def _count(self) -> None:
        """On all cores only. The default setting's trace is kept."""
        for name, sweep in self.sweeps.items():
            for series in reversed(self.series[name][:len(self.measured)]):
                setting = series.setting
                if setting.workers == plan.usable_cpus() and not isinstance(setting, MlirSetting):
                    sweep.count(series, self.results / f"trace-{name}.json")

    def run(self, deadline: float, most_rounds: int) -> Check:
        try:
            with time_limit(deadline - time.monotonic()):
                self._prepare()
                round_s = 0.0
                while self.rounds < most_rounds:
                    if (began := time.monotonic()) + ROUND_MARGIN * round_s > deadline:
                        break
                    self._run_round()
                    round_s = time.monotonic() - began
                    if self.rounds == 1:
                        self._count()
        except OutOfTime as error:
            return Check("scaling", "all", "failed", f"round {self.rounds + 1}: {error}")
        except SweepError as error:
            return Check("scaling", "all", "failed", str(error))
        return Check("scaling", "all", "passed", f"{self.rounds} rounds, with equal outputs")
