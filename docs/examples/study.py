"""Traces a compile, simulates three policies on 1 to 64 workers, and plots them against the bound.

Usage: python3 study.py IN.mlir PLOT.svg
"""

import sys

import braid

PIPELINE = "canonicalize,cse,sccp,canonicalize"
POLICIES = ["steal", "fifo", "static"]
COUNTS = [1, 2, 4, 8, 16, 32, 64]

source, plot = sys.argv[1:]

# Each trace has the noise of one run in it, so take three.
runs = [braid.Module.load(source).run(PIPELINE, workers=1, trace=True) for _ in range(3)]
trace = braid.Trace(*runs)
print(f"The parallelism is {trace.report()['parallelism']:.1f}.")

# These records, like those of trace.spans(), can go straight to pandas.DataFrame.
rows = trace.policies(POLICIES, COUNTS, plot=plot)
for policy in POLICIES:
    distances = [row["over_bound"] for row in rows if row["policy"] == policy]
    print(f"{policy} takes at most {max(distances):.2f} times the lower bound, in simulation.")
