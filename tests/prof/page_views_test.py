"""The page keeps its view in its address, explains its figures, and shows what a trace has."""

import os
import subprocess
import sys

from page_support import BUILD, HELPERS, MAINS, XYZ, PageCase, dynamic
from support import loop, span, trace

FIFTEEN = trace(*loop(1, 0, [100] * 15, map(str, range(15))), cpus=2)
LONG = "_ZN" + "4llvm" * 60 + "Tail42"


class Views(PageCase):
    def state(self):
        return [self.call("view"), self.details(), self.matches(), self.call("texts", "#predicted"),
                self.browser.evaluate('[byId("search").value, byId("cores").value]')]

    def choose_fewer_workers(self):
        self.browser.evaluate('byId("cores").focus()')
        self.browser.press("ArrowUp")

    def test_back_shows_the_prediction_for_the_number_shown(self):
        self.open(FIFTEEN, "-j5")
        self.choose_fewer_workers()
        before = self.state()
        self.click("#functions button", "@3")
        self.choose_fewer_workers()
        self.browser.go(-1)
        self.browser.go(-1)
        self.assertEqual(self.state(), before)
        self.assertRegex(before[3][0], "^400.000 ms")

    def test_back_returns_to_the_earlier_search(self):
        self.open(MAINS)
        self.search("loop")
        self.browser.press("Enter")
        before = self.state()
        self.search("sccp")
        self.browser.go(-1)
        self.assertEqual(self.state(), before)
        self.assertEqual(before[2], ["cse @main_loop"])

    def test_a_reload_keeps_the_view(self):
        self.open(MAINS, "-j4")
        for step in [lambda: self.search("cse main"), self.choose_fewer_workers,
                     lambda: self.click("#critical button", "cse on @main_loop"),
                     lambda: self.click("#functions button", "@main"),
                     lambda: self.click("#passes button", "sccp"), lambda: self.click("#zoom-in")]:
            step()
            self.browser.settle()
            before = self.state()
            self.browser.reload()
            self.browser.evaluate(HELPERS)
            self.assertEqual(self.state(), before)

    def test_a_damaged_address_gives_the_first_view(self):
        self.open(XYZ)
        first = self.state()
        self.browser.evaluate('location.hash = "start=x&length=1e999&span=length&workers=-3"')
        self.browser.settle()
        self.assertEqual(self.state(), first)

    def test_a_long_name_is_one_piece(self):
        self.open(trace(*loop(1, 0, [50, 10], [LONG, "short_name"])), width=400)
        self.browser.settle()
        for name in LONG, "short_name":
            self.assertEqual(self.browser.evaluate(f"""(() => {{
              getSelection().selectAllChildren(byId("functions").tHead);
              find("@{name}");
              const {{ anchorNode, focusNode }} = getSelection();
              return [getSelection().toString(), anchorNode === focusNode,
                      anchorNode.parentNode.closest("table").id]; }})()"""),
                             [f"@{name}", True, "functions"])
        self.assertEqual(self.browser.evaluate("""[...byId("functions").querySelectorAll(".link")]
          .map((node) => getComputedStyle(node, "::after").content)"""), ['"Tail42"', "none"])

    def test_every_label_finds_its_spans(self):
        names = ["two words", 'a"b', "x on y", "@at", "m::f"]
        self.open(trace(*loop(1, 0, [10] * 5, names), dynamic("two words", 50, 10, 0),
                        span("pipeline", "func.func", 60, 5, op="func.func", symbol="x on y"),
                        span("phase", "before MLIR's passes", 70, 5),
                        span("llvm", "a on b", 80, 5)))
        for label in set(self.browser.evaluate("timeline.spans.map(labelOf)")):
            self.search(label)
            self.assertIn(label, self.browser.evaluate("timeline.matches.map(labelOf)"))
        self.search("dynamic pipeline @two wo")
        self.assertEqual(self.call("texts", "#matches"), ["1 span"])

    def test_names_can_be_read_in_a_narrow_window(self):
        passes = [span("pass", "canonicalize", 0, 12345, ops_before=1234567, ops_after=1234567,
                       whole="it is not vetted")]
        for document in trace(*passes, *loop(1, 12345, [1000], ["main"])), BUILD:
            self.open(document, width=400)
            widths = self.browser.evaluate("""[...document.querySelectorAll("td.name, td.prose")]
              .filter((cell) => cell.offsetParent).map((cell) => cell.offsetWidth)""")
            self.assertGreater(min(widths), 150)
            self.assertEqual(self.browser.evaluate("""
                [...document.querySelectorAll("html, section")]
              .filter((node) => node.scrollWidth > node.clientWidth).length"""), 0)


