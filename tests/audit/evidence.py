"""Signs, in a pass's object code, that it may print or write outside its op.

A pass shows a sign if its `runOnOperation` or `initialize` can reach one of the sign's symbols, by
calls and by taking addresses. That covers its patterns, whose tables their constructors mention. It
does not cover a call through an interface, so the interfaces behind which something is declared are
a sign of their own.
"""

import re
from collections import defaultdict

from calls import Calls, demangle

PRINTS = (r"llvm::(outs|errs|dbgs)\(|llvm::(raw_fd_ostream::raw_fd|ToolOutputFile::Tool)"
          r"|(std::cout|std::cerr|stdout|stderr|printf|puts|fopen)$")
EDITS_SYMBOLS = r"mlir::SymbolTable::(insert|erase|remove|rename|replaceAllSymbolUses|setSymbol)"
FINDS_MODULE = r"mlir::detail::TypeIDResolver<mlir::ModuleOp, void>::id$"
DISPATCHES = (r"mlir::detail::TypeIDResolver<mlir::ConvertTo\w+PatternInterface,"
              r"|mlir::[\w:]+::(BufferizableOpInterface::bufferize|TransformOpInterface::apply"
              r"|MappableType::generatePrivateInit)\(")

# The search stops at these.
BOUNDARY = [
    r"DiagnosticEngineImpl::emit\(",  # prints only if there is no handler
    r"PassManager::run\(",  # a pass that is run this way has its own entry
    r"Dialect::(initialize|\w*Dialect)\(",  # mentions every function of every op
    r"FrozenRewritePatternSet::Frozen",  # compiles PDL patterns, in a module of its own
    r"\A(mlir::DataLayout(Analysis)?::|fir::getKindMapping\()",  # read a module's attributes
    r"\Amlir::(verify|Operation::print)\(",  # the verifier reads; the printer is given its stream
    r"llvm::cl::parser<",  # prints as the options are parsed, before any pass runs
    r"ElementsAttr::value_begin",  # these two print only on a broken invariant
    r"traverseRegionGraph",
]


def builders(ops):
    """A pattern for the functions that make any of the ops, which are patterns too."""
    return f"({'|'.join(ops)})::(create|build)\\("


class Evidence(Calls):
    def __init__(self, paths):
        super().__init__(paths, BOUNDARY)
        self.explore(symbol for entries in self.entries.values() for symbol in entries)

    def passes_that_reach(self, pattern):
        """For each such pass, a chain of calls."""
        routes = self.routes_to(self.matching(pattern))
        return {name: self.chain(routes, entry) for name, entries in self.entries.items()
                for entry in entries if entry in routes}

    def patterns_that_reach(self, pattern, roots):
        """The classes of the rewrite patterns that `roots` use, and that reach a match."""
        reached = self.between(roots, self.routes_to(self.matching(pattern)))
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
