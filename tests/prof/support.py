"""What the tests of traces share: running the tools, and writing traces with known answers."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
TREE = HERE.parent / "lit" / "Inputs" / "tree.mlir"
ODD_NAMES = ['a"b\\c', "two\nlines\x1b[2J", "</script><img src=x onerror=alert(1)>",
             "<!--<script>", "\u00e9\u2028\U0001f600", "@PROFILE@ %s%n", "a=b"]


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_tool(self, *command, status=0, stdin=""):
        result = subprocess.run([str(word) for word in command], input=stdin, cwd=self.folder,
                                capture_output=True, encoding="utf-8")
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def prof(self, *arguments):
        return json.loads(self.run_tool("braid-prof", *arguments, "--json").stdout)

    def save(self, content, name="trace.json"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path


def span(category, name, start_ms, length_ms, tid=0, **args):
    return {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": tid,
            "ts": 1000 * start_ms, "dur": 1000 * length_ms, "args": args}


def task(id, group, symbol, start_ms, length_ms, tid=0, cost=None):
    """A task that does nothing but run cse on one function."""
    return [span("pass", "cse", start_ms + 1e-6, length_ms - 1e-6, tid, op="func.func",
                 symbol=symbol),
            span("task", "task", start_ms, length_ms, tid, id=id, group=group,
                 cost=cost or length_ms)]


def loop(group, start_ms, lengths_ms, names="abcdefgh", cost=None):
    """A loop as one worker runs it. Its task ids follow the group's."""
    events, now = [], start_ms
    for index, (length, name) in enumerate(zip(lengths_ms, names)):
        events += task(group + 1 + index, group, name, now, length, cost=cost)
        now += length
    return events + [span("join", "join", start_ms, now - start_ms, group=group)]


def edge(before, after):
    return {"ph": "i", "cat": "edge", "name": "edge", "args": {"before": before, "after": after}}


def compile_of(pid, file, start_ms, before_ms, lengths_ms, after_ms, names="xyz", **facts):
    """The events of one process of a build: a front end, a loop of cse and a back end."""
    end_ms = start_ms + before_ms + sum(lengths_ms)
    facts = {"program": "fc", "file": file, "command": f"fc -c {file}", "workers": 1,
             "offset_us": 1000 * start_ms, **facts}
    return [{**event, "pid": pid} for event in [
        span("phase", "before MLIR's passes", start_ms, before_ms),
        *loop(1, start_ms + before_ms, lengths_ms, names),
        span("phase", "after MLIR's passes", end_ms, after_ms),
        {"ph": "M", "name": "braid_facts", "args": {"facts": facts}}]]


def trace(*events, version=1, **facts):
    marker = {"ph": "M", "name": "braid_trace", "args": {"version": version}}
    return {"traceEvents": [marker, *events], "otherData": {"workers": 1, **facts}}
