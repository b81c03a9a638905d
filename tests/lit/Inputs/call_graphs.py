"""Usage: call_graphs.py FIRST_SEED COUNT

Prints a program with one random call graph for each seed; @main returns a hash of their results.
Calls to later functions are plain. Calls to earlier ones make cycles, and use up fuel.
"""

import random
import sys

TYPE = "(i64, i64) -> i64"


def function(graph, index, count, rng):
    yield f"func.func private @g{graph}_{index}(%fuel: i64, %v0: i64) -> i64 {{"
    yield "  %one = arith.constant 1 : i64"
    steps = rng.randrange(1, 6)
    for i in range(1, steps + 1):
        last, kind = f"%v{i - 1}", rng.random()
        if kind < 0.35 and index + 1 < count:
            callee = rng.randrange(index + 1, count)
            yield f"  %v{i} = func.call @g{graph}_{callee}(%fuel, {last}) : {TYPE}"
        elif kind < 0.40:
            yield f"  %less{i} = arith.subi %fuel, %one : i64"
            yield f"  %go{i} = arith.cmpi sge, %fuel, %one : i64"
            yield f"  %v{i} = scf.if %go{i} -> i64 {{"
            callee = rng.randrange(index + 1)
            yield f"    %r = func.call @g{graph}_{callee}(%less{i}, {last}) : {TYPE}"
            yield f"    scf.yield %r : i64 }} else {{ scf.yield {last} : i64 }}"
        elif kind < 0.55:
            yield f"  %odd{i} = arith.trunci {last} : i64 to i1"
            yield f"  cf.cond_br %odd{i}, ^on{i}({last} : i64), ^bump{i}"
            yield f"^bump{i}:\n  %b{i} = arith.addi {last}, %fuel : i64"
            yield f"  cf.br ^on{i}(%b{i} : i64)"
            yield f"^on{i}(%v{i}: i64):"
        else:
            operation = rng.choice(["addi", "muli", "xori", "subi"])
            yield f"  %k{i} = arith.constant {rng.randrange(1, 1000, 2)} : i64"
            yield f"  %v{i} = arith.{operation} {last}, %k{i} : i64"
    yield f"  return %v{steps} : i64\n}}"


def program(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        count = rng.randrange(2, 10)
        for index in range(count):
            yield from function(seed, index, count, rng)
    yield "func.func @main() -> i64 {\n  %fuel = arith.constant 2 : i64"
    yield f"  %h{seeds[0] - 1} = arith.constant 12345 : i64"
    for seed in seeds:
        yield f"  %h{seed} = func.call @g{seed}_0(%fuel, %h{seed - 1}) : {TYPE}"
    yield f"  return %h{seeds[-1]} : i64\n}}"


first, how_many = map(int, sys.argv[1:])
print("\n".join(program(range(first, first + how_many))))
