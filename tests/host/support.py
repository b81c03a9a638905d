"""What the tests of --emit-object share."""

import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
MANY = "--object-parts=64"


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def outcome(self, *command, **options):
        return subprocess.run([str(word) for word in command], capture_output=True, text=True,
                              cwd=self.folder, timeout=300, **options)

    def output(self, *command, **options):
        done = self.outcome(*command, **options)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stderr}")
        return done.stdout

    def put(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def import_source(self, source, *flags):
        """Returns the name of a file in the LLVM dialect."""
        code = self.output("clang", "-O1", "-Xclang", "-disable-llvm-passes", "-w", "-fPIC", "-S",
                           "-emit-llvm", *flags, source, "-o", "-")
        return self.put(Path(source).stem + ".mlir", self.output(
            "mlir-translate", "--import-llvm", "--mlir-print-debuginfo", input=code))

    def emit(self, source, *flags, name="own.o", tool="braid-opt"):
        self.output(tool, source, "--emit-object", *flags, "-o", name)
        return name

    def emit_serially(self, source, *flags, name="peer.o"):
        code = self.output("mlir-translate", "--mlir-to-llvmir", source)
        self.output("clang", "-w", "-fPIC", "-c", "-x", "ir", "-", *flags, "-o", name, input=code)
        return name

    def link_and_run(self, *arguments, driver="clang"):
        self.output(driver, *arguments, "-o", "program")
        return self.output("./program")

    def exports(self, name, *flags):
        return self.output("llvm-nm", "--defined-only", "--extern-only", "--just-symbol-name",
                           *flags, name)
