"""Asking a driver, by way of its trace, which ops take turns under each of many pipelines."""

import json
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

OPS = {
    "func.func": "func.func private @{}()",
    "gpu.module": "gpu.module @{} {{}}",
    "builtin.module": "module @{} {{}}",
    "spirv.module": "spirv.module @{} Logical GLSL450 {{}}",
}


class Outcome(NamedTuple):
    accepted: set  # the kinds of op that the passes can run on
    turns: int  # how many of those took turns


def registered_passes(driver):
    listing = subprocess.run([driver, "--list-passes"], text=True, check=True,
                             capture_output=True).stdout
    return set(re.findall(r"^  --(\S+)", listing.split("Pass Pipelines:")[0], re.MULTILINE))


def case(number, passes, ops):
    """The spin gets the stage into the trace. The failure keeps `passes` from running."""
    body = "\n".join(OPS[op].format(f"case{number}.{i}") for i, op in enumerate(ops))
    pipeline = f"any(braid-spin{{us=50}},braid-fail,{passes})"
    return f'module @case{number} attributes {{braid.pipeline = "{pipeline}"}} {{\n{body}\n}}\n'


def observe(driver, pipelines, ops):
    """For each pipeline, the outcome of a stage over one op of each kind."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.json")
        run = subprocess.run(
            [driver, "--braid-dynamic=on=children", "-j2", f"--trace={trace}"], text=True,
            input="module {\n" + "".join(case(*each, ops) for each in enumerate(pipelines)) + "}",
            capture_output=True)
        events = json.loads(trace.read_text())["traceEvents"]
    accepted, turns = defaultdict(set), defaultdict(int)
    for event in events:
        if event.get("name") == "braid-fail":
            accepted[event["args"]["symbol"].split(".")[0]].add(event["args"]["op"])
        elif event.get("cat") == "stage":
            turns[event["args"]["symbol"]] += event["args"].get("turns", 0)
    if not accepted:
        raise RuntimeError(run.stderr[:2000])
    return {pipeline: Outcome(accepted[f"case{number}"], turns[f"case{number}"])
            for number, pipeline in enumerate(pipelines)}
