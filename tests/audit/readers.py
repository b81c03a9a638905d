"""Signs, in object code, that a hook or a pass may read outside the op that it is given.

The hooks are every op's fold, canonicalization patterns and verifiers, every dialect's, and the
methods of each interface that a hook or one of the passes asks for. A pass's patterns are told
apart from the pass.
"""

import os
import re
from collections import defaultdict
from itertools import product
from pathlib import Path

from archives import Symbol
from calls import Calls, demangle

# Interface methods that change IR for other passes, or whose job is to search. They are not hooks,
# and a call of one is a sign.
NOT_HOOKS = (r"(TransformOpInterface::apply|\w*PatternDescriptorOpInterface::populate\w+"
             r"|TargetAttrInterface::serializeToObject"
             r"|BufferizableOpInterface::(bufferize|getBufferType)|MappableType::generate\w+"
             r"|SymbolOpInterface::(getSymbolUses|replaceAllSymbolUses|symbolKnownUseEmpty)"
             r"|CallOpInterface::resolveCallable\w*)\(")

LOOKS_UP = (r"mlir::SymbolTable(Collection)?::(lookup|getSymbolTable|SymbolTable\()"
            r"|vtable for mlir::(Locked)?SymbolTableCollection|mlir::call_interface_impl::resolve")
SEARCHES = (r"mlir::SymbolTable::(getSymbolUses|symbolKnownUseEmpty|walkSymbolTables|replaceAll"
            rf"|insert|erase|remove|rename)|mlir::SymbolUserMap::|mlir::(\w+::)?{NOT_HOOKS}")
FINDS_TABLE = (r"mlir::detail::TypeIDResolver<mlir::((gpu::GPU|spirv::)?ModuleOp,"
               r"|omp::OffloadModuleInterface,|OpTrait::SymbolTable<)"
               r"|mlir::SymbolTable::getNearestSymbolTable")
CLIMBS = r"mlir::(Block::getParent|Region::getParentRegion|Value::getParent(Block|Region))"
DESCENDS = (r"llvm::ilist_detail::SpecificNodeAccess<|\S+ mlir::detail::walk<"
            r"|mlir::Region::OpIterator::")

# The search stops at these.
BOUNDARY = [
    r"Dialect::(initialize|\w*Dialect)\(|\Avtable for mlir::RegisteredOp",  # mention every hook
    r"FrozenRewritePatternSet::Frozen",  # compiles PDL patterns, in a module of its own
    r"\Amlir::(verify|parseAttribute)\(",  # each hook has its own entry; the parser is given text
    r"\Amlir::((Operation|Value)::(print|dump)|Diagnostic::|detail::DiagnosticEngineImpl::)",
    r"\Amlir::DataLayout(Analysis)?::|\Afir::getKindMapping\(",  # read a module's attributes
    r"\Amlir::(SymbolTable|SymbolTableCollection)::|\Avtable for mlir::SymbolTableCollection",
    r"\Amlir::detail::verifySymbolTable\(",  # looks into its own op, and calls verifySymbolUses
    r"\Amlir::detail::SymbolOpInterfaceTrait<[\w:]+>::verifyTrait",  # asks what its parent is
    # These stay within the regions that they are given, or work at the place that they are given.
    r"\Amlir::(applyPatternsGreedily|apply(Partial|Full)Conversion|simplifyRegions)\(",
    r"\Amlir::(RewriterBase|ConversionPatternRewriter|detail::DominanceInfoBase<\w+>)::",
    r"\Amlir::(OpTrait::impl::verifyIsIsolatedFromAbove|visitUsedValuesDefinedAbove)\(",
]

OP_HOOKS = {"foldHook": "fold", "getCanonicalizationPatterns": "canonicalize",
            "verifyInvariants": "verify", "verifyRegionInvariants": "verify"}
# For each kind, a part of the mangled name, and what finds the owner and the method in the text.
HOOKS = [
    (r"^_ZN4mlir23RegisteredOperationName5ModelI.*E\d+(%s)E" % "|".join(OP_HOOKS),
     r"mlir::RegisteredOperationName::Model<([\w:]+)>::(\w+)\("),
    (r"Dialect\d+(verify\w+?Attribute|getCanonicalizationPatterns|materializeConstant)E",
     r"([\w:]+Dialect)::(\w+)\("),
    (r"Interface\d+(fold|shouldMaterializeInto)E", r"(.*Interface)::(\w+)\("),
]
MODEL = r"([\w:]*?)detail::(\w+)InterfaceTraits::(?:Fallback)?Model<(.*?) ?>::(\w+)\("
# MLIR's verifier asks for these.
ALWAYS_ASKED_FOR = {"mlir::SymbolUserOpInterface", "mlir::SymbolUserAttrInterface"}


