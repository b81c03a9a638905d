"""The call graph of MLIR's and Flang's static libraries, as far as it is asked for.

Taking an address counts as a call, so a function reaches the methods of what it constructs.
"""

import os
import re
import shutil
import subprocess
from collections import defaultdict, deque
from pathlib import Path

from archives import Archives, Symbol

LIBDIR = Path(os.environ["BRAID_TEST_LLVM_LIBDIR"])
HAS_FLANG = bool(shutil.which("braid-fir-opt"))


def libraries():
    prefixes = ["MLIR"] + ["CUF", "FIR", "Flang", "Fortran", "HLFIR", "MIF"] * HAS_FLANG
    return sorted(path for prefix in prefixes for path in LIBDIR.glob(f"lib{prefix}*.a")
                  if "Test" not in path.name)


def demangle(names):
    return subprocess.run(["llvm-cxxfilt"], input="\n".join(names) + "\n", text=True, check=True,
                          capture_output=True).stdout.splitlines()


class Calls:
    """The search stops at the functions that `boundary`, a list of patterns, finds."""

    def __init__(self, paths, boundary):
        self.archives = Archives(paths)
        self.boundary = [re.compile(pattern) for pattern in boundary]
        self.text = {}  # each symbol that was reached, demangled
        self.users = defaultdict(list)
        self.callees = {}
        self.entries = defaultdict(list)  # for each pass
        self.module_passes = set()
        for owner in self.archives.objects_with(b"14runOnOperationEv"):
            for name in owner.section_of:
                if name.startswith("_ZTV"):
                    self.add_if_pass(self.archives.references(Symbol(name, owner)))

    def add_if_pass(self, methods):
        def named(part):
            return [method for method in methods if part in method.name]

        for getter in named("11getArgumentEv") if named("14runOnOperationEv") else []:
            name = self.archives.object_of(getter).string_of(getter.name)
            self.entries[name] += named("14runOnOperationEv") + named("10initializeEP")
            if named("13OperationPassINS_8ModuleOpEE13canScheduleOn"):
                self.module_passes.add(name)

    def explore(self, roots):
        level = list(set(roots) - self.text.keys())
        while level:
            self.text.update(zip(level, demangle(symbol.name for symbol in level)))
            found = set()
            for user in level:
                if not any(pattern.search(self.text[user]) for pattern in self.boundary):
                    self.callees[user] = self.archives.references(user)
                    found.update(self.callees[user])
                    for symbol in self.callees[user]:
                        self.users[symbol].append(user)
            level = [symbol for symbol in found if symbol not in self.text]

    def functions(self, part):
        """Explores and returns the functions that have `part` in their mangled names."""
        found = [Symbol(name, None) for name in self.archives.home if part in name]
        found += [Symbol(name, owner) for owner in self.archives.objects_with(part.encode())
                  for name in owner.section_of
                  if part in name and name.startswith("_ZN") and name not in self.archives.home]
        self.explore(found)
        return found

    def matching(self, pattern):
        """Those of the symbols that were reached."""
        matches = re.compile(pattern).match
        return [symbol for symbol, text in self.text.items() if matches(text)]

    def routes_to(self, ends):
        """For each symbol that reaches one of `ends`, the next step on a shortest way there."""
        routes = dict.fromkeys(ends)
        queue = deque(routes)
        while queue:
            symbol = queue.popleft()
            for user in self.users[symbol]:
                if user not in routes:
                    routes[user] = symbol
                    queue.append(user)
        return routes

    def chain(self, routes, start):
        steps = []
        while start:
            steps.append(self.text[start][:120])
            start = routes[start]
        return "\n  -> ".join(steps)

    def between(self, roots, routes):
        """The symbols on any way from `roots` to the ends of `routes`."""
        reached = frontier = {root for root in roots if root in routes}
        while frontier:
            frontier = {callee for symbol in frontier for callee in self.callees.get(symbol, [])
                        if callee in routes} - reached
            reached = reached | frontier
        return reached
