"""The commands of the README run as written."""

from commands import CommandsTest


class Readme(CommandsTest):
    def test_the_readme(self):
        self.follow("README.md")
