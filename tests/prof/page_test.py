"""The page that braid-prof html writes, in headless Chromium."""

import json
import os
import re
import shutil
import unittest
from urllib.parse import unquote

from support import ODD_NAMES, Case, loop, span, trace

CHROMIUM = shutil.which("chromium")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--window-size=1200,900"] + (["--no-sandbox"] if os.geteuid() == 0 else [])

# Runs after the page's own script. A test's script returns what the test is to check.
HARNESS = """<script>
const canvas = byId("timeline"), box = canvas.getBoundingClientRect();
const at = (part, y) => ({ clientX: box.left + GUTTER + part * (box.width - GUTTER),
  clientY: box.top + y });
function type(text) {
  byId("search").value = text;
  byId("search").dispatchEvent(new Event("input"));
  return byId("matches").textContent;
}
function calls(method) {
  const prototype = CanvasRenderingContext2D.prototype, real = prototype[method], seen = [];
  prototype[method] = function (first) { seen.push([first, this.fillStyle]); };
  timeline.draw();
  prototype[method] = real;
  return seen;
}
let result;
try { result = (() => { %s })(); } catch (error) { result = error.stack; }
document.body.dataset.result = encodeURIComponent(JSON.stringify(result));
</script></body>"""


@unittest.skipUnless(CHROMIUM, "needs Chromium")
class PageTest(Case):
    def evaluate(self, document, script):
        page = self.folder / "page.html"
        self.run_tool("braid-prof", "html", self.save(document), "-o", page)
        page.write_bytes(page.read_bytes().replace(b"</body>", (HARNESS % script).encode()))
        dom = self.run_tool(CHROMIUM, *FLAGS, f"--user-data-dir={self.folder / 'browser'}",
                            "--dump-dom", page.as_uri()).stdout
        result = json.loads(unquote(re.search('<body data-result="(.*?)"', dom)[1]))
        self.assertIsInstance(result, dict)
        return result

    def test_names_stay_text_and_nothing_is_fetched(self):
        document = trace(*loop(1, 1, range(11, 18), ODD_NAMES), command="</script><b>")
        self.assertEqual(self.evaluate(document, """return {
          functions: [...byId("functions").querySelectorAll("button")].map((b) => b.textContent),
          command: byId("command").textContent,
          foreign: document.querySelectorAll("img, b, [src], [href]").length,
          found: type("<IMG"),
          points: byId("curve").querySelectorAll("circle").length,
        };"""), {"functions": ["@" + name for name in reversed(ODD_NAMES)],
                 "command": "</script><b>", "foreign": 0, "found": "1 span", "points": 9})

    def test_hover_zoom_and_search(self):
        document = trace(span("phase", "parse", 0, 20), *loop(1, 20, [10, 30, 40], "xyz"))
        result = self.evaluate(document, """
          const view = () => [timeline.start, timeline.length].map((ns) => Math.round(ns / 1e6));
          const hover = (part) => {
            canvas.dispatchEvent(new PointerEvent("pointermove", at(part, AXIS + 2.8 * ROW)));
            return byId("tooltip").textContent;
          };
          const result = { tips: [hover(0.4), hover(0.9)] };
          result.marks = calls("fillRect").filter(([, c]) => c === timeline.theme("critical"));
          canvas.dispatchEvent(new WheelEvent("wheel", { ...at(0.5, 30), deltaY: -277.3 }));
          result.zoomed = view();
          type("@z");
          byId("search").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
          result.found = view();
          byId("reset").click();
          return { ...result, reset: view() };""")
        self.assertEqual(result["tips"], ["cse @y\npass, 30.0 ms at 30.0 ms",
                                          "cse @z\npass, 40.0 ms at 60.0 ms\non the critical path"])
        self.assertGreaterEqual(len(result["marks"]), 2)
        self.assertEqual([result[key] for key in ("zoomed", "found", "reset")],
                         [[25, 50], [50, 50], [0, 100]])

    def test_a_frame_costs_by_pixels_not_by_spans(self):
        count = 100000
        document = trace(*loop(1, 1, [1] * count, (f"f{i}" for i in range(count))))
        result = self.evaluate(document, """
          const result = { width: box.width, rectangles: calls("fillRect").length };
          timeline.searchFor("f77777");
          return { ...result, labels: calls("fillText").map(([text]) => text) };""")
        self.assertGreater(result["rectangles"], result["width"])
        self.assertLess(result["rectangles"], 5 * result["width"])
        self.assertIn("cse @f77777", result["labels"])
