"""The tests' own tools can fail, and no line of a lit test is dead."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIT_KEYWORDS = {"RUN", "DEFINE", "REDEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL"}
DIRECTIVE = re.compile(r"^\s*(?://)?\s*([A-Z][A-Z0-9_-]*?)"
                       r"(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?:", re.M)
COMMAND = re.compile(r"\b(?:RUN|DEFINE|REDEFINE):(.*)")


def unused_prefixes(text):
    """FileCheck refuses a prefix that has no line, but says nothing of a line with no prefix."""
    commands = " ".join(COMMAND.findall(text))
    named = set(re.findall(r"[\w-]+", commands)) | LIT_KEYWORDS
    if re.search(r"FileCheck(?![^|&;]*?--check-prefix)", "|".join(
            COMMAND.findall(re.sub(r"\\\n\W*(RUN|DEFINE|REDEFINE):", " ", text)))):
        named.add("CHECK")
    return set(DIRECTIVE.findall(text)) - named


class PrefixTest(unittest.TestCase):
    def test_every_check_line_is_read(self):
        tests = [path for path in (HERE.parent / "lit").glob("*/*")
                 if path.suffix in (".test", ".mlir") and path.parent.name != "Inputs"]
        self.assertNotEqual(tests, [])
        self.assertEqual({str(path): unused for path in tests
                          if (unused := unused_prefixes(path.read_text()))}, {})

    def test_a_dead_line_is_found(self):
        text = "// RUN: x | FileCheck %s \\\n// RUN: --check-prefix=A\n// A: a\n// CHECK: c\n"
        self.assertEqual(unused_prefixes(text + "// A-NXT: a\n// B-NOT: b\n"),
                         {"CHECK", "A-NXT", "B"})


class HelperTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "invalid.mlir").write_text("nonsense")

    def passes(self, helper, *arguments):
        return subprocess.run([HERE / helper, *arguments], cwd=self.folder,
                              capture_output=True).returncode == 0

    def agree(self, tool, peer, *options):
        """Whether `schedules` accepts two programs, each given as a line of shell."""
        for name, body in (("tool", tool), ("peer", peer)):
            (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
            os.chmod(self.folder / name, 0o700)
        return self.passes("schedules", "--tool=./tool", "--peer=./peer", *options)

    def test_programs_agree_only_with_the_expected_status(self):
        self.assertTrue(self.agree("echo a", "echo a"))
        self.assertTrue(self.agree("exit 1", "exit 1", "--fails"))
        self.assertFalse(self.agree("exit 1", "exit 1"))
        self.assertFalse(self.agree("exit 0", "exit 0", "--fails"))
        self.assertFalse(self.agree("kill $$", "kill $$", "--fails"))

    def test_any_difference_is_found(self):
        self.assertFalse(self.agree("echo a", "echo b"))
        self.assertFalse(self.agree("echo a >&2", "echo b >&2"))
        self.assertFalse(self.agree("exit 1", "exit 0"))
        self.assertFalse(self.agree('[ "$1" != -j8 ] || echo a', "true"))

    def test_a_failed_run_is_not_reported_on(self):
        self.assertFalse(self.passes("turns", "invalid.mlir"))
        self.assertFalse(self.passes("decisions", "braid-opt", "invalid.mlir"))
