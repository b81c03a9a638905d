"""Declarations, the advice to make them and their check, in a driver and under braid-exec."""

import json
import re
import shlex
import shutil
import unittest

from support import COMPILER, PROGRAMS, ROOT, Case

PLUGIN = [f"--load-{kind}-plugin={PROGRAMS / 'stranger.so'}" for kind in ("dialect", "pass")]
NAMELESS = "(anonymous namespace)::Nameless"
LOCAL = "--declare=dialect stranger, fir rewrites-locally"
PASSED = r"\d+ schedules gave the result of a serial run\..*"


def functions(count, steps):
    body = "".join(f"  %v{i + 1} = arith.addi %v{i}, %v0 : i32\n" for i in range(steps))
    return "".join(f'func.func @f{i}(%v0: i32) -> i32 {{\n  "stranger.marker"() : () -> ()\n'
                   f'  "fir.marker"() : () -> ()\n{body}  return %v{steps} : i32\n}}\n'
                   for i in range(count))


class EitherWay:
    """A subclass says how Braid's flags and the compiler's make a command."""

    maxDiff = None

    def compile(self, pipeline, *flags, source=functions(6, 3)):
        (self.folder / "in.mlir").write_text(source)
        return self.outcome(*self.command(["-j2", "--trace=trace.json", *flags], [
            *PLUGIN, "in.mlir", f"--pass-pipeline=builtin.module({pipeline})"]))

    def decisions(self, pipeline, *flags):
        """For each pass on the module, why it ran whole, or None."""
        status, _, errors = self.compile(pipeline, "--auto-split=always", *flags)
        self.assertEqual((status, errors), (0, ""))
        return {span["name"]: span["args"].get("whole") for span in self.spans("pass")}

    def turns(self, *flags):
        self.assertEqual(self.compile("func.func(stranger-nameless)", *flags)[::2], (0, ""))
        return sum(span["args"].get("turns", 0) for span in self.spans("stage"))

    def tips(self):
        return json.loads(self.outcome("braid-prof", "report", "trace.json", "--json")[1])["advice"]

    def test_flangs_names_get_none_of_flangs_facts(self):
        flag = "--declare=dialect stranger rewrites-locally"
        self.assertEqual(self.decisions("cg-rewrite,cse", flag),
                         {"cg-rewrite": "it is not vetted",
                          "cse": "the rewrites of dialect 'fir' may look across functions"})

    def test_the_words_of_a_rule(self):
        for facts, expected in [
                ("splits", "^$"), ("splits keeps-symbols", "^$"),
                ('whole="I say so"', "^I say so$"),
                ("splits unless-ops=x.y, arith.addi", "arith.addi"), ("splits serial", "serially"),
                ("splits required-option=limit=0", "options"),
                ("splits declares=f* declared-as=llvm.func constants=c appends", "f0")]:
            with self.subTest(facts):
                decided = self.decisions("stranger-measure", LOCAL,
                                         f"--declare=pass stranger-measure {facts}")
                self.assertRegex(decided["stranger-measure"] or "", expected)

    def test_a_dialect_can_lose_its_facts(self):
        decided = self.decisions("cse", LOCAL, "--declare=dialect arith unvetted")
        self.assertIn("'arith'", decided["cse"])

    def test_a_pass_is_named_by_its_class(self):
        self.assertEqual(self.turns(), 0)
        for word in "writes-parent", "serial", "on-caller":
            self.assertEqual(self.turns(f'--declare=pass "{NAMELESS}" {word}'), 6)

    def test_a_file_as_it_is_saved(self):
        text = ("# Ours\nversion 1\n\ndialect stranger,\n\tfir rewrites-locally # both\n"
                "pass stranger-measure splits")
        for data in text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r"):
            (self.folder / "my file").write_bytes(data.encode())
            self.assertEqual(self.decisions("stranger-measure", "--declarations=my file"),
                             {"stranger-measure": None})

    def test_a_mistake_in_a_file(self):
        for data, message in [
                (b"pass cse serial", "d:1: expected 'version 1', not 'pass'"),
                (b"\nversion 2", "d:2: expected 1, the only version"),
                (b"version 1\r\npass cse\r\n  seril",
                 "d:3: expected one of writes-parent, .*'seril'"),
                (b"version 1\npass cse\npass sccp serial", "d:3: expected one of .*, not 'pass'"),
                (b"version 1\ndialect scf splits", "d:2: expected one of parses-safely"),
                (b"version 1\npass cse appends\n\n", "d:2: 'appends' must come after 'splits'"),
                (b"version 1\npass cse splits declares=a", "d:2: 'declares' needs 'declared-as'"),
                (b'version 1\npass "cse serial\n', "d:2: expected a name"),
                (b"version 1\npass cse whole", "d:2: 'whole' needs a value"),
                ("version 1".encode("utf-16"), "UTF-16")]:
            with self.subTest(data):
                (self.folder / "d").write_bytes(data)
                status, output, errors = self.compile("cse", "--declarations=d")
                self.assertEqual((status != 0, output), (True, ""))
                self.assertRegex(errors, message)

    def test_an_unknown_name(self):
        (self.folder / "d").write_text("version 1\npass sccp serial\ndialect strangr parses-safely")
        status, _, errors = self.compile("stranger-measure", "--declarations=d",
                                         "--declare=pass stranger-mesure splits")
        self.assertEqual((status, len(errors.splitlines())), (self.status_for_unknown, 2))
        self.assertIn("d:3: there is no dialect 'strangr'; did you mean 'stranger'?", errors)
        self.assertIn("--declare: there is no pass 'stranger-mesure'; did you mean "
                      "'stranger-measure'?", errors)
        for flag in "--serial-passes", "--parent-writing-passes", "--split-passes":
            self.assertIn("'nope'", self.compile("cse", f"{flag}=nope")[2])

    def test_the_check_passes_a_true_declaration(self):
        flags = LOCAL, "--declare=pass stranger-measure splits"
        status, output, errors = self.compile("stranger-measure,cse", "--check-determinism", *flags)
        self.assertEqual((status, output), self.compile("stranger-measure,cse")[:2])
        self.assertRegex(errors, f"^[\\w-]+: {PASSED}\n$")

    def test_the_check_catches_a_false_declaration(self):
        status, output, errors = self.compile("stranger-number", "--check-determinism", LOCAL,
                                              "--declare=pass stranger-number splits")
        self.assertEqual((status, output), (1, ""))
        self.assertRegex(errors, "in.mlir:0:0: error: pass 'stranger-number' .* must not be split")

    def test_the_check_catches_a_missing_declaration(self):
        arguments = "func.func(stranger-mark-parent)", "--check-determinism"
        status, _, errors = self.compile(*arguments)
        self.assertEqual(status, 1)
        self.assertIn("in.mlir:1:1: error: pass 'stranger-mark-parent' on 'func.func' @f0 changed "
                      "IR outside that op", errors)
        status, _, errors = self.compile(*arguments,
                                         "--declare=pass stranger-mark-parent writes-parent")
        self.assertEqual(status, 0)
        self.assertRegex(errors, PASSED)

    def lifted(self):
        """What the trace shows to have run in parallel, or been skipped."""
        return ({span["name"] for span in self.spans("pass") + self.spans("stage")
                 if "shards" in span["args"]}
                | {span["name"] for span in self.spans("phase")
                   if span.get("args", {}).get("path") == "parallel"}
                | {"verify" for span in self.spans("verify") if span["args"].get("skipped")})

    def test_following_the_advice_lifts_each_limit(self):
        large = functions(20, 120)
        pipeline = "stranger-measure,stranger-nameless,stranger-add,canonicalize,symbol-dce"
        expected = self.compile(pipeline, source=large)
        self.assertEqual(self.lifted(), set())
        tips = [tip for tip in self.tips() if tip["kind"].startswith("declare")]
        gains = {}
        for tip in tips:
            self.assertIn("--check-determinism", tip["text"])
            self.assertEqual(shlex.split(tip["text"].partition(" Use ")[2][:-1]), tip["flags"])
            self.assertEqual(self.compile(pipeline, *tip["flags"], source=large), expected)
            key = tip["flags"][0].removeprefix("--declare=") if tip["kind"] == "declare" else "all"
            gains[key] = self.lifted()
        local = "dialect fir,stranger rewrites-locally"
        wanted = {local: {"canonicalize"},
                  f"pass stranger-measure splits {local}": {"canonicalize", "stranger-measure"},
                  f'pass "{NAMELESS}" splits {local}': {"canonicalize", NAMELESS},
                  "dialect fir,stranger verifies-locally": {"verify"}, **self.advice_on_text}
        self.assertEqual(gains, {**wanted, "all": set().union(*wanted.values())})

    def test_the_trace_says_why_nothing_would_help(self):
        self.compile("stranger-add,symbol-dce,func.func(stranger-mark-parent)",
                     "--declare=pass stranger-mark-parent writes-parent", source=functions(20, 120))
        self.assertEqual(
            [span["args"]["limit"] for span in self.spans("pass") + self.spans("stage")
             if "limit" in span["args"]],
            ["it changes the module's attributes or list of children", "it looks across functions",
             "'stranger-mark-parent' may write the module around its op"])


