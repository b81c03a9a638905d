"""Usage: awkward_modules.py FIRST_SEED COUNT

Prints a module for each seed, between split markers, written to mislead a scanner. About one in
four is then damaged.
"""

import random
import sys

ALIASES = """#map = affine_map<(d0) -> (d0 + 1)>
#set = affine_set<(d0) : (d0 >= 0)>  // } {
!pair = !llvm.struct<"pair", (i32, i32)>
#nested = [#map,
  "a.b(",
  #set]
  #indented = dense<[1, 2]> : tensor<2xi8>
"""

OPS = [
    "func.func @f{n}(%x: i32) -> i32 {{\n  %0 = arith.addi %x, %x : i32\n  return %0 : i32\n}}",
    "func.func private @f{n}(i32)",
    "func.func private @f{n}(\nf32)\n  -> f32\n  attributes {{note = \"}}\\\"\\\\\"}}",
    "func.func @f{n}()\n{{\nfunc.return\n}}",
    "func.func @f{n}() {{ return }} func.func @g{n}() {{ return }} // )",
    "// }}\n// func.func @hidden() {{\nfunc.func @f{n}() {{ return }}",
    "\"func.func\"() <{{function_type = () -> (), sym_name = \"f{n}\"}}> ({{\n"
    "\"func.return\"() : () -> ()\n}}) : () -> ()",
    "module @m{n} {{\nfunc.func @a() {{ return }}\nfunc.func @b() {{ return }}\n}}",
    "module @m{n} attributes {{\n a.b = {{\n c.d}} }}\n{{\nfunc.func private @a()\n"
    "func.func private @b() }} func.func private @f{n}()",
    "gpu.module @m{n} {{\nbuiltin.module {{\nmodule {{}}\n}}\ngpu.func @a() {{\ngpu.return\n}}\n}}",
    "module {{\n%0 = arith.constant 0 : i1\nfunc.func private @a()\nfunc.func private @b()\n}}",
    "memref.global @g{n} : memref<1xi8> = dense<1>",
    "func.func @f{n}(%x: f32) {{\n\t%0 = math.exp %x : f32\n\treturn\n}} loc(\"é//\":1:2)",
    "func.func @f{n}() attributes {{gpu.tag, \"tosa.tag\"}} {{ return }}",
    "llvm.func @f{n}(!llvm.struct<\"shared\", (i8, ptr)>)",
    # These gain aliases, at several depths, when they are printed.
    "func.func private @f{n}() attributes {{a = affine_map<(d0) -> (d0 + {k})>, b = \"#map\"}}",
    "func.func private @f{n}(memref<4xi8, affine_map<(d0) -> (d0 * {k} + {n})>>)",
    "func.func private @f{n}() attributes {{s = affine_set<(d0) : (d0 >= {k})>}}",
    "func.func private @f{n}(tuple<" + "i1, " * 16 + "i{k}>)",
    "llvm.func @f{n}() attributes {{t = #llvm.tbaa_type_desc<id = \"t{n}\", members = {{<"
    "#llvm.tbaa_type_desc<id = \"t{k}\", members = {{<#llvm.tbaa_root<id = \"r\">, 0>}}>, 0>}}>}}",
]
OPS_WITH_ALIASES = [
    "func.func @f{n}(%i: index) {{\n  %0 = affine.apply #map(%i)\n  return\n}}",
    "func.func private @f{n}(!pair) attributes {{a = #nested, b = #indented}}",
    "func.func @f{n}() {{\n  return loc(#later)\n}} loc(#latest)",
]
RARE_OPS = [
    "%top = arith.constant {n} : i32",
    "func.func private @f{n}() attributes {{id = distinct[0]<>}}",
    "memref.global @g{n} : memref<1xi8> = dense_resource<blob>",
    "llvm.func @f{n}(!llvm.struct<\"shared\", (i{n})>)",
    "#late{n} = 1",
    "#m{n} = affine_map<() -> ({k})>\nfunc.func private @f{n}() attributes {{a = #m{n}}}",
    "{{-#\ndialect_resources: {{builtin: {{blob: \"0x010000000{k}\"}}}}\n#-}}",
    "{{-# external_resources: {{mine: {{k{n}: true}}}} #-}}",
    "^block{n}:",
]
HEADERS = [
    ("", ""),
    ("module {\n", "}\n"),
    ("module attributes {a.b = affine_map<(d0) -> (d0 + 3)>} {\n", "}\n"),
    ("builtin.module @top attributes {a.b = \"{\",\n  c.d = {e}\n} {  // x\n\n", "} loc(\"m\")\n"),
    ("\"builtin.module\"() ({\n", "}) : () -> ()\n"),
    ("module {\nfunc.func private @first()\n}\n", ""),
]


def damage(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(["", "}", "{", "\"", "\n", "%x", "//", "\r"]) + text[at + 1:]


def module(rng):
    with_aliases = rng.random() < 0.4
    choices = OPS + (OPS_WITH_ALIASES if with_aliases else [])
    forms = [rng.choice(RARE_OPS if rng.random() < 0.08 else choices)
             for _ in range(rng.randrange(1, 14))]
    ops = [form.format(n=n, k=rng.randrange(1, 5)) for n, form in enumerate(forms, 1)]
    opening, closing = rng.choice(HEADERS)
    text = opening + "\n".join(ops) + "\n" + closing
    if with_aliases:
        text = ALIASES + text + "#later = loc(\"x\":3:4)\n#latest = loc(fused[#later, \"y\"])\n"
    if rng.random() < 0.1:
        text = text.replace("\n", "\r\n")
    return damage(text, rng) if rng.random() < 0.25 else text


first, count = map(int, sys.argv[1:])
print("\n// -----\n".join(module(random.Random(seed)) for seed in range(first, first + count)))
