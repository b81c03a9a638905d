"""What the tests of attaching share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["BRAID_TEST_PLUGINS"])
COMPILER = PROGRAMS / "compiler"
ROOT = Path(__file__).resolve().parents[2]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def outcome(self, *command, **variables):
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                              cwd=self.folder, env={**os.environ, **variables}, timeout=120)
        return done.returncode, done.stdout, done.stderr

    def trace(self, name="trace.json"):
        return json.loads((self.folder / name).read_text())

    def spans(self, category, name="trace.json"):
        return [event for event in self.trace(name)["traceEvents"]
                if event["ph"] == "X" and event["cat"] == category]

    def assert_ran_on_braid(self, name="canonicalize", times=40):
        self.assertGreaterEqual([span["name"] for span in self.spans("pass")].count(name), times)
