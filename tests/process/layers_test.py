"""The folders of core/ form one-way layers, by what they include and by what they call."""

import os
import re
import subprocess
import unittest
from pathlib import Path

CORE = Path(__file__).resolve().parents[2] / "core"
BUILD = Path(os.environ["BRAID_TEST_PLUGINS"]).parent

# From the bottom up. The folders of one row are strangers to each other.
ROWS = [["uniquer"], ["bridge"], ["strand"], ["analysis"], ["pass", "verify"], ["plan"], ["exec"],
        ["text"], ["passes", "instrument", "parse", "print"], ["check"]]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}


def may_use(user, provider):
    return user == provider or ROW_OF[provider] < ROW_OF[user]


def may_include(user, header):
    """Above exec, code is built as an outside project's, but for bridges and the child map."""
    folder = header.split("/")[0]
    if folder not in ROW_OF or folder == user:
        return True
    if ROW_OF[user] > ROW_OF["exec"]:
        return folder in ("bridge", "text") or header == "analysis/child_map.h"
    return may_use(user, folder)


def symbols(folder, selection):
    roots = [BUILD / "CMakeFiles/braid_uniquer.dir/core", BUILD / "core/CMakeFiles/braid_core.dir"]
    objects = [path for source in (CORE / folder).rglob("*.c*") for root in roots
               if (path := root / f"{source.relative_to(CORE)}.o").exists()]
    listing = subprocess.run(["llvm-nm", "--extern-only", "--format=just-symbols", selection,
                              *objects],
                             check=True, capture_output=True, text=True).stdout
    return {name for name in listing.split() if name.startswith("braid_")}


class Layers(unittest.TestCase):
    def test_every_folder_has_a_row(self):
        folders = {path.name for path in CORE.iterdir() if path.is_dir()}
        self.assertEqual(folders - {"include"}, set(ROW_OF))

    def test_includes_point_down(self):
        includes = [(folder, path.name, header)
                    for folder in ROW_OF for path in (CORE / folder).rglob("*.[ch]*")
                    for header in re.findall(r'#include "(.*)"', path.read_text())]
        self.assertIn(("exec", "run.h", "plan/plan.h"), includes)
        self.assertEqual([each for each in includes if not may_include(each[0], each[2])], [])

    def test_calls_point_down(self):
        """A public header lets any file name a function of a higher row."""
        home = {name: folder for folder in ROW_OF for name in symbols(folder, "--defined-only")}
        calls = [(folder, name) for folder in ROW_OF
                 for name in symbols(folder, "--undefined-only") if name in home]
        self.assertIn(("exec", "braid__plan_root"), calls)
        self.assertEqual([call for call in calls if not may_use(call[0], home[call[1]])], [])

    def test_the_rules_can_fail(self):
        self.assertFalse(may_include("plan", "exec/run.h"))
        self.assertFalse(may_include("parse", "exec/run.h"))
        self.assertFalse(may_use("parse", "check"))
