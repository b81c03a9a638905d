"""--mlir-timing adds up, in each of its forms."""

import json
import re

from support import Case
from trace_test import CALLS

PIPELINE = "builtin.module(func.func(braid-spin{us=500},cse),inline,braid-inline)"
ROW = re.compile(r" +(\S+) \(.*?%\) +(\S+) \(.*?%\)  ( *)(.+)")


def parse_text(text):
    """Returns the rows in the shape of the JSON form."""
    levels = [[]]
    for user, wall, indent, name in (m.groups() for m in map(ROW.match, text.splitlines()) if m):
        row = {"name": name, "user": {"duration": float(user)}, "wall": {"duration": float(wall)},
               "passes": []}
        del levels[len(indent) // 2 + 1:]
        levels[-1].append(row)
        levels.append(row["passes"])
    return levels[0]


def walk(rows):
    for row in rows:
        yield row
        yield from walk(row["passes"])


class TimingTest(Case):
    def reports(self, display):
        """Yields the rows of several runs, with the most by which a figure is rounded."""
        for workers in ("-j1", "-j4"):
            for form, parse, error in (("text", parse_text, 5e-5), ("json", json.loads, 5e-7)):
                result = self.run_tool("braid-opt", f"--pass-pipeline={PIPELINE}", workers,
                                       "--mlir-timing", f"--mlir-timing-display={display}",
                                       f"--mlir-output-format={form}", stdin=CALLS)
                yield parse(result.stderr), error + 1e-9

    def check_sums(self, rows, error):
        *parts, total = rows
        self.assertEqual([parts[-1]["name"], total["name"]], ["Rest", "Total"])
        for column in ("user", "wall"):
            self.assertAlmostEqual(sum(row[column]["duration"] for row in parts),
                                   total[column]["duration"], delta=error * len(rows))
            for row in walk(rows):
                inner = [child[column]["duration"] for child in row["passes"]]
                self.assertGreaterEqual(row[column]["duration"], 0)
                self.assertLessEqual(sum(inner), row[column]["duration"] + error * (len(inner) + 1))

    def test_tree(self):
        for rows, error in self.reports("tree"):
            self.check_sums(rows, error)
            self.assertIn("Verifier", [row["name"] for row in rows])
            inliners = [row for row in rows if "inline" in row["name"].lower()]
            self.assertEqual(len(inliners), 2)
            for inliner in inliners:
                self.assertIn("canonicalize", " ".join(r["name"] for r in walk([inliner])).lower())

    def test_list(self):
        for rows, error in self.reports("list"):
            self.check_sums(rows, error)
            self.assertEqual(len({row["name"] for row in rows}), len(list(walk(rows))))
            # The pass burns 500 us of CPU time on each of 40 functions, wherever it runs.
            [spin] = [row for row in rows if "spin" in row["name"].lower()]
            self.assertGreater(spin["user"]["duration"], 0.019)
