"""Running the commands of a page as written, from the root of the checkout.

A `console` block has commands after "$ " and what they print. Each line that is shown must be in
the real output, apart from what depends on timing: numbers, units of time, a sweep's verdicts, and
whether a function that has most of the ops had most of the work. A line of "..." stands for lines
that are left out. An `sh` block has only commands.
"""

import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def commands(page):
    """Yields each command, with the lines that the page shows after it."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```$", page.read_text(),
                                  re.MULTILINE | re.DOTALL):
        prompt = r"\$ " if kind == "console" else ""
        shown = r"(?:(?!\$ ).*\n)*" if kind == "console" else ""
        for command, output in re.findall(rf"^{prompt}((?:.*\\\n)*.+)\n({shown})", block,
                                          re.MULTILINE):
            yield command, output.splitlines()


def shape(line):
    line = re.sub(r"\d+(\.\d+)?", "0", line).replace("most of the ops", "0% of the work")
    line = re.sub(r"(?<=0) (us|ms|s)\b|\b(best|tie|slower)$|#+$|\b(faster|slower) ", "", line)
    return " ".join(re.sub(r"[-+](?=0)", "", line).split())


class CommandsTest(unittest.TestCase):
    def follow(self, name):
        steps = list(commands(ROOT / name))
        self.assertNotEqual(steps, [])
        for command, shown in steps:
            if command.startswith("scripts/test"):  # which is running this
                continue
            result = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=ROOT, text=True,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}")
            printed = {shape(line) for line in result.stdout.splitlines()} | {"", "..."}
            self.assertEqual([line for line in shown if shape(line) not in printed], [],
                             f"{command}\n{result.stdout}")
