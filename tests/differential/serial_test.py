"""The drivers give the status, the output and the diagnostics of a serial mlir-opt or fir-opt.

BRAID_SEEDS and BRAID_FIRST_SEED choose the trials. BRAID_SAMPLES names a folder of more .mlir files
to draw from.
"""

import difflib
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import release
import samples
import trials

TOOLS = [tool for tool, driver in trials.DRIVERS.items() if shutil.which(driver)]
FIRST_SEED = int(os.environ.get("BRAID_FIRST_SEED", 1))
IS_SANITIZED = bool(os.environ.get("BRAID_TEST_SANITIZERS"))
NUM_SEEDS = int(os.environ.get("BRAID_SEEDS", 60 if IS_SANITIZED else 300))
SECONDS_TO_HANG = 120

# The share of the trials that must do each thing, of enough trials for shares to be steady.
ENOUGH_TRIALS = 200
LEAST_SHARES = {"compared": 0.9, "succeeded": 0.55, "failed": 0.05, "ran a stage": 0.1}
if os.environ.get("BRAID_FAST_PATHS") != "off":
    LEAST_SHARES |= {"split and succeeded": 0.2, "parsed in parallel": 0.4,
                     "printed in parallel": 0.25}


class Result(NamedTuple):
    status: "int | str"
    stdout: bytes
    stderr: bytes


def run(command, **variables):
    try:
        done = subprocess.run(command, capture_output=True, timeout=SECONDS_TO_HANG,
                              env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"} | variables)
    except subprocess.TimeoutExpired:
        return Result("a hang", b"", b"")
    return Result(done.returncode, done.stdout, done.stderr)


def what_happened(result, trace):
    yield from ["compared", "succeeded" if result.status == 0 else "failed"]
    events = json.loads(trace.read_text())["traceEvents"]
    # The passes of a fused stage have shards even if the stage then gives up.
    gave_up = any(event.get("cat") == "stage" and "whole" in event["args"] for event in events)
    for event in events:
        arguments = event.get("args", {})
        if arguments.get("shards", 0) > 1 and result.status == 0 and not gave_up:
            yield "split and succeeded"
        if event.get("cat") == "stage" and not arguments.keys() & {"shards", "whole"}:
            yield "ran a stage"
        if arguments.get("path") == "parallel":
            yield {"parse": "parsed", "print": "printed"}[event["name"]] + " in parallel"


def describe(trial, commands, want, got):
    lines = [f"BRAID_FIRST_SEED={trial.seed} BRAID_SEEDS=1 draws {', '.join(trial.samples)}",
             *map(shlex.join, commands), f"status: {want.status}, then {got.status}"]
    for wanted, given in [(want.stderr, got.stderr), (want.stdout, got.stdout)]:
        changes = difflib.unified_diff(*(text.decode(errors="replace").splitlines()
                                         for text in [wanted, given]), n=0, lineterm="")
        lines += [line[:200] for line in itertools.islice(changes, 2, 10)]
    return "\n".join(lines)


def attempt(seed):
    """What happened, and the difference if there was one. The input of a difference is kept."""
    trial = trials.draw(seed, TOOLS)
    folder = Path(tempfile.mkdtemp(prefix=f"braid-differential-{seed}-"))
    source, trace = folder / "input.mlir", folder / "trace.json"
    source.write_text(trial.text)
    serial = [trial.tool, str(source), *trial.arguments, "--mlir-disable-threading"]
    parallel = [trials.DRIVERS[trial.tool], str(source), *trial.arguments, *trial.schedule,
                f"--trace={trace}"]
    want, happened = run(serial), set()
    # There is nothing to compare with where MLIR itself crashes, or varies from run to run.
    if want.status in (0, 1):
        got = run(parallel)
        if got == want:
            happened = set(what_happened(got, trace))
        elif all(run(serial) == want for _ in range(10)):
            return happened, describe(trial, [serial, parallel], want, got)
    shutil.rmtree(folder)
    return happened, None


def count_diagnostics(seed):
    """How many mlir-opt makes, whether it shows them or not; and how many the driver does."""
    trial = trials.draw(seed, ["mlir-opt"])
    counter = f"{os.environ['BRAID_TEST_PLUGINS']}/count_diagnostics.so"
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as source:
        print(trial.text, file=source, flush=True)
        results = [run([*command, source.name, *trial.arguments], LD_PRELOAD=counter)
                   for command in (["mlir-opt", "--mlir-disable-threading"],
                                   ["braid-opt-shared", "-j3", "--auto-split=always"])]
    return [result.stderr.count(b"a diagnostic is made") for result in results]


class Serial(unittest.TestCase):
    def test_every_dialect_has_a_sample(self):
        text = "".join(part for tool in TOOLS for sample in trials.own_samples(tool)
                       for part in [*sample.ops, *sample.attributes.values()])
        sampled = set(re.findall(r"(?m)(?:^ +|= |#(?=dlti))(\w+)\.\w", text))
        for tool in TOOLS:
            listing = samples.output_of(tool, "--show-dialects").split(": ")[1]
            dialects = {name for name in listing.strip().split(",") if not name.startswith("test")}
            missing = dialects - sampled
            self.assertLessEqual(len(missing), 0 if release.IS_REFERENCE else len(dialects) // 4,
                                 f"{tool}: {missing}")

    @unittest.skipIf(IS_SANITIZED, "the counter is preloaded, and so would come before a sanitizer")
    def test_no_diagnostic_is_made_where_mlir_makes_none(self):
        seeds = range(FIRST_SEED, FIRST_SEED + max(NUM_SEEDS // 5, 40))
        counts = {seed: count_diagnostics(seed) for seed in seeds}
        silent = {seed: ours for seed, (theirs, ours) in counts.items() if theirs == 0}
        self.assertGreater(len(silent), len(seeds) // 2)
        self.assertTrue(any(ours for _, ours in counts.values()), "the counter is not called")
        self.assertEqual({seed: ours for seed, ours in silent.items() if ours}, {})

    def test_the_drivers_do_as_the_serial_tools(self):
        for tool in TOOLS:  # before the threads, so that each is found once
            trials.own_samples(tool), trials.vetted_passes(tool)
        counts, differences = Counter(), 0
        seeds = range(FIRST_SEED, FIRST_SEED + NUM_SEEDS)
        with ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
            for happened, difference in pool.map(attempt, seeds):
                counts.update(happened)
                if difference:
                    differences += 1
                    print(f"\n{difference}", file=sys.stderr)
        print(f"\nOf {NUM_SEEDS} trials: {dict(counts)}", file=sys.stderr)
        self.assertEqual(differences, 0)
        if NUM_SEEDS >= ENOUGH_TRIALS:
            for what, share in LEAST_SHARES.items():
                self.assertGreaterEqual(counts[what], share * NUM_SEEDS, what)
