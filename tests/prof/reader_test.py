"""Which files braid-prof reads, and what it says of the others."""

import gzip
import json

from support import HERE, ODD_NAMES, Case, loop, span, task, trace

FIXTURE = HERE / "version1.json"


class ReaderTest(Case):
    def refusal(self, content):
        result = self.run_tool("braid-prof", "report", self.save(content), status=1)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_a_version_1_trace_still_opens(self):
        report = self.prof("report", FIXTURE, "--top=0")
        spans = [e for e in json.loads(FIXTURE.read_text())["traceEvents"] if e["ph"] == "X"]
        wall_us = max(e["ts"] + e["dur"] for e in spans if e["cat"] != "sleep")
        self.assertAlmostEqual(report["wall_s"], wall_us / 1e6)
        self.assertEqual(report["workers"], 2)
        self.assertEqual({row["function"] for row in report["functions"]}, {"leaf", "left", "top"})

    def test_every_command_opens_the_traces_of_earlier_releases(self):
        for name, last_pass in [("version1", "braid-inline"), ("version1_nested", "cse"),
                                ("version1_split", "cse")]:
            with self.subTest(name):
                path = HERE / f"{name}.json"
                report = self.prof("report", path, "--top=0")
                self.assertIn(last_pass, [row["pass"] for row in report["passes"]])
                self.assertGreater(self.prof("simulate", path, "-j4")["wall_s"], 0)
                diff = self.prof("diff", path, FIXTURE)
                self.assertEqual(diff["wall"]["before_s"], report["wall_s"])
                self.run_tool("braid-prof", "html", path, "-o", "page.html")
                self.assertIn(last_pass, (self.folder / "page.html").read_text())

    def test_any_spelling_gives_the_same_report(self):
        document = trace(*loop(1, 1, range(1, 8), ODD_NAMES), command="x\ty/z")
        document["extra"] = [{"a": [None, True, False, -1.5e-3, 10**30, {}, []]},
                             {"traceEvents": loop(2, 9, [1], ["nested"])}]
        plain = json.dumps(document)
        expected = self.prof("report", self.save(document))
        self.assertEqual([row["function"] for row in expected["functions"]], ODD_NAMES[::-1])
        document["traceEvents"].reverse()
        for text in [json.dumps(document, indent="\t", sort_keys=True).replace("\n", "\r\n"),
                     json.dumps(document, ensure_ascii=False, separators=(" , ", " : ")),
                     "\ufeff" + plain + "\n\n",
                     plain.replace("/", "\\/").replace('"ts"', '"\\u0074s"'),
                     plain.replace('"dur": 2000,', '"dur": 0.2E+4,')]:
            self.assertNotEqual(text, plain)
            self.assertEqual(self.prof("report", self.save(text.encode())), expected)
        self.assertEqual(self.prof("report", self.save(gzip.compress(plain.encode()))), expected)
        piped = self.run_tool("braid-prof", "report", "-", "--json", stdin=plain)
        self.assertEqual(json.loads(piped.stdout), expected)

    def test_a_null_character_does_not_end_a_name(self):
        report = self.prof("report", self.save(trace(*task(2, 1, "a\0b", 0, 5))))
        self.assertEqual([row["function"] for row in report["functions"]], ["a\ufffdb"])

    def test_every_prefix_opens_with_its_whole_events_once_it_has_the_version(self):
        text = json.dumps(trace(span("pass", "\U0001f600", 0, 5), note=None)).encode()
        has_version, has_span = text.index(b"}}") + 2, text.index(b"}}]") + 2
        for length in range(1, has_version):
            self.assertIn("is cut short at line 1", self.refusal(text[:length]), text[:length])
        for length in range(has_version, len(text)):
            result = self.run_tool("braid-prof", "report", self.save(text[:length]), "--json")
            self.assertIn("warning: '" + str(self.folder / "trace.json") + "' is cut off",
                          result.stderr)
            report = json.loads(result.stdout)
            self.assertEqual((report["cut_off"], report["work_s"]),
                             (True, 0.005 if length >= has_span else 0), text[:length])

    def test_every_command_opens_a_trace_that_is_cut_off(self):
        text = FIXTURE.read_bytes()
        for content in [text[:text.index(b"otherData") - 500], gzip.compress(text)[:-200]]:
            path = self.save(content)
            for command in [["report"], ["simulate"], ["diff", FIXTURE], ["html", "-o", "p.html"]]:
                self.assertIn("is cut off", self.run_tool("braid-prof", *command, path).stderr)
            report = self.prof("report", path)
            self.assertEqual(report["workers"], 2)
            self.assertTrue(report["functions"])

    def test_other_files_are_named_for_what_they_are(self):
        text = FIXTURE.read_text()
        for content, message in [
                (b"", "not a Braid trace: it is empty"),
                (b"func.func @f()", "not a Braid trace"),
                (b"[1, 2]", "not a Braid trace"),
                (b'{"a":' + b"[" * 100000 + b"]" * 100000 + b"}", "not a Braid trace"),
                ({"traceEvents": [span("", "clang", 0, 1)]}, "not a Braid trace"),
                (gzip.compress(text.encode())[:-8] + b"\xff" * 8, "compressed data is damaged"),
                (text.encode("utf-16"), "if it is UTF-16, convert it"),
                (text.replace("},\n", "}\n", 1).encode(), "not valid JSON at line 3"),
                ((text + text).encode(), "not valid JSON"),
                (trace(version=3), "a version 3 trace, and this Braid reads up to version 2"),
                (trace(*(span("pass", "p", i, 10**5 - 2 * i) for i in range(30000))), "deeply")]:
            self.assertIn(message, self.refusal(content))
        for path, message in [("missing", "cannot open 'missing'"), (".", "Is a directory")]:
            self.assertIn(message, self.run_tool("braid-prof", "report", path, status=1).stderr)

    def test_dropped_events_are_stated_and_tasks_without_a_join_still_count(self):
        path = self.save(trace(*task(2, 1, "f", 0, 5), dropped_events=12))
        result = self.run_tool("braid-prof", "report", path, "--json")
        self.assertIn("dropped 12 events", result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual((report["dropped_events"], report["work_s"]), (12, 0.005))
