#!/usr/bin/env python3
"""Times the compile of a model on tensors, adding one of Braid's gains at a time.

It prints a column of the table in docs/design/performance.md. Each figure is a median over rounds,
in each of which every command runs once.
"""

import argparse
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from sweep import measure, plan

BRAID = Path(__file__).resolve().parents[1] / "build/bin/braid-opt"
LIBRARIES = [f"/usr/lib/llvm-22/lib/libmlir_{name}_utils.so" for name in ("runner", "c_runner")]
BUFFERIZE = ("empty-tensor-to-alloc-tensor,convert-elementwise-to-linalg,"
             "one-shot-bufferize{bufferize-function-boundaries}")
LOWER = ("convert-linalg-to-loops,canonicalize,cse,expand-strided-metadata,lower-affine,"
         "convert-vector-to-scf,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,"
         "convert-math-to-libm,convert-arith-to-llvm,finalize-memref-to-llvm,convert-cf-to-llvm,"
         "convert-func-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts")


def lowering(tool: str, outline: str = "") -> str:
    passes = ",".join(filter(None, [BUFFERIZE, outline, LOWER]))
    return f'{shlex.quote(tool)} "$0" {shlex.quote(f"--pass-pipeline=builtin.module({passes})")}'


def commands(result: str | None) -> dict[str, str]:
    def emit(outline: str = "") -> str:
        return f'{lowering(str(BRAID), outline)} --emit-object -o "$1/model.o"'

    rungs = {
        "`mlir-opt`, `mlir-translate` and `clang`":
            f"{lowering('mlir-opt-22')} | mlir-translate-22 --mlir-to-llvmir"
            " | clang-22 -O2 -w -fPIC -c -x ir - -o -",
        "`--emit-object -j1`": f"{emit()} -j1",
        "`braid-outline{share=false}`": f"{emit('braid-outline{share=false}')} -j1",
        "Sharing": f"{emit('braid-outline')} -j1",
        "All cores": emit("braid-outline")}
    if result:
        rungs["`mlir-opt` and `mlir-runner -O2`"] = (
            f"{lowering('mlir-opt-22')} | mlir-runner-22 -O2 --entry-point-result={result}"
            f" --shared-libs={','.join(LIBRARIES)}")
        rungs["Braid, linking and running"] = (
            f'{emit("braid-outline")} && clang-22 -fuse-ld=lld "$1/model.o" {" ".join(LIBRARIES)}'
            f' -Wl,-rpath,{Path(LIBRARIES[0]).parent} -lm -o "$1/model"'
            f' && {{ "$1/model" || [[ {result} == void ]]; }}')
    return rungs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--run", choices=["void", "i32"], help="also run its main, of this type")
    parser.add_argument("--rounds", type=plan.positive, default=3, metavar="N")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="the first N commands")
    options = parser.parse_args()
    rungs = dict(list(commands(options.run).items())[options.skip:])
    times: dict[str, list[float]] = {name: [] for name in rungs}
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for _ in range(options.rounds):
                for name, script in rungs.items():
                    command = ["bash", "-o", "pipefail", "-c", script, str(options.model), scratch]
                    times[name].append(measure.run(command, Path(scratch, "output")).wall_s)
    except measure.SweepError as error:
        print(f"model: error: {error}", file=sys.stderr)
        return 1
    for name, seconds in times.items():
        print(f"| {name} | {statistics.median(seconds):.2f} s |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
