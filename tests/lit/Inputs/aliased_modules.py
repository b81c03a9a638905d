"""Usage: aliased_modules.py FIRST_SEED COUNT

Prints a valid module for each seed, between split markers. Each has things of every kind that MLIR
names across a module (aliases, distinct attributes and resources), in every place where they can
stand, written out or through aliases of the input's own.
"""

import random
import sys


class Module:
    def __init__(self, rng):
        self.rng = rng
        self.early, self.late, self.blobs = [], [], set()
        self.symbols = 0

    def some(self):
        return self.rng.randrange(1, 4)

    def one_of(self, *makers):
        return self.rng.choice(makers)()

    def maybe_aliased(self, sigil, text):
        if self.rng.random() < 0.6:
            return text
        self.early.append(f"{sigil}a{len(self.early)} = {text}\n")
        return f"{sigil}a{len(self.early) - 1}"

    def map(self):
        # The first two are different maps that print alike.
        terms = self.rng.choice(["d0 + d1 + d2", "d0 + (d1 + d2)", f"d0 * {self.some()}"])
        return self.maybe_aliased("#", f"affine_map<(d0, d1, d2) -> ({terms})>")

    def type(self, depth=0):
        return self.maybe_aliased("!", self.one_of(
            lambda: "i32",
            lambda: f"memref<1x1x1xi8, {self.map()}>",
            lambda: f"tensor<2xi8, [{self.attribute(depth + 1)}]>",
            lambda: f"!llvm.struct<\"s{(k := self.some())}\", (i{k}, ptr)>",
            lambda: f"tuple<{'i1, ' * 16}{self.type(depth + 1) if depth < 2 else 'i2'}>"))

    def distinct(self):
        k = self.rng.randrange(6)
        return f"distinct[{k}]<{'' if k < 4 else f'affine_map<() -> ({k})>'}>"

    def resource(self):
        key = self.rng.choice(["w0", "w1", "w0_1", "\"a b\"", "absent", "__elided__"])
        if key not in ("absent", "__elided__"):
            self.blobs.add(key)
        return f"dense_resource<{key}> : tensor<2xi8>"

    def scope(self):
        k = self.some()
        file = self.maybe_aliased("#", f"#llvm.di_file<\"f{k}.c\" in \"/\">")
        own = f"#llvm.di_composite_type<recId = distinct[{10 + k}]<>, isRecSelf = true>"
        member = f"#llvm.di_derived_type<tag = DW_TAG_member, baseType = {own}>"
        record = self.maybe_aliased("#", f"#llvm.di_composite_type<recId = distinct[{10 + k}]<>, "
                                         f"tag = DW_TAG_structure_type, elements = {member}>")
        return self.maybe_aliased("#", f"#llvm.di_subprogram<id = distinct[{20 + self.some()}]<>, "
                                       f"scope = {record}, file = {file}>")

    def attribute(self, depth=0):
        simple = [self.map, self.distinct, self.resource, self.scope,
                  lambda: f"affine_set<(d0) : (d0 >= {self.some()})>",
                  lambda: "\"#map distinct[0]<> dense_resource<w9>\"",
                  lambda: f"dense<[{self.some()}, 2, 3]> : tensor<3xi8>"]
        nested = [lambda: f"[{self.attribute(depth + 1)}, {self.attribute(depth + 1)}]",
                  lambda: f"{{k = {self.attribute(depth + 1)}}}",
                  lambda: self.type(depth + 1),
                  lambda: f"loc({self.location(depth + 1)})"]
        return self.maybe_aliased("#", self.one_of(*simple, *(nested if depth < 2 else [])))

    def location(self, depth=0):
        simple = [lambda: f"\"f.c\":{self.some()}:1", lambda: "unknown"]
        nested = [lambda: f"\"name\"({self.location(depth + 1)})",
                  lambda: f"callsite({self.location(depth + 1)} at {self.location(depth + 1)})",
                  lambda: f"fused<{self.attribute(depth + 1)}>[{self.location(depth + 1)}]"]
        return self.one_of(*simple, *(nested if depth < 2 else []))

    def at(self):
        """What may follow an op or an argument."""
        if (chance := self.rng.random()) < 0.3:
            return ""
        text = f"loc({self.location()})"
        if chance < 0.6:
            return " " + text
        self.late.append(f"#l{len(self.late)} = {text}\n")
        return f" loc(#l{len(self.late) - 1})"

    def tag(self):
        return f"{{a.b = {self.attribute()}}}"

    def function(self, name):
        type = self.type()
        return (f"func.func @{name}(%a: {type} {self.tag()}{self.at()}, %i: index) {{\n"
                f"  %0 = affine.apply {self.map()}(%i, %i, %i){self.at()}\n"
                f"  %1 = \"ub.poison\"() {self.tag()} : () -> {self.type()}{self.at()}\n"
                f"  cf.br ^next(%a : {type})\n"
                f"^next(%b: {type}{self.at()}):\n"
                f"  return{self.at()}\n}}")

    def op(self, depth):
        self.symbols += 1
        name = f"s{self.symbols}"
        simple = [
            lambda: self.function(name),
            lambda: f"func.func private @{name}({self.type()} {self.tag()}) -> "
                    f"({self.type()} {self.tag()})",
            lambda: f"func.func private @{name}() attributes {self.tag()}"]
        nested = [
            lambda: f"builtin.module @{name} attributes {self.tag()} {{\n{self.ops(depth + 1)}}}",
            lambda: f"gpu.module @{name} {{\n{self.ops(depth + 1)}}}",
            lambda: f"\"builtin.module\"() ({{\n{self.ops(depth + 1)}}}) {self.tag()} : () -> ()"]
        return self.one_of(*simple, *simple, *(nested if depth < 3 else [])) + self.at() + "\n"

    def ops(self, depth):
        return "".join(self.op(depth) for _ in range(self.rng.randrange(1, 5)))

    def text(self):
        body = self.ops(0)
        if self.rng.random() < 0.5:
            body = f"module attributes {self.tag()} {{\n{body}}}{self.at()}\n"
        blobs = [f"{key}: \"0x01000000{self.rng.randbytes(2).hex()}\""
                 for key in sorted(self.blobs)]
        sections = ["dialect_resources: {builtin: {\n" + ",\n".join(blobs) + "}}"]
        if self.rng.random() < 0.2:
            sections.append("external_resources: {mine: {a: true, b: \"0x0100000001\"}}")
        return "".join([*self.early, body, *self.late, "{-#\n", ",\n".join(sections), "\n#-}\n"])


first, count = map(int, sys.argv[1:])
seeds = range(first, first + count)
print("\n// -----\n".join(Module(random.Random(seed)).text() for seed in seeds))