def op_names():
    """For each op's class, its name, from the generated headers."""
    names = {}
    for folder, project in product(os.environ["BRAID_TEST_LLVM_HEADERS"].split(":"),
                                   ["mlir", "flang"]):
        for path in Path(folder, project).rglob("*.h.inc"):
            for rest in path.read_text("latin-1").split("StringLiteral getOperationName() {")[1:]:
                name, owner = re.search(r'"(.*?)".*?_EXPLICIT_TYPE_ID\(:*(.*?)\)', rest,
                                        re.DOTALL).groups()
                names[owner] = name
    return names


class Readers(Calls):
    def __init__(self, paths, passes):
        super().__init__(paths, BOUNDARY)
        self.passes = passes
        self.op_names = op_names()
        self.hooks = {}  # for each hook's symbol, its owner and what it is called
        # An interface's model has internal linkage if what implements it has.
        self.symbols = [Symbol(name, None) for name in self.archives.home]
        self.symbols += [Symbol(name, owner) for owner in self.archives.objects_with(b"Interface")
                         for name in owner.section_of
                         if name.startswith("_ZN") and name not in self.archives.home]
        for part, pattern in HOOKS:
            for symbol, found in self.select(part, pattern):
                self.add_hook(symbol, *found.groups())
        self.explore([*self.hooks, *(entry for name in passes for entry in self.entries[name])])
        self.add_interfaces()

    def select(self, part, pattern):
        has_part, matches = re.compile(part).search, re.compile(pattern).match
        symbols = [symbol for symbol in self.symbols if has_part(symbol.name)]
        found = map(matches, demangle(symbol.name for symbol in symbols))
        return [(symbol, match) for symbol, match in zip(symbols, found) if match]

    def add_hook(self, symbol, owner, method):
        short = re.sub(r"\(anonymous namespace\)::|mlir::|<.*", "", owner)
        self.hooks[symbol] = self.op_names.get(owner, short), OP_HOOKS.get(method, method)

    def add_interfaces(self):
        """To ask for an interface, code must mention its TypeID."""
        models = defaultdict(list)
        for symbol, found in self.select(r"InterfaceTraits(5|13Fallback)Model", MODEL):
            scope, interface, owner, method = found.groups()
            if not re.match(NOT_HOOKS, f"{interface}::{method}("):
                models[scope + interface].append((symbol, owner, method))
        asked_for = ALWAYS_ASKED_FOR
        while asked_for:
            for interface in asked_for:
                for model in models.pop(interface, []):
                    self.add_hook(*model)
            self.explore(self.hooks)
            asked_for = models.keys() & {re.split("[<,]", self.text[symbol])[1] for symbol
                                         in self.matching(r"mlir::detail::TypeIDResolver<")}

    def callers_of(self, pattern):
        return {user for symbol in self.matching(pattern) for user in self.users[symbol]}

    def ends(self):
        """For each sign, the symbols that are one."""
        # verifySymbolUses is handed its tables, and calls them through their vtable.
        checks = [symbol for symbol, (_, hook) in self.hooks.items() if hook == "verifySymbolUses"]
        return {"looks-up": self.matching(LOOKS_UP) + checks, "searches": self.matching(SEARCHES),
                "finds-table": self.matching(FINDS_TABLE),
                "roams": self.callers_of(CLIMBS) & self.callers_of(DESCENDS)}

    def signs(self):
        """For each owner and hook, its signs, each with a chain of calls."""
        signs = defaultdict(dict)
        for sign, ends in self.ends().items():
            routes = self.routes_to(ends)
            for symbol in self.hooks.keys() & routes.keys():
                signs[self.hooks[symbol]][sign] = self.chain(routes, symbol)
            for name in self.passes:
                for symbol in self.between(self.entries[name], routes):
                    pattern = re.search(r"(\w+)(<.*>)?::matchAndRewrite\(", self.text[symbol])
                    if pattern or symbol in self.entries[name]:
                        hook = pattern[1] if pattern else "run"
                        signs[f"--{name}", hook][sign] = self.chain(routes, symbol)
        return signs
