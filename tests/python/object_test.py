"""Compiling a module to an object."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import braid

SOURCE = """func.func @main() -> i32 { %x = call @answer() : () -> i32 return %x : i32 }
func.func @answer() -> i32 { %x = arith.constant 42 : i32 return %x : i32 }"""


class Objects(unittest.TestCase):
    def test_it_gives_braid_opts_bytes_and_leaves_the_module(self):
        module = braid.Module(SOURCE)
        module.run("convert-to-llvm")
        text = str(module)
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder, "trace.json")
            own = module.emit_object(level="s", parts=2, workers=3, trace=trace)
            self.assertIn('"translate"', trace.read_text())
        self.assertEqual(str(module), text)
        command = ["braid-opt", "--emit-object", "-Os", "--object-parts=2"]
        self.assertEqual(own, subprocess.check_output(command, input=text.encode()))

    def test_errors(self):
        module = braid.Module(SOURCE)
        with self.assertRaisesRegex(braid.PassError, r"-:1:1: error: .*func.func"):
            module.emit_object()
        with self.assertRaisesRegex(braid.PassError, "knows no CPU 'abacus'"):
            module.emit_object(cpu="abacus")
        for wrong in {"level": 4}, {"parts": 0}, {"relocation_model": "sometimes"}:
            with self.assertRaises(ValueError):
                module.emit_object(**wrong)
