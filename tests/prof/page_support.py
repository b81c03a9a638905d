"""What the tests of the page share."""

import json
import tempfile
import unittest

from browser import CHROMIUM, Browser
from support import Case, compile_of, loop, span, trace

HELPERS = """
const texts = (selector) => [...document.querySelectorAll(selector)].map((n) => n.textContent);
const view = () => [timeline.start, timeline.length].map((ns) => Math.round(ns / 1e6));
function centerOf(selector, text) {
  const node = [...document.querySelectorAll(selector)]
    .find((each) => text === null || each.textContent === text);
  node.scrollIntoView({ block: "nearest" });
  const { left, top, width, height } = node.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}
function pointAt(ms, row) {
  const { left, top } = timeline.canvas.getBoundingClientRect();
  return { x: left + GUTTER + (ms * 1e6 - timeline.start) / timeline.nsPerPixel,
    y: top + timeline.rows[row].top + ROW / 2 };
}
// What a frame draws, in order, as [method, first argument, color].
function frame() {
  const prototype = CanvasRenderingContext2D.prototype, seen = [];
  const { fillRect, fillText } = prototype;
  for (const method of ["fillRect", "fillText"])
    prototype[method] = function (first) { seen.push([method, first, this.fillStyle]); };
  timeline.draw();
  Object.assign(prototype, { fillRect, fillText });
  return seen;
}
"""

# The rows are: parse and the join, the tasks, and the passes.
XYZ = trace(span("phase", "parse", 0, 20), *loop(1, 20, [10, 30, 40], "xyz"))
PASS_ROW = 2
BUILD = trace(*compile_of(1, "a.f90", 0, 10, [4, 6], 10),
              *compile_of(2, "src/b.f90", 20, 20, [10, 30, 20], 20),
              *compile_of(3, "c.f90", 120, 10, [4, 6], 10), version=2)
MAINS = trace(*loop(1, 0, [10, 40, 20, 5], ["main", "main_loop", "domain", "Main"]),
              span("pass", "sccp", 75, 25, op="func.func", symbol="main"))


def dynamic(symbol, start_ms, length_ms, tid):
    return span("dynamic", "func.func", start_ms, length_ms, tid, op="func.func", symbol=symbol)


@unittest.skipUnless(CHROMIUM, "needs Chromium")
class PageCase(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.browser = Browser(folder.name)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])

    def open(self, document, *flags, **screen):
        page = self.folder / "page.html"
        self.run_tool("braid-prof", "html", self.save(document), "-o", page, *flags)
        self.browser.open(page, **screen)
        self.browser.evaluate(HELPERS)

    def call(self, function, *arguments):
        return self.browser.evaluate(f"{function}(...{json.dumps(arguments)})")

    def click(self, selector, text=None):
        self.browser.click(self.call("centerOf", selector, text))

    def details(self):
        return self.call("texts", "#details p")

    def matches(self):
        return sorted(self.browser.evaluate(
            'timeline.matches.filter((s) => s.category === "pass").map(labelOf)'))

    def search(self, text):
        self.browser.evaluate('byId("search").focus(), byId("search").select()')
        self.browser.call("Input.insertText", text=text)
        return self.matches()

    def tooltip(self):
        return self.browser.evaluate('byId("tooltip").hidden ? null : byId("tooltip").textContent')
