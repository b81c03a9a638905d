"""Rewrites a test program to use no GPU: a launch becomes two loops, and streams go away."""

import re
import sys

TOKENS = r"(?:%\w+ = )?gpu\.{} (?:async \[.*?\])?\s*"
RULES = [
    (
        TOKENS.format("launch") + r"blocks.*?%gx = (%\w+).*\s*threads.*?%sx = (%\w+).*",
        r"scf.for %bx = %c0 to \1 step %c1 { scf.for %tx = %c0 to \2 step %c1 {",
    ),
    (r"gpu\.terminator", "}"),
    (r"(%\w+)(?:, %\w+)? = gpu\.alloc.*\(\)", r"\1 = memref.alloc()"),
    (TOKENS.format("memcpy") + r"(%\w+), (%\w+) : (.*), .*", r"memref.copy \2, \1 : \3 to \3"),
    (
        TOKENS.format("memset") + r"(%\w+), (%\w+) : (.*), (.*)",
        r"linalg.fill ins(\2 : \4) outs(\1 : \3)",
    ),
    (r".*gpu\.(wait|dealloc|host_).*", ""),
]

text = sys.stdin.read()
for pattern, replacement in RULES:
    text = re.sub(pattern, replacement, text)
print(text)