class InDriver(EitherWay, Case):
    status_for_unknown = 1
    advice_on_text = {"dialect fir,stranger parses-safely": {"parse"},
                      "dialect fir,stranger prints-safely": {"print"}}

    def command(self, flags, arguments):
        return ["braid-opt", *flags, *arguments]

    def test_the_output_does_not_replace_the_declarations(self):
        (self.folder / "d").write_text("version 1")
        self.assertEqual(self.compile("cse", "--declarations=d", "-o", "d")[0], 1)
        self.assertEqual((self.folder / "d").read_text(), "version 1")

    def test_a_call_from_c_with_an_unknown_name(self):
        errors = self.compile("cse", f"--load-braid-plugin={PROGRAMS / 'misspelled.so'}")[2]
        self.assertRegex(errors, "(?s)warning: .* pass 'canonicalise'.*warning: .* dialect 'arth'")


class Attached(EitherWay, Case):
    status_for_unknown = 0
    advice_on_text = {}

    def command(self, flags, arguments):
        return ["braid-exec", *flags, "mlir-opt", *arguments]

    def test_a_name_is_unknown_only_if_no_process_has_it(self):
        both = f"mlir-opt --cse </dev/null; {COMPILER} compile; mlir-opt --cse </dev/null"
        errors = self.outcome("braid-exec", "--declare=pass lambda, nope serial",
                              "sh", "-c", both)[2]
        self.assertEqual([line for line in errors.splitlines() if "there is no" in line],
                         ["braid-exec: warning: --declare: there is no pass 'nope'"])

    def test_a_file_that_the_processes_could_not_read_is_refused(self):
        (self.folder / "d").write_text("version 1")
        for flags, message in [("--declarations=<(cat d)", "only once"),
                               ("--declarations=d --trace=d", "would replace")]:
            status, _, errors = self.outcome("bash", "-c", f"braid-exec {flags} {COMPILER} compile")
            self.assertEqual((status, message in errors), (125, True))

    def test_a_linked_program_reports_at_its_end(self):
        status, _, errors = self.outcome(PROGRAMS / "compiler-attached",
                                         "compile", "fork", "compile",
                                         BRAID_FLAGS="--declare='pass lambda, nope serial'")
        self.assertEqual((status, errors.count("there is no")), (0, 1))
        self.assertTrue(errors.endswith("warning: --declare: there is no pass 'nope'\n"))

    def test_the_program_sees_nothing_of_the_check(self):
        status, output, errors = self.outcome(COMPILER, "no-threads", "compile", "nest")
        checked = self.outcome("braid-exec", "--check-determinism", COMPILER, "compile", "nest")
        self.assertEqual(checked[:2], (status, output))
        self.assertRegex(checked[2],
                         f"^compiler: {PASSED}\n{re.escape(errors)}compiler: {PASSED}\n$")

    def test_the_check_outlives_a_crash(self):
        status, _, errors = self.compile("func.func(stranger-need-main)", "--check-determinism",
                                         source=functions(40, 1))
        self.assertEqual(status, 1)
        self.assertIn("error: the passes crashed on other threads, but not serially", errors)


