"""Signs, in a pass's object code, that it may print or write outside its op.

A pass shows a sign if its `runOnOperation` or `initialize` can reach one of the sign's symbols, by
calls and by taking addresses. That covers its patterns, whose tables their constructors mention. It
does not cover a call through an interface, so the interfaces behind which something is declared are
a sign of their own.
"""

import re
import subprocess
from collections import defaultdict, deque

from archives import Archives, Symbol

PRINTS = (r"llvm::(outs|errs|dbgs)\(|llvm::(raw_fd_ostream::raw_fd|ToolOutputFile::Tool)"
          r"|(std::cout|std::cerr|stdout|stderr|printf|puts|fopen)$")
EDITS_SYMBOLS = r"mlir::SymbolTable::(insert|erase|remove|rename|replaceAllSymbolUses|setSymbol)"
FINDS_MODULE = r"mlir::detail::TypeIDResolver<mlir::ModuleOp, void>::id$"
DISPATCHES = (r"mlir::detail::TypeIDResolver<mlir::ConvertTo\w+PatternInterface,"
              r"|mlir::[\w:]+::(BufferizableOpInterface::bufferize|TransformOpInterface::apply"
              r"|MappableType::generatePrivateInit)\(")

# The search stops at these.
BOUNDARY = [re.compile(pattern) for pattern in [
    r"DiagnosticEngineImpl::emit\(",  # prints only if there is no handler
    r"PassManager::run\(",  # a pass that is run this way has its own entry
    r"Dialect::(initialize|\w*Dialect)\(",  # mentions every function of every op
    r"FrozenRewritePatternSet::Frozen",  # compiles PDL patterns, in a module of its own
    r"\A(mlir::DataLayout(Analysis)?::|fir::getKindMapping\()",  # read a module's attributes
    r"\Amlir::(verify|Operation::print)\(",  # the verifier reads; the printer is given its stream
    r"llvm::cl::parser<",  # prints as the options are parsed, before any pass runs
    r"ElementsAttr::value_begin",  # these two print only on a broken invariant
    r"traverseRegionGraph",
]]


def demangle(names):
    return subprocess.run(["llvm-cxxfilt"], input="\n".join(names) + "\n", text=True, check=True,
                          capture_output=True).stdout.splitlines()


def builders(ops):
    """A pattern for the functions that make any of the ops, which are patterns too."""
    return f"({'|'.join(ops)})::(create|build)\\("


class Evidence:
    def __init__(self, paths):
        self.archives = Archives(paths)
        self.text = {}  # each symbol that was reached, demangled
        self.users = defaultdict(list)
        self.callees = {}
        self.entries = defaultdict(list)  # for each pass
        self.module_passes = set()
        for owner in self.archives.objects_with(b"14runOnOperationEv"):
            for name in owner.section_of:
                if name.startswith("_ZTV"):
                    self.add_if_pass(self.archives.references(Symbol(name, owner)))
        self.explore(symbol for entries in self.entries.values() for symbol in entries)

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
                if not any(pattern.search(self.text[user]) for pattern in BOUNDARY):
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

    def routes_to(self, pattern):
        """For each symbol that reaches one that matches, the next step on a shortest way there."""
        matches = re.compile(pattern).match
        routes = {symbol: None for symbol, text in self.text.items() if matches(text)}
        queue = deque(routes)
        while queue:
            symbol = queue.popleft()
            for user in self.users[symbol]:
                if user not in routes:
                    routes[user] = symbol
                    queue.append(user)
        return routes

    def passes_that_reach(self, pattern):
        """For each such pass, a chain of calls."""
        routes, chains = self.routes_to(pattern), {}
        for name, entries in self.entries.items():
            step, chain = next((entry for entry in entries if entry in routes), None), []
            while step:
                chain.append(self.text[step][:120])
                step = routes[step]
            if chain:
                chains[name] = "\n  -> ".join(chain)
        return chains

    def patterns_that_reach(self, pattern, roots):
        """The classes of the rewrite patterns that `roots` use, and that reach a match."""
        routes = self.routes_to(pattern)
        reached = frontier = {root for root in roots if root in routes}
        while frontier:
            frontier = {callee for symbol in frontier for callee in self.callees.get(symbol, [])
                        if callee in routes} - reached
            reached = reached | frontier
        names = (re.search(r"(\w+)::matchAndRewrite\(", self.text[symbol]) for symbol in reached)
        return {name[1] for name in names if name}

    def symbol_ops(self):
        models = demangle(name for name in self.archives.home
                          if "SymbolOpInterfaceInterfaceTraits5Model" in name)
        return {op for model in models for op in re.findall(r"Traits::Model<([\w:]+)>", model)}

    def signs(self):
        """For each pass, its signs, each with a chain of calls."""
        signs = defaultdict(dict)
        for name, chain in self.passes_that_reach(PRINTS).items():
            signs[name]["prints"] = chain
        # What a pass on a builtin.module finds or declares there is within its op.
        for sign, pattern in [("declares", f"{EDITS_SYMBOLS}|{builders(self.symbol_ops())}"),
                              ("finds-module", FINDS_MODULE), ("dispatches", DISPATCHES)]:
            for name, chain in self.passes_that_reach(pattern).items():
                if name not in self.module_passes:
                    signs[name][sign] = chain
        return signs
