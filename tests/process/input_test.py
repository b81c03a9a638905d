"""Input as people save it, input that is something else, and input at the limits."""

import gzip
import json
import unittest

from support import ProcessTest, functions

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


def crlf(text):
    return text.replace("\n", "\r\n")


def saved_forms(text):
    forms = [text, "\ufeff" + text, crlf(text), text.replace("  ", "\t"), text.rstrip()]
    return [form.encode() for form in forms + ["\ufeff" + crlf(text).rstrip()]]


def nested(depth, inner=""):
    return "module {\n" * depth + inner + "}\n" * depth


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
        for form in saved_forms(SOURCE):
            for mode in ("false", "always"):
                name = self.save(form, "mon dossier é.mlir")
                arguments = ["-p", PIPELINE, f"--parallel-io={mode}", "-j2"]
                self.opt(name, *arguments, "-o", "sortie é.mlir", "--trace=trace é.json")
                self.assertEqual((self.folder / "sortie é.mlir").read_text(), expected, form)

    def test_split_input_with_expected_errors(self):
        text = "module {}\n// -----\n// expected-error @below {{'nope' is unknown}}\nnope\n"
        for form in saved_forms(text):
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
        for form, cause in [
            (text.encode("utf-16"), "UTF-16"),
            (text.encode("utf-16-le"), "UTF-16"),
            (text.encode("utf-16-be"), "UTF-16"),
            (text[: len(text) // 2], "cut short"),
            (SOURCE, "not a Braid trace"),
            ("", "empty"),
        ]:
            self.assertIn(cause, report(form, 1)[1])


class SomethingElse(InputTest):
    def test_utf16(self):
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            errors = self.refusal(SOURCE.encode(encoding), "--parallel-io=always")
            self.assertIn("is UTF-16", errors)

    def test_compressed(self):
        self.assertIn("is compressed", self.refusal(gzip.compress(SOURCE.encode())))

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

    def test_a_trace_stops_growing(self):
        arguments = ["--trace=t.json", "--trace-limit=1", "-p", "builtin.module(func.func(cse))"]
        self.opt(self.save(functions(20000)), *arguments)
        events, ending, _ = (self.folder / "t.json").read_bytes().partition(b'"braid_counts"')
        self.assertTrue(ending)
        self.assertLess(len(events), (1 << 20) + 1000)
        self.assertIn("size limit", self.finish(self.start("braid-prof", "report", "t.json"))[1])


if __name__ == "__main__":
    unittest.main()