@unittest.skipUnless(shutil.which("flang") and shutil.which("tco"), "needs Flang")
class Flang(Case):
    FLAGS = ["braid-exec", "-j2", "--auto-split=always", "--trace=trace.json",
             "--check-determinism=4"]

    def assert_known(self, *command):
        self.assertEqual(self.outcome(*command, "-o", "expected")[0], 0)
        status, _, errors = self.outcome(*self.FLAGS, *command, "-o", "actual")
        self.assertEqual(status, 0)
        self.assertRegex(errors, f"^([\\w-]+: {PASSED}\n)+$")
        self.assertEqual(*((self.folder / name).read_bytes() for name in ("expected", "actual")))
        self.assertIn("cg-rewrite", {span["name"] for span in self.spans("pass")
                                     if "whole" not in span["args"]})
        self.assertTrue(any(span["args"].get("skipped") for span in self.spans("verify")))
        self.assertEqual([span for span in self.spans("pass") + self.spans("phase")
                          if "declare" in span.get("args", {})], [])

    def test_flang(self):
        self.assert_known("flang", "-O2", "-g", "-fopenmp", "-c", ROOT / "docs/examples/heat.f90")

    def test_tco(self):
        self.outcome("flang", "-fc1", "-emit-hlfir", "-O2", ROOT / "docs/examples/heat.f90",
                     "-o", "fir")
        self.assert_known("tco", "fir")
