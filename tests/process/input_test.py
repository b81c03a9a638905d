"""Input as people save it, input that is something else, and input at the limits."""

import gzip
import json
import lzma
import unittest

from support import IS_REFERENCE, PLUGINS, SANITIZED, ProcessTest, functions

SOURCE = """\
// Déjà vu: "(" {
#map = affine_map<(d0) -> (d0)>
func.func @"été"(%x: i32) -> i32 attributes {t.map = #map} {
  %y = arith.subi %x, %x : i32 // naïve
  return %y : i32
}
func.func @plain(%x: i32) -> i32 {
  %y = call @"été"(%x) : (i32) -> i32
  return %y : i32
}
"""
PIPELINE = "builtin.module(func.func(canonicalize{max-iterations=2 top-down=true},cse))"
SPREAD = """builtin.module(
\tfunc.func(
\t\tcanonicalize{max-iterations=2
top-down=true},
  cse
))
"""
LIMIT = 4096
CHAIN_LIMIT, CHAIN_BRACKETS, OPERATORS = 16384, 65536, 16384
# The first alias of a chain, and a link with up to four brackets around "@", the one before.
CHAINS = {
    "array": ("#", "[]", "[[[[@]]]]"),
    "dictionary": ("#", "{}", "{a = {a = {a = {a = @}}}}"),
    "tuple": ("!", "i1", "tuple<tuple<tuple<tuple<@>>>>"),
    "function": ("!", "i1", "() -> (() -> (() -> (() -> (@))))"),
    "encoding": ("!", "i1", "tensor<1xi1, tensor<1xi1, tensor<1xi1, tensor<1xi1, @>>>>"),
    "llvm": ("!", "i1", "!llvm.array<1 x array<1 x array<1 x array<1 x @>>>>"),
    "location": ("#", 'loc("a":1:1)', 'loc(callsite("f" at fused<"m">["n"(@)]))'),
    "debug": ("#", "#llvm.di_null_type",
              "#llvm.di_derived_type<tag = DW_TAG_member, baseType = @>"),
}
WAYS = [["-j1"], ["-j4"], ["-j4", "--parallel-io=false"], ["-j2", "--emit-bytecode"],
        ["-j4", "--parallel-io=always", "--sched-seed=2"]]


def crlf(text):
    return text.replace("\n", "\r\n")


def saved_forms(text):
    forms = [text, "\ufeff" + text, crlf(text), text.replace("  ", "\t"), text.rstrip()]
    return [form.encode() for form in forms + ["\ufeff" + crlf(text).rstrip()]]


def saved_forms_of_ir(text):
    marked = crlf("\ufeff" + text)
    return saved_forms(text) + [marked.encode("utf-16-le"), marked.encode("utf-16-be")]


def varint(value):
    """As bytecode has it, in four bytes."""
    return (value << 4 | 8).to_bytes(4, "little")


def nested_bytecode(depth):
    """Modules in each other, in version 1 of the format. mlir-opt takes too long to write them."""
    def section(number, *contents):
        body = b"".join(varint(each) if isinstance(each, int) else each for each in contents)
        return bytes([number]) + varint(len(body)) + body

    location = b"loc(unknown)\0"
    # The name, a mask for regions, the location; one isolated region, of one block and no value.
    module = varint(0) + b"\x10" + varint(0) + varint(3) + varint(1) + varint(0)
    return b"ML\xEFR" + varint(1) + b"test\0" + b"".join([
        section(0, 2, 7, 8, b"builtin\0module\0"),
        section(1, 1, 0, 0, 1, 1),
        section(2, location),
        section(3, 1, 0, 0, 1, 2 * len(location)),
        section(4, (varint(2) + module) * depth, 0),
    ])


def nested(depth, inner=""):
    return "module {\n" * depth + inner + "}\n" * depth


def chain(length, sigil, first, link, separator="\n"):
    links = (link.replace("@", f"{sigil}a{i}") for i in range(1, length))
    return "".join(f"{sigil}a{i} = {value}{separator}"
                   for i, value in enumerate([first, *links], 1))


def users(*aliases):
    return "".join(f"func.func @u{i}() attributes {{a = {alias}}} {{ return }}\n"
                   for i, alias in enumerate(aliases)) + functions(1500)


