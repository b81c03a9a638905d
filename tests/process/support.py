"""Running braid-opt as a child process, in a scratch directory."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

PLUGINS = Path(os.environ["BRAID_TEST_PLUGINS"])
SANITIZED = os.environ["BRAID_TEST_SANITIZERS"]
IS_REFERENCE = os.environ["BRAID_TEST_IS_REFERENCE"] == "1"
os.environ["LLVM_DISABLE_SYMBOLIZATION"] = "1"
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def functions(count):
    return "".join(f"func.func @f{i}() {{ return }}\n" for i in range(count))


def crowd(size, then="return"):
    """Arguments that need exactly `size` workers at work."""
    return [
        f"--load-braid-plugin={PLUGINS}/crowd.so",
        f"--pass-pipeline=builtin.module(func.func(test-crowd{{size={size} then={then}}}))",
    ]


class ProcessTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "in.mlir").write_text(functions(40))

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            arguments, cwd=self.folder, env=os.environ | (env or {}), text=True, **options
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        """Returns standard output and standard error."""
        output, errors = process.communicate()
        self.assertEqual(process.returncode, status, errors)
        return output, errors

    def opt(self, *arguments, status=0, **options):
        return self.finish(self.start("braid-opt", *arguments, **options), status)
