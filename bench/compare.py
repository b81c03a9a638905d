#!/usr/bin/env python3
"""Times Braid's programs against those that they replace, on real and generated inputs.

Each figure is a median over pairs of whole runs, which alternate in order. It prints the tables of
docs/design/performance.md.
"""

import argparse
import gzip
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sweep import measure, plan, stats

ROOT = Path(__file__).resolve().parents[1]
SLICOT = Path("/usr/share/doc/libslicot-doc/examples/fortran77")
CLEAN_UP = "canonicalize,cse,sccp,canonicalize"
STB = "scripts/import-c bench/workloads/stb.c"
HLFIR = "flang-22 -fc1 -emit-hlfir -O2 -w -o - $SCRATCH/slicot.f"
GENERATE = "build/bin/braid-generate"


@dataclass(frozen=True)
class Case:
    source: str  # a shell command that prints the input
    flags: str
    peer_flags: str = ""  # if they are not the same
    driver: str = "braid-opt"
    peer: str = "mlir-opt-22"
    has_same_output: bool = True


def passes(text: str) -> str:
    return shlex.quote(f"--pass-pipeline=builtin.module({text})")


def to_object(first: str) -> str:
    """The arguments with which bash pipes the LLVM IR that a command prints into clang."""
    return shlex.join(["-o", "pipefail", "-c", f"{first} | clang-22 -O2 -w -fPIC -c -x ir - -o -"])


def emitted(case: Case) -> Case:
    """The same compile, taken on to an object."""
    peer = f'{case.peer} "$0" {case.flags} | mlir-translate-22 --mlir-to-llvmir'
    return Case(case.source, f"{case.flags} --emit-object", to_object(peer), peer="bash",
                has_same_output=False)


def attached(source: str, peer: str, flags: str) -> Case:
    return Case(source, f"{peer} {flags}", flags, "braid-exec", peer)


STB_PASSES = passes(f"llvm.func(mem2reg,{CLEAN_UP})")
ON_FUNCTIONS = passes(f"func.func({CLEAN_UP})")
CASES = {
    "stb": Case(STB, STB_PASSES),
    "stb-module": Case(STB, "--mem2reg --canonicalize --cse --canonicalize"),
    "stb-debug": Case(f"{STB} -g",
                      passes("llvm.func(canonicalize,cse)") + " --mlir-print-debuginfo"),
    "stb-bytecode": Case(f"{STB} | mlir-opt-22 --emit-bytecode", STB_PASSES + " --emit-bytecode"),
    "slicot": Case(HLFIR, "--flang-O2 --mlir-print-local-scope", "--emit-final-mlir",
                   "braid-fir-opt", "tco-22"),
    "equal": Case(GENERATE, ON_FUNCTIONS),
    "dynamic": Case(GENERATE, passes(f"braid-dynamic{{on=children dynamic-pipeline={CLEAN_UP}}}"),
                    ON_FUNCTIONS),
    "nested": Case(f"{GENERATE} --sizes=zipf --nesting=1",
                   passes(f"builtin.module(func.func({CLEAN_UP}))")),
    "giant": Case(f"{GENERATE} --sizes=giant --layout=ascending", ON_FUNCTIONS),
    "tiny": Case(f"{GENERATE} --functions=20000 --ops=1",
                 passes("func.func(cse,canonicalize,cse)")),
    "lowering": Case(GENERATE, "--canonicalize --cse --convert-scf-to-cf --convert-arith-to-llvm "
                     "--convert-cf-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts"),
    "gpu": Case(f"{GENERATE} --functions=1 --gpu-modules=96",
                passes("gpu.module(convert-scf-to-cf,convert-gpu-to-nvvm,"
                       "reconcile-unrealized-casts),gpu-module-to-binary{format=isa}"),
                has_same_output=False),  # mlir-opt leaves its timings in the IR
    "small": Case(f"{GENERATE} --functions=1 --ops=6", ON_FUNCTIONS),
}
CASES |= {
    "exec-flang": attached("cat $SCRATCH/slicot.f", "flang-22",
                           "-O2 -w -c -o - -ffixed-form -x f95"),
    "exec-tco": attached(HLFIR, "tco-22", "--emit-final-mlir"),
    "exec-mlir-opt": attached(GENERATE, "mlir-opt-22", CASES["lowering"].flags),
    "object-stb": emitted(CASES["stb"]),
    "object-debug": emitted(CASES["stb-debug"]),
    "object-slicot": Case(HLFIR, "--flang-O2 --disable-external-name-interop --emit-object",
                          to_object('tco-22 "$0"'), "braid-fir-opt", "bash", False),
}


def join_slicot(target: Path) -> None:
    """Each example is a main program with no first line, so one line makes it a subroutine."""
    examples = sorted(SLICOT.glob("*.f*"))
    if not examples:
        raise measure.SweepError(f"{SLICOT} has no examples; install libslicot-doc")
    with target.open("wb") as file:
        for path in examples:
            file.write(b" " * 6 + b"SUBROUTINE " + path.name.partition(".")[0].encode() + b"\n")
            text = path.read_bytes()
            file.write((gzip.decompress(text) if path.suffix == ".gz" else text) + b"\n")


def compare(name: str, pairs: int, scratch: Path) -> str:
    case, source = CASES[name], scratch / "in.mlir"
    if "slicot.f" in case.source:
        join_slicot(scratch / "slicot.f")
    measure.run(["env", f"--chdir={ROOT}", f"SCRATCH={scratch}", "bash", "-o", "pipefail", "-c",
                 case.source], source)
    commands = {"peer": [case.peer, *shlex.split(case.peer_flags or case.flags)],
                "braid": [str(ROOT / "build/bin" / case.driver), *shlex.split(case.flags)]}
    runs: dict[str, list[measure.Usage]] = {side: [] for side in commands}
    for pair in range(pairs):
        for side in sorted(commands, reverse=pair % 2 == 1):
            runs[side].append(measure.run([*commands[side], str(source)], scratch / side))
        if case.has_same_output and len({measure.digest(scratch / side) for side in runs}) > 1:
            raise measure.SweepError(f"the outputs differ on {name}")
    peer_s, braid_s = ([usage.wall_s for usage in runs[side]] for side in ("peer", "braid"))
    speedup = stats.ratio(peer_s, braid_s)
    memory = stats.ratio(*([usage.peak_mib for usage in runs[side]] for side in ("braid", "peer")))
    return (f"| `{name}` | {stats.estimate(peer_s).median:.2f} s | {speedup.median:.2f} "
            f"({speedup.low:.2f}-{speedup.high:.2f}) | {memory.median:.2f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--pairs", type=plan.positive, default=11, metavar="N")
    options = parser.parse_args()
    for name in options.cases:
        if name not in CASES:
            parser.error(f"there is no case named {name!r}")
    level = stats.confidence_of(options.pairs)
    print(f"| case | the peer's time | speed-up ({level:.0%} interval) | peak memory |")
    print("|---|--:|--:|--:|")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for name in options.cases or CASES:
                print(compare(name, options.pairs, Path(scratch)), flush=True)
    except measure.SweepError as error:
        print(f"compare: error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