class InputTest(ProcessTest):
    def save(self, contents, name="in.mlir"):
        data = contents if isinstance(contents, bytes) else contents.encode()
        (self.folder / name).write_bytes(data)
        return name

    def reference(self, *arguments):
        return self.finish(self.start("mlir-opt", *arguments))[0]

    def refusal(self, contents, *arguments):
        return self.opt(self.save(contents), *arguments, status=1)[1]


class AsSaved(InputTest):
    def test_ir(self):
        expected = self.reference(self.save(SOURCE), "-p", PIPELINE)
        for form in saved_forms_of_ir(SOURCE):
            for mode in ("false", "always"):
                name = self.save(form, "mon dossier é.mlir")
                arguments = ["-p", PIPELINE, f"--parallel-io={mode}", "-j2"]
                self.opt(name, *arguments, "-o", "sortie é.mlir", "--trace=trace é.json")
                self.assertEqual((self.folder / "sortie é.mlir").read_text(), expected, form)

    def test_split_input_with_expected_errors(self):
        text = "module {}\n// -----\n// expected-error @below {{'nope' is unknown}}\nnope\n"
        for form in saved_forms_of_ir(text):
            self.opt(self.save(form), "--split-input-file", "--verify-diagnostics")

    def test_an_empty_file(self):
        expected = self.reference(self.save(""))
        for form in ("", "\ufeff", "\r\n"):
            self.assertEqual(self.opt(self.save(form), "--parallel-io=always")[0], expected)

    def test_pipelines(self):
        name = self.save(SOURCE, "a b.mlir")
        expected = self.opt(name, "-p", PIPELINE, "--dump-pass-pipeline")
        for text in (SPREAD, crlf(SPREAD)):
            self.assertEqual(self.opt(name, "-p", text, "--dump-pass-pipeline"), expected)
        for flag in (f"--pass-pipeline='{SPREAD}'", f"--pass-pipeline={SPREAD}", f'-p\n"{SPREAD}"'):
            for form in saved_forms(f"'{name}'\n{flag}\n--dump-pass-pipeline\n"):
                self.assertEqual(self.opt("@" + self.save(form, "mes options")), expected, form)
        self.opt(name, "--canonicalize=max-iterations=2\ttop-down=true\n")

    def test_traces(self):
        self.opt(self.save(SOURCE), "-p", PIPELINE, "--trace=trace.json")
        text = (self.folder / "trace.json").read_text()

        def report(form, status=0):
            name = self.save(form, "ma trace é.json")
            return self.finish(self.start("braid-prof", "report", name), status)

        expected = report(text)
        self.assertIn("été", expected[0])
        for form in saved_forms(json.dumps(json.loads(text), indent=2) + "\n"):
            self.assertEqual(report(form), expected)
        self.assertIn("is cut off", report(text[: len(text) // 2])[1])
        for form, cause in [
            (text.encode("utf-16"), "UTF-16"),
            (text.encode("utf-16-le"), "UTF-16"),
            (text.encode("utf-16-be"), "UTF-16"),
            (text[:30], "cut short"),
            (SOURCE, "not a Braid trace"),
            ("", "empty"),
        ]:
            self.assertIn(cause, report(form, 1)[1])


class SomethingElse(InputTest):
    def test_other_bytes_than_text(self):
        text = SOURCE.encode()
        for contents, cause in [
            (SOURCE.encode("utf-16-le"), "UTF-16"),
            (SOURCE.encode("utf-16-be"), "UTF-16"),
            (SOURCE.encode("utf-16")[:-1], "not UTF-8"),
            (SOURCE.encode("utf-32"), "not UTF-8"),
            (gzip.compress(text), "compressed"),
            (lzma.compress(text), "compressed"),
            (b"\x28\xB5\x2F\xFD" + text, "compressed"),  # as Zstandard begins
            ((PLUGINS / "crowd.so").read_bytes(), "object file"),
        ]:
            self.assertIn(cause, self.refusal(contents, "--parallel-io=always"))

    def test_text_is_not_taken_for_something_else(self):
        for text in (b"//\xE9t\xE9 in Latin-1\n", b"{-# #-}", '"é.op"() : () -> ()'.encode(),
                     b"DXBC.op"):
            name = self.save(text)
            theirs = self.start("mlir-opt", name, "--allow-unregistered-dialect")
            output, errors = theirs.communicate()
            ours = self.opt(name, "--allow-unregistered-dialect", status=theirs.returncode)
            self.assertEqual((ours[0], ours[1].split("\n")[0]), (output, errors.split("\n")[0]))

    def test_llvm_ir(self):
        function = "define i32 @f() {\n  ret i32 0\n}\n"
        self.finish(self.start("llvm-as", self.save(function), "-o", "f.bc"))
        for text in (
            function,
            "; ModuleID = 'a.c'\n" + function,
            "; note\n%pair = type { i32, i32 }\n@g = global i32 0\n\n" + function,
            (self.folder / "f.bc").read_bytes(),
        ):
            self.assertRegex(self.refusal(text), "is LLVM IR.*mlir-translate --import-llvm")

    def test_cut_off_bytecode(self):
        resource = """
        module attributes {t.a = dense_resource<blob> : tensor<2xi32>} {}
        {-# dialect_resources: {builtin: {blob: "0x400000000100000002000000"}} #-}"""
        for source, version, step in [(SOURCE, 6, 5), (resource, 1, 7)]:
            arguments = ["--emit-bytecode", f"--emit-bytecode-version={version}", "-o", "whole"]
            self.opt(self.save(source), *arguments)
            self.opt("whole")
            whole = (self.folder / "whole").read_bytes()
            for length in range(len(whole) - 1, 0, -step):
                self.assertIn("bytecode is cut off", self.refusal(whole[:length]), length)


class Limits(InputTest):
    def test_a_thousand_levels_work_on_workers(self):
        inner = SOURCE.split("\n", 2)[2].replace("#map", "1")
        name = self.save(functions(1) + nested(999, inner) * 3)
        pipeline = "builtin.module(" * 1000 + "func.func(canonicalize)" + ")" * 1000
        expected = self.reference(name, "-p", pipeline)
        self.assertNotIn("subi", expected)
        for options in (["-j1"], ["-j4", "--sched=static", "--parallel-io=always"]):
            output, _ = self.opt(name, "-p", pipeline, "--trace=t.json", *options)
            self.assertEqual(output, expected)
        self.finish(self.start("braid-prof", "report", "t.json"))

    def test_the_limits_themselves_work(self):
        pipeline = "builtin.module(" * LIMIT + "cse" + ")" * LIMIT
        text = "module {\n" * (LIMIT - 1) + "module {} module {} }\n" * (LIMIT - 1)
        name = self.save(text)
        arguments = ["-j2", "--sched=static", "--emit-bytecode", "-o", "deep", "--trace=t.json"]
        self.opt(name, "-p", pipeline, *arguments)
        self.finish(self.start("sh", "-c", "ulimit -S -s 1024 && braid-prof report t.json"))
        self.assertEqual(self.opt("deep")[0].count("module"), 3 * (LIMIT - 1))

    def test_past_them_the_refusal_is_clear(self):
        many = 200000
        for text in (
            nested(LIMIT + 1),
            nested(many),
            functions(5) + nested(many) + functions(5),
            "module attributes {t.a = " + "[" * many + "]" * many + "} {}",
            "func.func private @f(" + "tuple<() -> " * many + "i1" + ">" * many + ")",
            "!t = " + "tuple< // >\n" * many,
            "!t = " + "!llvm.array<1 x //>\n" * many,
            "!t = " + "tensor<1xi1, dense<-1> : " * many,
            "!i = i1\n!i- = i1\n!t = " + "tuple<tuple<!i->, " * many,
            "!t = " + "tuple<tensor<1xi1, affine_set<(d) : (d >= 0, d > = 0)>>, " * many,
            "#a = " + '["]", ' * many,
        ):
            for mode in ("true", "always"):
                errors = self.refusal(text, f"--parallel-io={mode}", "-j2")
                self.assertRegex(errors, r"^in.mlir:0:0: error: .* more than 4096 levels .*\n$")
        deep = "builtin.module(" * many + ")" * many
        errors = self.refusal("", "@" + self.save("-p " + deep, "flags"))
        self.assertIn("the pipeline nests more than 4096 levels", errors)
        errors = self.refusal(
            f'module {{ module attributes {{braid.pipeline = "{deep}"}} {{}} }}',
            "--braid-dynamic=on=children",
        )
        self.assertIn("the pipeline nests more than 4096 levels", errors)

    def test_brackets_that_do_not_nest_are_not_counted(self):
        text = f'// {"{" * 5000}\nmodule attributes {{t.a = "{"(" * 5000}"}} {{}}\n'
        sets = "".join(f"#s{i} = affine_set<(d0) : (d0 <= {i})>\n" for i in range(5000))
        urls = "module attributes {t.a = #t.url<file://a>} {}\n" * 5000
        self.opt(self.save(sets + text + urls), "--allow-unregistered-dialect")

    @unittest.skipUnless(IS_REFERENCE, "needs an op of MLIR 22")
    def test_a_flat_file_is_never_too_deep(self):
        many = LIMIT + 100
        tile = "omp.tile (%g, %t) ARROW (%l) sizes(%n : i32)\n"
        constraints = ", ".join(f"d < = {i}, d <= {i}, d > = -{i}" for i in range(many))
        for text in (
            "func.func @f(%n: i32, %l: !omp.cli, %g: !omp.cli, %t: !omp.cli) {\n"
            + "".join(tile.replace("ARROW", arrow) * many for arrow in ("<-", "< -", "<//\n-"))
            + "return\n}",
            f"#s = affine_set<(d) : ({constraints})>",
            "func.func private @f(" + "tuple<i1,//<([{\ni1>, " * many + "i1)",
            "module attributes {t.a = #t.url< //a>, t.b = [#t<(a->b)[%c//d]>]} {}\n" * many,
            "".join(f'memref.global @g{i} : memref<i8>= dense<-1> {{a = "\\"<"}}\n'
                    for i in range(many)),
        ):
            for mode in ("false", "always"):
                self.opt(self.save(text), "--allow-unregistered-dialect", f"--parallel-io={mode}",
                         "--mlir-very-unsafe-disable-verifier-on-parsing", "-j2")

    @unittest.skipIf(SANITIZED, "a sanitizer's frames are larger")
    def test_the_longest_chains_of_aliases_work(self):
        for name, (sigil, *links) in CHAINS.items():
            source = self.save(chain(CHAIN_LIMIT, sigil, *links) + users(f"{sigil}a{CHAIN_LIMIT}"))
            outputs = set()
            for way in WAYS:
                with self.subTest(name=name, way=way):
                    self.opt(source, *way, "--cse", "--mlir-print-debuginfo", "-o", "out")
                    if "--emit-bytecode" not in way:
                        outputs.add((self.folder / "out").read_bytes())
            self.assertEqual(len(outputs), 1)

    def test_a_longer_chain_is_refused(self):
        length = CHAIN_LIMIT + 1
        texts = [chain(length, *CHAINS[name]) + users() for name in ("array", "llvm", "debug")]
        texts += [
            users() + f"module {{}} loc(#a{length})\n" + chain(length, *CHAINS["location"]),
            chain(length, *CHAINS["tuple"], separator=" ") + "\n" + users(),
            chain(length, "!", "i1", 'tensor<1xi1,\n"s" : // a comment\n@>') + users(),
            chain(length, "!", "i1", "() -> tuple<@>", separator="\nmodule {}\n"),
        ]
        for text in texts:
            for way in WAYS:
                self.assertRegex(self.refusal(text, *way),
                                 r"^in.mlir:0:0: error: .* chain of more than 16384 aliases, at")
        text = chain(CHAIN_BRACKETS // 1000 + 2, "#", "[]", "[" * 1000 + "@" + "]" * 1000) + users()
        for way in WAYS:
            self.assertIn("more than 65536 levels deep, at line 67", self.refusal(text, *way))

    @unittest.skipIf(SANITIZED, "a sanitizer's frames are larger")
    def test_an_expression_has_a_limit(self):
        def holding(expression):
            return users(f"affine_map<(d)[s] -> ({expression})>", f'"{"-" * 2 * OPERATORS}"')

        for make in (lambda count: "-" * count + "d", lambda count: "d" + " floordiv s" * count):
            for way in WAYS:
                self.opt(self.save(holding(make(OPERATORS))), *way, "-o", "out")
                self.assertIn("more than 16384 operators, at line 1",
                              self.refusal(holding(make(OPERATORS + 1)), *way))

    def test_regions_in_bytecode_have_the_same_limit(self):
        self.assertEqual(self.opt(self.save(nested_bytecode(3)))[0].count("module"), 3)
        self.opt(self.save(nested_bytecode(LIMIT + 1)), "-o", "out")
        for depth in (LIMIT + 2, 1000000):
            for way in ([], ["--no-implicit-module"]):
                self.assertRegex(self.refusal(nested_bytecode(depth), *way),
                                 r"^in.mlir:0:0: error: .* more than 4096 levels deep, at byte")

    def bytecode_of(self, text, *arguments):
        command = 'ulimit -s hard && exec mlir-opt --emit-bytecode -o deep "$@"'
        self.finish(self.start("bash", "-c", command, "-", self.save(text), *arguments))
        return "deep"

    def test_regions_are_found_behind_whatever_an_op_holds(self):
        body = """%a:2, %b = "t.op"(%x, %x) <{p = 1}> {q = 2} : (i1, i1) -> (i1, i1, i1)
            "t.br"(%b, %a#1)[^next] : (i1, i1) -> ()
          ^last(%p: i1 loc("p"), %q: i1 loc(unknown)):
            "t.use"(%late, %q, %late, %b, %a#1) ({}, {"t.use"(%q) : (i1) -> ()})
                : (i1, i1, i1, i1, i1) -> ()
          ^next:
            %late = "t.op"(%x, %b, %a#1) : (i1, i1, i1) -> i1
            "t.br"(%late)[^last] : (i1) -> ()"""
        opening, closing = '"t.op"() ({\n', "}) : () -> ()\n"
        allow = "--allow-unregistered-dialect"
        for version in (0, 2, 3, 4, 6):
            start = body if version == 6 else body.replace("<{p = 1}>", "")
            text = f'%x = "t.op"() : () -> i1\n{opening}{start}{closing}'
            name = self.bytecode_of(text + opening * (LIMIT + 1) + closing * (LIMIT + 1), allow,
                                    f"--emit-bytecode-version={version}")
            self.assertIn("4096 levels deep", self.opt(name, allow, status=1)[1], version)

    @unittest.skipIf(SANITIZED, "a sanitizer's frames are larger")
    @unittest.skipUnless(IS_REFERENCE, "needs the bytecode of MLIR 22")
    def test_chains_in_bytecode_have_limits(self):
        def holding(length, sigil, first, link):
            return chain(length, sigil, first, link) + users(f"{sigil}a{length}")

        def locations(length):  # used from the bottom up, which MLIR reads in linear time
            return chain(length, "#", 'loc("a":1:1)', 'loc("n"(@))') + "".join(
                f"module {{}} loc(#a{i})\n" for i in range(1, length + 1))

        for text in (holding(CHAIN_LIMIT, *CHAINS["debug"]), locations(CHAIN_BRACKETS + 1)):
            for way in WAYS[:2]:
                self.opt(self.bytecode_of(text), *way, "--mlir-print-debuginfo", "-o", "out")
        for text, message in [
            (holding(100000, *CHAINS["debug"]), "chain of more than 16384 attributes"),
            (holding(100000, "!", "i1", "!llvm.array<1 x @>"), "more than 4096 levels"),
            (locations(CHAIN_BRACKETS + 2), "locations nests more than 65536 levels"),
            (chain(100000, "!", "i1", "tuple<@>") + "".join(
                f"func.func private @f{i}(!a{i})\n" for i in range(1, 100000)), "65536 levels"),
        ]:
            self.assertIn(message, self.opt(self.bytecode_of(text), status=1)[1])

    def test_an_op_does_not_link_the_aliases_around_it(self):
        self.opt(self.save("#a0 = 0\n" + "".join(
            f"#a{i + 1} = [{i}]\nfunc.func private @f{i}() attributes {{a = #a{i}}}\n"
            for i in range(CHAIN_LIMIT + 1))))

    def test_a_trace_stops_growing(self):
        arguments = ["--trace=t.json", "--trace-limit=1", "-p", "builtin.module(func.func(cse))"]
        self.opt(self.save(functions(20000)), *arguments)
        events, ending, _ = (self.folder / "t.json").read_bytes().partition(b'"braid_counts"')
        self.assertTrue(ending)
        self.assertLess(len(events), (1 << 20) + 1000)
        self.assertIn("size limit", self.finish(self.start("braid-prof", "report", "t.json"))[1])


if __name__ == "__main__":
    unittest.main()
