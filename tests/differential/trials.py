"""Drawing a trial from a seed: a module, a pipeline, flags and a schedule."""

import functools
import os
import random
from pathlib import Path
from typing import NamedTuple

import modules
import samples
import turns
import vetted

DRIVERS = {"mlir-opt": "braid-opt", "fir-opt": "braid-fir-opt"}

# These can run on any op, so they make the stages.
NESTED_PASSES = ["canonicalize", "canonicalize", "cse", "mem2reg", "loop-invariant-code-motion",
                 "control-flow-sink", "lower-affine", "reconcile-unrealized-casts",
                 "convert-scf-to-cf", "convert-arith-to-llvm", "fold-memref-alias-ops"]
ANCHORS = ["any", "any", "any", "func.func", "func.func", "llvm.func", "gpu.module",
           "builtin.module"]
# These run whole, and change what the next pass and its verifier find.
WHOLE_PASSES = ["symbol-dce", "symbol-privatize", "sccp", "inline", "strip-debuginfo"]
OPTIONS = {
    "canonicalize": ["top-down=false", "region-simplify=aggressive", "max-iterations=1",
                     "max-iterations=2 test-convergence", "max-num-rewrites=3"],
    "convert-func-to-llvm": ["use-bare-ptr-memref-call-conv", "index-bitwidth=32"],
    "convert-vector-to-scf": ["full-unroll"],
    "finalize-memref-to-llvm": ["use-aligned-alloc", "use-generic-functions", "index-bitwidth=32"],
    "mem2reg": ["region-simplify=false"],
}
FLAGS = ["--verify-each=false", "--mlir-print-debuginfo", "--mlir-print-op-generic",
         "--mlir-print-op-on-diagnostic=false", "--mlir-print-value-users", "--emit-bytecode",
         "--mlir-print-ir-after-failure", "--mlir-print-ir-after-change --mlir-print-ir-after-all",
         "--mlir-elide-elementsattrs-if-larger=2"]


class Trial(NamedTuple):
    seed: int
    tool: str
    samples: list  # their names
    text: str
    arguments: list  # for both the tool and its driver
    schedule: list  # for the driver alone


@functools.cache
def registered_passes(tool):
    return turns.registered_passes(DRIVERS[tool])


@functools.cache
def vetted_passes(tool):
    """MLIR's are vetted in Flang's driver too."""
    inherited = vetted_passes("mlir-opt") if tool != "mlir-opt" else []
    return inherited + vetted.vetted_passes(DRIVERS[tool])


@functools.cache
def own_samples(tool):
    return [sample for path in samples.own_files(tool) for sample in samples.samples_in(tool, path)]


@functools.cache
def foreign_files():
    folder = os.environ.get("BRAID_SAMPLES")
    files = sorted(Path(folder).rglob("*.mlir")) if folder else []
    if folder and not files:
        raise ValueError(f"BRAID_SAMPLES: {folder} has no .mlir files")
    return files


def draw_sample(rng, tool):
    if tool == "mlir-opt" and foreign_files() and rng.random() < 0.6:
        sample = samples.foreign_sample(tool, rng.choice(foreign_files()), rng)
        if sample and sample.ops:
            return sample
    # A lowered sample leaves the passes less to do.
    weights = [1 if " after " in sample.name else 3 for sample in own_samples(tool)]
    return rng.choices(own_samples(tool), weights)[0]


def draw_step(rng, tool, suggested):
    def passes(names, most):
        names = [name for name in names if name in registered_passes(tool)]
        return ",".join(f"{name}{{{rng.choice(OPTIONS[name])}}}"
                        if name in OPTIONS and rng.random() < 0.4 else name
                        for name in rng.choices(names, k=rng.randint(1, most)))

    def canonicalize():
        return passes(["canonicalize"], 1)

    def flat_run():
        return passes(vetted_passes(tool), 4)

    def stage():
        return f"{rng.choice(ANCHORS)}({passes(NESTED_PASSES, 3)})"

    def whole_pass():
        return passes(WHOLE_PASSES, 1)

    def suggestion():
        return rng.choice(suggested) if suggested else flat_run()

    weights = {canonicalize: 3, flat_run: 4, stage: 4, whole_pass: 1, suggestion: 4}
    return rng.choices(list(weights), weights.values())[0]()


def draw_schedule(rng, is_large):
    eagerness = ["true", "true", "always"] if is_large else ["always"] * 7 + ["true"]
    return [f"-j{rng.choice([1, 2, 2, 2, 3, 3, 4, 4, 8, 8])}",
            f"--sched={rng.choice(['steal', 'steal', 'fifo', 'static', 'locality'])}",
            f"--sched-seed={rng.choice([0, rng.randrange(1, 1 << 30)])}",
            f"--auto-split={rng.choice(eagerness)}", f"--parallel-io={rng.choice(eagerness)}"]


def draw(seed, tools):
    rng = random.Random(seed)
    tool = tools[-1] if rng.random() < 0.2 else tools[0]
    chosen = [draw_sample(rng, tool) for _ in range(rng.randint(1, 4))]
    # Many copies keep several workers on the same kind of op at once.
    chosen += rng.choices(chosen, k=rng.choices([0, 2, 6, 30], [9, 5, 5, 1])[0])
    module = modules.Module()
    for tag, sample in enumerate(chosen):
        module.add(sample, tag)
    for _ in range(rng.choices([0, 1, 3], [17, 2, 1])[0]):
        if all(module.ops):
            module.damage(rng)
    is_large = rng.random() < 0.2
    module.scatter(rng, modules.LARGE if is_large else rng.choice([0, 3, 20]))

    suggested = [pipeline for sample in chosen for pipeline in sample.pipelines]
    steps = [draw_step(rng, tool, suggested) for _ in range(rng.choice([0, 1, 1, 2, 2, 3, 3, 4]))]
    depth = int(rng.random() < 0.08)
    pipeline = "builtin.module(" * (depth + 1) + ",".join(steps) + ")" * (depth + 1)
    arguments = [f"--pass-pipeline={pipeline}"] * bool(steps)
    arguments += [flag for flags in FLAGS if rng.random() < 0.05 for flag in flags.split()]
    return Trial(seed, tool, sorted({sample.name for sample in chosen}), module.text(depth),
                 arguments, draw_schedule(rng, is_large))
