#!/usr/bin/env python3
"""Prints a multilayer perceptron as an exporter would: one function, and its weights as resources.

Its `main` prints the first output. The argument is the number of layers."""

import random
import struct
import sys

ROWS = 64


def model(layers: int) -> str:
    rng = random.Random(0)
    widths = [rng.choice((96, 128, 160)) for _ in range(layers + 1)]
    lines = ["func.func @main() -> i32 {", "%zero = arith.constant 0.0 : f32",
             f"%x0 = arith.constant dense<0.5> : tensor<{ROWS}x{widths[0]}xf32>"]
    blobs = []
    for i in range(1, layers + 1):
        a, b = widths[i - 1], widths[i]
        x, w, y = (f"tensor<{m}x{n}xf32>" for m, n in [(ROWS, a), (a, b), (ROWS, b)])
        lines += [f"%w{i} = arith.constant dense_resource<w{i}> : {w}",
                  f"%e{i} = tensor.empty() : {y}",
                  f"%z{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {y}) -> {y}",
                  f"%m{i} = linalg.matmul ins(%x{i - 1}, %w{i} : {x}, {w}) "
                  f"outs(%z{i} : {y}) -> {y}",
                  f"%x{i} = math.tanh %m{i} : {y}"]
        weights = struct.pack(f"<{a * b}f", *(rng.uniform(-0.2, 0.2) for _ in range(a * b)))
        blobs.append(f'w{i}: "0x04000000{weights.hex()}"')
    lines += ["%first = arith.constant 0 : index",
              f"%result = tensor.extract %x{layers}[%first, %first] : {y}",
              "vector.print %result : f32", "%ok = arith.constant 0 : i32", "return %ok : i32", "}",
              "{-# dialect_resources: { builtin: {", ",\n".join(blobs), "} } #-}"]
    return "\n".join(lines)


print(model(int(sys.argv[1])))
