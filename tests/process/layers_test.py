"""The folders form one-way layers, by what they include and by what they call."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BRAID_TEST_PLUGINS"]).parent

# From the bottom up, as the manual has them. The folders of one row are strangers to each other.
PAGE = (ROOT / "docs/design/architecture.md").read_text()
TABLE = PAGE.split("## The layers")[1].split("\n## ")[0]
ROWS = [re.findall("`(.*?)`", row) for row in re.findall(r"(?m)^\| (`.*?) \|", TABLE)][::-1]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}

# It lies with the other private parts, and is linked into the uniquer's library.
LINKED_INTO = {"core/bridge/private/uniquer.cpp": "core/uniquer"}

# The core's folders above exec are built as an outside project's, but for what they need of these.
OPEN_TO_ALL = ("core/bridge/", "core/facts/", "core/analysis/child_map.h")

# This one steers the runs that it checks.
INSIDER = "core/check"

COMMANDS = [each for each in json.loads((BUILD / "compile_commands.json").read_text())
            if Path(each["file"]).resolve().is_relative_to(ROOT)]


def name_of(path):
    return str(Path(path).resolve().relative_to(ROOT))


def layer_of(name):
    """None for a public header, and for whatever is in no row."""
    if name in LINKED_INTO or "/include/" in name:
        return LINKED_INTO.get(name)
    return next((str(folder) for folder in Path(name).parents if str(folder) in ROW_OF), None)


def may_use(user, provider):
    return user == provider or ROW_OF[provider] < ROW_OF[user]


def may_include(user, header):
    provider = layer_of(header)
    if provider is None:
        top = header.split("/")[0]
        lowest = next((folder for folder in ROW_OF if folder.startswith(top)), user)
        return user.startswith(top) or may_use(user, lowest)
    if (user.startswith("core/") and provider.startswith("core/") and user != INSIDER
            and ROW_OF[provider] <= ROW_OF["core/exec"] < ROW_OF[user]):
        return header.startswith(OPEN_TO_ALL)
    return may_use(user, provider)


def includes():
    """Pairs of a file in a row and a header of the project that it includes."""
    tops = sorted({ROOT / folder.split("/")[0] for folder in ROW_OF})
    search = [ROOT, *tops, *(top / "include" for top in tops)]
    for path in (path for top in tops for path in top.rglob("*.[ch]*") if layer_of(name_of(path))):
        for text in re.findall(r'#include ["<](.*)[">]', path.read_text()):
            for header in [each / text for each in (path.parent, *search)
                           if (each / text).is_file()][:1]:
                yield name_of(path), name_of(header)


def symbols(selection):
    """Pairs of a layer and a name of Braid's that its object code defines, or else needs."""
    for layer in ROW_OF:
        objects = [Path(each["directory"], re.search(r" -o (\S+)", each["command"])[1])
                   for each in COMMANDS if layer_of(name_of(each["file"])) == layer]
        listing = subprocess.run(["llvm-nm", "--extern-only", "--format=just-symbols", selection,
                                  *filter(Path.exists, objects)],
                                 check=True, capture_output=True, text=True).stdout
        yield from ((layer, name) for name in set(listing.split()) if name.startswith("braid_"))


class Layers(unittest.TestCase):
    def test_the_rows_are_the_folders(self):
        folders = {name_of(path) for path in (ROOT / "core").iterdir() if path.is_dir()}
        self.assertEqual(folders - {"core/include"},
                         {folder for folder in ROW_OF if folder.startswith("core/")})

    def test_includes_point_down(self):
        found = list(includes())
        self.assertIn(("core/exec/run.h", "core/plan/plan.h"), found)
        self.assertEqual({layer_of(name) for name, _ in found}, set(ROW_OF))
        self.assertEqual([each for each in found if not may_include(layer_of(each[0]), each[1])],
                         [])

    def test_calls_point_down(self):
        """A public header lets any file name a function of a higher row."""
        home = {name: layer for layer, name in symbols("--defined-only")}
        calls = [call for call in symbols("--undefined-only") if call[1] in home]
        self.assertIn(("core/exec", "braid__plan_root"), calls)
        self.assertEqual(set(home.values()) | {"tools"}, set(ROW_OF))
        self.assertEqual([call for call in calls if not may_use(call[0], home[call[1]])], [])

    def test_access_control_is_off_in_one_folder(self):
        folders = {str(Path(name_of(each["file"])).parent) for each in COMMANDS
                   if "-fno-access-control" in each["command"]}
        self.assertEqual(folders - {"tests/core"}, {"core/bridge/private"})

    def test_the_rules_can_fail(self):
        self.assertFalse(may_include("core/split", "core/exec/run.h"))
        self.assertFalse(may_include("core/parse", "core/exec/run.h"))
        self.assertFalse(may_include("core/bridge", "core/facts/ops.h"))
        self.assertFalse(may_include("core/exec", "driver/include/braid/driver.h"))
        self.assertFalse(may_use("core/parse", "core/print"))
