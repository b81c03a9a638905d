"""Asking a driver, by way of its trace, which passes it splits."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from turns import registered_passes

ROOT = Path(__file__).parents[2]
TABLES = {"braid-opt": "core/facts/passes.c", "braid-fir-opt": "core/facts/flang.braid"}


def is_split(driver, name):
    # Flang's lowering expects a data layout, and dialects for the pipelines that it runs.
    first = "flang-target-host," if driver == "braid-fir-opt" else ""
    with tempfile.NamedTemporaryFile("r") as trace:
        subprocess.run([driver, f"--pass-pipeline=builtin.module({first}{name})", "-j2",
                        "--auto-split=always", f"--trace={trace.name}"], capture_output=True,
                       env=os.environ | {"BRAID_FAST_PATHS": "on"},
                       input=b"func.func @a() { return }\nfunc.func @b() { return }\n", check=False)
        events = json.loads(Path(trace.name).read_text() or '{"traceEvents": []}')["traceEvents"]
    return any(event["name"] == name and "shards" in event.get("args", {}) for event in events)


def vetted_passes(driver):
    """Those that the driver's own table vets. Only the passes that it names are tried."""
    named = set(re.findall(r"[\w-]+", (ROOT / TABLES[driver]).read_text()))
    return sorted(name for name in named & registered_passes(driver) if is_split(driver, name))