class Explanations(PageCase):
    def test_a_row_and_its_spans_agree(self):
        self.open(trace(span("pass", "inline", 0, 100), span("pass", "cse", 10, 70)))
        self.click("#passes button", "inline")
        self.assertIn("30.000 ms", self.call("texts", "#passes td"))
        self.assertEqual(self.call("texts", "#sum"),
                         ["Their own time, without the spans inside them, is 30.000 ms."])
        self.assertIn("100.000 ms at 0.000 ms, own time 30.000 ms", self.details()[1])

    def test_why_a_pass_ran_whole_and_what_would_help(self):
        self.open(trace(
            span("pass", "lower", 0, 40, whole="it is not vetted", declare="pass lower splits"),
            span("pass", "cse", 40, 30, whole="splitting is off", split_by="auto-split"),
            span("pass", "dce", 70, 20, whole="it reads all symbols", limit="it reads all symbols"),
            span("pass", "sccp", 90, 10, shards=4)))
        reasons = ["It ran whole, since it is not vetted. If it holds, use "
                   "--declare='pass lower splits'.",
                   "It ran whole, since splitting is off. Use --auto-split=true.",
                   "It ran whole, since it reads all symbols. No declaration would help.",
                   "It was split into 4 shards."]
        self.assertEqual(self.call("texts", "#modules td.prose"), reasons)
        self.click("#modules button", "lower")
        self.assertEqual(self.details()[2], reasons[0])

    def test_a_simulated_trace_says_so_throughout(self):
        self.run_tool("braid-prof", "simulate", self.save(FIFTEEN), "-j4", "--trace=four.json")
        self.open((self.folder / "four.json").read_bytes())
        self.assertNotIn("traced", self.browser.evaluate("document.body.innerText"))
        for selector in "title", "h1", "#totals", "#timeline-title", "#predicted":
            self.assertIn("simulated", self.call("texts", selector)[0].lower())

    def test_warnings_of_load_and_of_too_many_workers_are_in_view(self):
        self.open(trace({**span("pass", "cse", 0, 200), "tdur": 100000}, cpus=2), "-j8")
        self.assertRegex(self.call("texts", "#warning")[0], "a CPU only 50% of the time")
        self.assertIn("past the machine's 2 cores", self.call("texts", "#predicted ~ #doubt")[0])
        self.assertEqual(self.browser.evaluate(
            '["warning", "doubt"]'
            '.map((id) => byId(id).getBoundingClientRect().bottom < innerHeight)'),
            [True, True])

    def test_the_tab_is_named_for_the_input(self):
        (self.folder / "solver.mlir").write_text("module {}")
        self.run_tool("braid-opt", "./solver.mlir", "--trace=run.json")
        self.open((self.folder / "run.json").read_bytes())
        self.assertEqual(self.call("texts", "head title"),
                         ["solver.mlir \u2013 trace.json \u2013 Braid profile"])

    def test_the_bound_is_beside_the_prediction(self):
        self.open(FIFTEEN, "-j4")
        self.assertEqual(self.call("texts", "#bound"), [
            "No schedule could take less than 375.000 ms. "
            "This one takes 1.07\u00d7 that lower bound."])

    def test_the_jobs_of_an_object(self):
        self.run_tool("braid-opt", "--emit-object", "--object-parts=2", "--trace=run.json",
                      "-o", "o",
                      stdin="llvm.func @f() { llvm.return }\nllvm.func @g() { llvm.return }")
        self.open((self.folder / "run.json").read_bytes())
        self.assertEqual(sorted(self.call("texts", "#jobs button")), ["@f", "@g"])
        self.assertNotIn("0.000 ms", self.call("texts", "#jobs td"))
        self.click("#jobs button", "@g")
        self.assertEqual(self.details()[0], "task")

    def test_a_shrunk_race_has_a_column_for_each_task(self):
        plugins = os.environ["BRAID_TEST_PLUGINS"]
        self.run_tool("braid-opt", f"--load-braid-plugin={plugins}/races.so",
                      "-p=builtin.module(func.func(test-event{name=a},test-event{name=b}),"
                      "test-judge{order=a@f+a@g+b@f})", "--check-determinism", "--trace=race.json",
                      stdin="func.func @f() { return }\nfunc.func @g() { return }", status=1)
        self.open((self.folder / "race.json").read_bytes())
        self.assertRegex(self.call("texts", "#race-text")[0], "@g ran while .* @f was under way")
        first, second, third = self.browser.evaluate(
            '[...byId("race").children].map((step) => [step.offsetLeft, step.offsetTop])')
        self.assertTrue(first[0] == third[0] < second[0] and first[1] < second[1] < third[1])

    def test_the_page_works_in_the_frame_of_a_notebook(self):
        if os.environ["BRAID_TEST_SANITIZERS"]:
            self.skipTest("Python cannot load this library")
        script = "import braid, sys; print(braid.Trace(sys.argv[1])._repr_html_())"
        frame = subprocess.check_output([sys.executable, "-Bc", script, self.save(BUILD)],
                                        text=True)
        page = self.folder / "notebook.html"
        page.write_text(frame.replace('sandbox="allow-scripts"', ""))  # so that we can look in
        self.browser.open(page)
        self.assertEqual(self.browser.evaluate("""new Promise((done) => {
          const frame = document.querySelector("iframe");
          frame.onload = () => {
            frame.contentDocument.querySelector("#functions button").click();
            done([frame.contentDocument.getElementById("command").textContent, history.length]);
          };
          frame.contentDocument.querySelector("#compiles a").click();
        })"""), ["fc -c src/b.f90", self.browser.evaluate("history.length")])
