"""Input on which parallel parsing and printing could cost more than the serial way."""

import json
import random
import subprocess
import sys
import unittest

from support import SANITIZED, ProcessTest

# A child inherits its parent's peak, so a small process starts it.
PEAK = """import os, sys
_, status, used = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(used.ru_maxrss)
sys.exit(status != 0)"""


def hexadecimal(rng, size):
    return f'dense<"0x{rng.randbytes(size // 2).hex()}"> : tensor<{size // 2}xi8>'


def decimal(rng, size):
    numbers = rng.choices("123456789", k=size // 2)
    return f"dense<[{','.join(numbers)}]> : tensor<{len(numbers)}xi8>"


def string(rng, size):
    return f'"{rng.randbytes(size // 2).hex()}"'


def nested(rng, size):
    return f"[{{b = {string(rng, size)}}}]"


class Cost(ProcessTest):
    def save(self, parts):
        with open(self.folder / "in.mlir", "w") as file:
            file.writelines(parts)

    def parse_path(self, *options):
        output, _ = self.opt("in.mlir", "-j2", "--trace=t.json", *options)
        self.assertEqual(output, self.opt("in.mlir", "--parallel-io=false")[0])
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        (facts,) = [event["args"] for event in events if event["name"] == "parse"]
        return facts.get("reason", facts["path"])

    def peak_kib(self, *options):
        command = [sys.executable, "-c", PEAK, "braid-opt", "in.mlir", *options]
        return int(subprocess.check_output(command, cwd=self.folder))

    def test_aliases_between_small_ops_are_left_to_one_parser(self):
        for alias, value in (("#m", "[N]"), ("!t", "tensor<Nxi1>"), ("#l", 'loc("a":N:1)')):
            self.save(f"{alias}{i} = {value.replace('N', str(i))}\n"
                      f"func.func private @f{i}() attributes {{a = {alias}{i}}}\n"
                      for i in range(5000))
            for mode in ("true", "always"):
                self.assertEqual(self.parse_path(f"--parallel-io={mode}"),
                                 "its fragments would be too short")

    def test_aliases_between_large_ops_are_not(self):
        body = "".join(f"  %{i} = arith.constant {i} : i32\n" for i in range(1000))
        self.save(f"#m{i} = [{i}]\n"
                  f"func.func @f{i}() attributes {{a = #m{i}}} {{\n{body}return\n}}\n"
                  for i in range(20))
        self.assertEqual(self.parse_path(), "parallel")

    @unittest.skipIf(SANITIZED, "a sanitizer keeps freed memory")
    def test_memory_for_constants_does_not_grow_with_the_workers(self):
        rng = random.Random(0)
        for constant, size, count in ((hexadecimal, 2 << 20, 24), (hexadecimal, 100 << 10, 480),
                                      (decimal, 512 << 10, 16), (string, 2 << 20, 24),
                                      (nested, 2 << 20, 24)):
            with self.subTest(constant=constant.__name__, size=size):
                self.save(f"func.func private @f{i}() attributes {{a = {constant(rng, size)}}}\n"
                          for i in range(count))
                serial = self.peak_kib("--parallel-io=false", "-o", "serial")
                self.assertLess(self.peak_kib("-j8", "-o", "parallel"), serial + (20 << 10))
                subprocess.run(["cmp", "serial", "parallel"], cwd=self.folder, check=True)


if __name__ == "__main__":
    unittest.main()
