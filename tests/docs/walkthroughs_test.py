"""The commands of the walk-throughs run as written."""

import shutil
import unittest

from commands import CommandsTest


class Walkthroughs(CommandsTest):
    def test_comparing_policies(self):
        self.follow("docs/walkthroughs/policies.md")

    def test_a_dynamic_pipeline(self):
        self.follow("docs/walkthroughs/dynamic-pipeline.md")

    def test_a_race(self):
        self.follow("docs/walkthroughs/race.md")

    def test_a_model(self):
        self.follow("docs/walkthroughs/model.md")

    def test_a_slow_compile(self):
        self.follow("docs/walkthroughs/slow-compile.md")

    @unittest.skipUnless(shutil.which("braid-exec"), "needs braid-exec")
    def test_moving_a_compiler(self):
        self.follow("docs/walkthroughs/moving-a-compiler.md")
