"""The page that braid-prof html writes, as a user meets it in headless Chromium."""

from page_support import BUILD, HELPERS, MAINS, PASS_ROW, XYZ, PageCase, dynamic
from support import HERE, ODD_NAMES, compile_of, loop, span, trace


def luminance(color):
    """As WCAG 2 defines it, for #rrggbb."""
    channels = [byte / 255 for byte in bytes.fromhex(color[1:])]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


def contrast(*colors):
    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


class PageTest(PageCase):
    def test_names_stay_text_and_nothing_is_fetched(self):
        self.open(trace(*loop(1, 1, range(11, 18), ODD_NAMES), command="</script><b>"))
        self.assertEqual(self.call("texts", "#functions button"),
                         ["@" + name for name in reversed(ODD_NAMES)])
        self.assertEqual(self.call("texts", "#command"), ["</script><b>"])
        for name in ODD_NAMES:
            self.click("#functions button", "@" + name)
            self.assertEqual(self.details()[0], "cse @" + name)
            self.browser.mouse("Moved", self.call("centerOf", "#timeline", None))
            self.assertEqual(self.call("texts", "img, b, [src], [href]"), [])
        self.assertEqual(self.search("<IMG"), ["cse @" + ODD_NAMES[2]])

    def follow(self, selector, text):
        """Clicks a link that loads the page again."""
        self.browser.leave_by(self.call("centerOf", selector, text))
        self.browser.evaluate(HELPERS)

    def test_a_build_leads_from_its_slowest_compile_to_a_function(self):
        self.open(BUILD)
        self.assertEqual(self.call("texts", "#compiles td")[:5],
                         ["1", "fc src/b.f90", "100.000 ms", "60.0%", "@y"])
        self.assertEqual(self.call("texts", "#build-passes td")[:2], ["cse", "80.000 ms"])
        self.assertEqual(self.browser.evaluate("""[...byId("bars").children].map((row) =>
          [...row.children].map((bar) => [bar.textContent, ...[bar.offsetLeft, bar.offsetWidth]
            .map((pixels) => Math.round(15 * pixels / row.offsetWidth))]))"""),
                         [[["a.f90", 0, 3], ["c.f90", 12, 3]], [["b.f90", 2, 10]]])
        self.follow("#compiles a", "@y")
        self.assertEqual(self.call("texts", "#command"), ["fc -c src/b.f90"])
        self.assertEqual(self.matches(), ["cse @y"])
        self.assertIn("@y", self.details()[0])
        self.follow("#build-link a", "All compiles")
        self.follow(".bar", "c.f90")
        self.assertEqual(self.call("texts", "#command"), ["fc -c c.f90"])

    def test_the_names_in_a_build_stay_text(self):
        names = [*ODD_NAMES, "a&compile=2#b"]
        self.open(trace(*(event for i, name in enumerate(names) for event in
                          compile_of(i + 1, name, 0, 1, [20 - i, 1], 1, [name, "g"])), version=2))
        self.assertEqual(self.call("texts", "#compiles a"),
                         [text for name in names for text in (f"fc {name}", f"@{name}")])
        self.assertEqual(self.call("texts", "img, b, [src]"), [])
        self.follow("#compiles a", "@" + names[-1])
        self.assertEqual(self.matches(), ["cse @" + names[-1]])

    def test_a_trace_of_the_first_release_and_an_empty_one_open(self):
        self.open((HERE / "version1.json").read_bytes())
        self.click("#functions button", "@left")
        self.assertEqual(self.details()[0], "@left")
        self.open(trace())
        self.assertIn("None.", self.call("texts", "#functions + p span"))
        self.click("#timeline")
        self.browser.press("ArrowDown", "Enter")

    def test_a_dynamic_pipeline_links_to_the_pass_that_started_it(self):
        self.open(trace(
            span("pass", "outer", 0, 100), span("pass", "inline", 10, 80),
            span("join", "join", 20, 60, group=1),
            span("task", "task", 30, 40, 1, id=2, group=1, stolen_from=0), dynamic("f", 35, 30, 1),
            span("pass", "bystander", 1, 98, 2), workers=3))
        self.browser.click(self.call("pointAt", 50, 4))
        self.assertEqual(self.details(), [
            "dynamic pipeline @f",
            "dynamic, worker 1, 30.000 ms at 35.000 ms, on the critical path",
            "Started by inline on worker 0"])
        self.click("#details button", "inline")
        self.assertEqual(self.details()[0], "inline")
        self.assertIn("worker 0", self.details()[1])

    def test_the_inliner_started_every_dynamic_pipeline_of_a_real_run(self):
        source = "".join(f"func.func @f{i}() {{ return }}\n" for i in range(8))
        self.run_tool("braid-opt", "--pass-pipeline=builtin.module(inline)", "-j3",
                      "--trace=run.json", stdin=source)
        self.open((self.folder / "run.json").read_bytes())
        self.search("dynamic")
        for _ in range(8):
            self.browser.press("Enter")
            self.assertEqual(self.details()[2], "Started by inline on worker 0")

    def test_a_dynamic_pipeline_on_a_guest_names_the_passes_that_ran_throughout(self):
        self.open(trace(span("pass", "first", 0, 50), span("pass", "second", 50, 40),
                        span("pass", "third", 60, 30, 1), dynamic("f", 10, 10, 1024),
                        dynamic("g", 70, 10, 1024), dynamic("h", 92, 8, 1024), workers=2))
        for ms, origin in [(15, "Started by first on worker 0"),
                           (75, "Started by one of second on worker 0, third on worker 1"),
                           (95, "The trace does not show which pass started it.")]:
            self.browser.click(self.call("pointAt", ms, 2))
            self.assertEqual(self.details()[2], origin)

    def test_a_row_leads_to_exactly_what_it_names(self):
        self.open(MAINS)
        for table, row, matches in [("functions", "@main", ["cse @main", "sccp @main"]),
                                    ("functions", "@Main", ["cse @Main"]),
                                    ("critical", "cse on @main_loop", ["cse @main_loop"]),
                                    ("passes", "sccp", ["sccp @main"])]:
            self.click(f"#{table} button", row)
            self.assertEqual(self.matches(), matches)
            self.assertEqual(self.details()[0], matches[-1])

    def test_a_row_of_the_critical_path_leads_to_the_run_that_is_on_it(self):
        self.open(trace(*loop(1, 0, [30, 50], "fg"), *loop(5, 80, [10, 5], "fh")))
        self.click("#critical button", "cse on @f")
        self.assertEqual(self.matches(), ["cse @f"])
        self.assertIn("10.000 ms at 80.000 ms, on the critical path", self.details()[1])

    def test_searches_as_people_type_them(self):
        self.open(MAINS)
        main = ["cse @main", "sccp @main"]
        for text, matches in {
            "@main": main, " @main ": main, '@"main"': main, "@main_": ["cse @main_loop"],
            "cse @main": main[:1], "@main CSE": main[:1], "cse on @main": main[:1],
            "sccp main": main[1:], "@cse": [], "sccp loop": [],
            "cse main": ["cse @Main", "cse @domain", "cse @main", "cse @main_loop"],
        }.items():
            self.assertEqual(self.search(text), matches, text)
        self.browser.press("Enter", "Enter")
        self.assertEqual(self.details()[0], "cse @domain")
        self.assertEqual(self.call("texts", "#matches"), ["2 of 4 spans"])

    def test_a_nested_function_is_found_by_either_name(self):
        self.open(trace(span("pipeline", "builtin.module", 0, 30, op="builtin.module", symbol="m"),
                        *loop(1, 1, [10, 10], ["f", "ff"])))
        for text in ["@f", "@m::f", "@m::@f"]:
            self.assertEqual(self.search(text), ["cse @m::f"], text)

    def test_the_tooltip_goes_when_the_view_changes(self):
        self.open(XYZ)
        point = self.call("pointAt", 50, PASS_ROW)
        self.browser.click(point)
        for change, view in [(lambda: self.browser.wheel(point, -277), [25, 50]),
                             (lambda: self.browser.press("-"), [0, 100]),
                             (lambda: self.browser.go(-1), [0, 100])]:
            point["x"] += 1
            self.browser.mouse("Moved", point)
            self.assertEqual(self.tooltip(), "cse @y\npass, worker 0, 30.000 ms at 30.000 ms")
            change()
            self.assertEqual((self.tooltip(), self.call("view")), (None, view))

    def test_details_by_keyboard(self):
        self.open(XYZ)
        self.browser.evaluate('byId("reset").focus()')
        self.browser.press("Tab", "ArrowDown", "ArrowDown", "ArrowLeft", "ArrowDown")
        self.assertEqual(self.details()[0], "cse @y")
        self.browser.press("ArrowRight", "Enter")
        self.assertEqual(self.details(),
                         ["cse @z", "pass, worker 0, 40.000 ms at 60.000 ms, on the critical path"])
        self.assertEqual(self.call("view"), [50, 50])
        self.browser.press("ArrowLeft", "ArrowLeft")
        self.assertEqual((self.details()[0], self.call("view")), ("cse @x", [0, 50]))
        self.browser.press("Escape", "ArrowRight")
        self.assertEqual((len(self.details()), self.call("view")), (1, [10, 50]))

    def test_details_by_tap(self):
        self.open(XYZ, width=380, touch=True)
        self.browser.tap(self.call("pointAt", 45, PASS_ROW))
        self.assertEqual((self.details()[0], self.tooltip()), ("cse @y", None))

    def test_back_and_forward_return_to_each_view(self):
        def state():
            return [self.call("view"), self.details(), self.matches(),
                    self.browser.evaluate('byId("search").value')]

        self.open(XYZ)
        states = [state()]
        for step in [lambda: self.click("#functions button", "@x"),
                     lambda: self.browser.press("-", "-"),
                     lambda: self.click("#critical button", "cse on @z"),
                     lambda: self.click("#reset")]:
            step()
            self.assertNotIn(state(), states)
            states.append(state())
        for direction, expected in [(-1, states[-2::-1]), (1, states[1:])]:
            for each in expected:
                self.browser.go(direction)
                self.assertEqual(state(), each)

    def test_a_drag_moves_the_view_and_selects_nothing(self):
        self.open(XYZ)
        self.click("#zoom-in")
        start, end = (self.call("pointAt", ms, PASS_ROW) for ms in (50, 40))
        self.browser.mouse("Pressed", start, button="left", clickCount=1)
        self.browser.mouse("Moved", end, button="left", buttons=1)
        self.browser.mouse("Released", end, button="left", clickCount=1)
        self.assertEqual((self.call("view"), len(self.details())), ([35, 50], 1))

    def test_the_prediction_for_a_chosen_number_of_workers(self):
        self.open(trace(*loop(1, 0, [100] * 15, map(str, range(15)))), "-j5")
        sentence = ("{} ms, a speedup of {}\u00d7 over the 1,500.000 ms predicted for 1 worker. "
                    "The traced run took 1,500.000 ms on 1 worker.")
        self.assertEqual(self.call("texts", "#predicted"), [sentence.format("300.000", "5.00")])
        self.browser.evaluate('byId("cores").focus()')
        self.browser.press("ArrowUp", "ArrowUp")
        self.assertEqual(self.call("texts", "#cores :checked"), ["3 workers"])
        self.assertEqual(self.call("texts", "#predicted"), [sentence.format("500.000", "3.00")])
        self.assertEqual(len(self.call("texts", "#curve circle")), 9)

    def test_labels_are_legible_and_idle_time_is_the_faintest(self):
        self.open(trace(span("sleep", "sleep", 0, 10), span("stage", "stage", 10, 10),
                        span("pass", "broken", 20, 5, failed=1),
                        *(span("pass", f"p{i}", 30 + 10 * i, 10) for i in range(12))))
        for scheme in ("dark", "light"):
            self.browser.call("Emulation.setEmulatedMedia",
                              features=[{"name": "prefers-color-scheme", "value": scheme}])
            calls = self.call("frame")
            colors = {text: (fill, ink)
                      for (_, _, fill), (method, text, ink) in zip(calls, calls[1:])
                      if method == "fillText" and " " not in text}
            self.assertEqual(len({fill for fill, _ in colors.values()}), 14)
            for label, pair in colors.items():
                self.assertGreaterEqual(contrast(*pair), 4.5, (scheme, label))
            panel = self.browser.evaluate('new Painter(timeline).theme("panel")')
            self.assertEqual(luminance(panel) < 0.5, scheme == "dark")
            self.assertEqual(min(colors, key=lambda label: contrast(colors[label][0], panel)),
                             "sleep")

    def test_tables_have_headings_and_say_what_they_hold_back(self):
        def functions():
            return (len(self.call("texts", "#functions tbody tr")),
                    self.browser.evaluate('document.querySelector("#functions + p").innerText'))

        document = trace(*loop(1, 0, [1] * 120, map(str, range(120))))
        self.open(document, "--top=3")
        for table in ("advice", "critical", "passes", "functions", "workers"):
            self.assertEqual(len(self.call("texts", f"#{table} th")),
                             len(self.call("texts", f"#{table} tbody tr:first-child td")))
        self.assertEqual(functions(), (3, "3 of 120 rows Show 100 more"))
        self.click("#functions + p button")
        self.assertEqual(functions(), (103, "103 of 120 rows Show 17 more"))
        self.click("#functions + p button")
        self.assertEqual(functions()[0], 120)
        self.assertEqual(self.call("texts", "#functions + p:not([hidden])"), [])
        self.open(document, "--top=0")
        self.assertEqual(functions()[0], 120)

    def test_op_counts_are_in_the_details_and_the_table(self):
        self.open(trace(span("phase", "parse", 0, 10),
                        span("pass", "cse", 10, 30, ops_before=1200, ops_after=900),
                        span("pass", "cse", 40, 20, ops_before=1, ops_after=1)))
        self.click("#passes button", "cse")
        self.browser.evaluate("timeline.select(timeline.spans[1])")
        self.assertIn("1,200 ops before and 900 after", self.details()[1])
        self.assertEqual(self.call("texts", "#passes td:nth-child(n + 4)")[:4],
                         ["1,201", "901", "", ""])

    def test_memory_is_drawn_if_it_was_sampled(self):
        self.open(XYZ)
        self.assertEqual(self.browser.evaluate('byId("memory-section").offsetHeight'), 0)
        samples = [{"ph": "C", "name": "allocated bytes", "ts": time,
                    "args": {"value": (7 if time == 25010 else 2) << 20}}
                   for time in range(100000, 0, -10)]
        self.open(trace(span("phase", "parse", 0, 100), *samples))
        self.assertEqual(self.call("texts", "#peak"), ["From 0 to a peak of 7.0 MiB at 25.010 ms."])
        points = self.browser.evaluate(
            'Array.from(document.querySelector("#memory polyline").points, ({ x, y }) => [x, y])')
        self.assertEqual((len(points), points), (400, sorted(points)))
        self.assertEqual(min(points, key=lambda point: point[1]), points[100])

    def test_numbers_keep_their_format(self):
        self.open(trace(*loop(1, 0, [12000, 30, 0.004] + [0.001] * 1200, map(str, range(1203)))),
                  "--top=3")
        self.assertEqual(self.call("texts", "#functions td:nth-child(2)"),
                         ["12,000.000 ms", "30.000 ms", "0.004 ms"])
        self.assertEqual(self.call("texts", "#workers td"),
                         ["worker 0", "12,031.204 ms", "100.0%", "1,203", "0"])

    def test_long_names_keep_the_layout(self):
        name = "_ZN" + "4llvm" * 400
        document = trace(*loop(1, 0, [50, 10], [name, "f"]), span("pass", name, 60, 40),
                         command=name)
        for width in (360, 900, 1400):
            self.open(document, width=width)
            self.browser.mouse("Moved", self.call("pointAt", 25, PASS_ROW))
            self.assertIn("\u2026", self.tooltip())
            self.assertTrue(self.browser.evaluate("""(({ left, right, top, bottom }) =>
              left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight)(
                byId("tooltip").getBoundingClientRect())"""))
            self.click("#functions button", "@" + name)
            self.assertEqual(self.details()[0], "cse @" + name)
            self.assertEqual(self.browser.evaluate("""
              [...document.querySelectorAll("html, section")]
              .filter((node) => node.scrollWidth > node.clientWidth).length"""), 0)
            heights = self.browser.evaluate(
                '[...document.querySelectorAll("td.name")].map((cell) => cell.offsetHeight)')
            self.assertLess(max(heights), 1.5 * min(heights))
            self.assertIn(len(max(self.call("texts", "#advice td"), key=len)), range(80, 300))

    def test_a_frame_costs_by_pixels_not_by_spans(self):
        count, width = 100000, 1200
        self.open(trace(*loop(1, 1, [1] * count, (f"f{i}" for i in range(count)))), width=width)
        self.assertIn(len(self.call("frame")), range(width, 5 * width))
        self.search("f77777")
        self.browser.press("Enter")
        self.assertIn("cse @f77777", [text for _, text, _ in self.call("frame")])

    def test_the_critical_path_is_underlined(self):
        self.open(XYZ)
        color = self.browser.evaluate('new Painter(timeline).theme("critical")')
        self.assertIn(["fillRect", 72, color], self.call("frame"))
