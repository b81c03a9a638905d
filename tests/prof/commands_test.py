"""braid-prof's answers, on traces for which they are known."""

from support import ODD_NAMES, Case, edge, loop, span, task, trace

PARSE = span("phase", "parse", 0, 20)
TAIL = trace(PARSE, *loop(1, 20, [10, 10, 10, 10, 40]))


def milliseconds(seconds):
    return round(1000 * seconds, 3)


def totals(report):
    return [milliseconds(report[key]) for key in ("wall_s", "work_s", "span_s")]


def rows(table, key="time_s"):
    return [(row.get("pass"), row.get("function"), milliseconds(row[key])) for row in table
            if milliseconds(row[key])]


class ReportTest(Case):
    def test_totals_and_tables(self):
        report = self.prof("report", self.save(TAIL))
        self.assertEqual(totals(report), [100, 100, 60])
        self.assertEqual(rows(report["critical_path"]), [("cse", "e", 40), ("parse", None, 20)])
        self.assertEqual(rows(report["passes"]), [("cse", None, 80), ("parse", None, 20)])
        self.assertEqual(rows(report["functions"])[:2], [(None, "e", 40), (None, "a", 10)])

    def test_waiting_is_not_work(self):
        report = self.prof("report", self.save(trace(
            PARSE, span("join", "join", 20, 45, group=1), *task(2, 1, "a", 21, 10),
            span("sleep", "sleep", 32, 30), span("sleep", "sleep", 0, 19, tid=1),
            *task(3, 1, "b", 22, 40, tid=1), span("sleep", "sleep", 63, 50, tid=1), workers=3)))
        self.assertEqual(totals(report), [65, 70, 60])
        self.assertEqual([milliseconds(row["busy_s"]) for row in report["threads"]], [30, 40, 0])

    def test_a_trace_without_counts_has_steals_only_under_work_stealing(self):
        moved = span("task", "task", 1, 9, tid=1, id=2, group=1, stolen_from=0)
        for policy, steals in (("steal", 1), ("fifo", 0)):
            path = self.save(trace(span("join", "join", 0, 11, group=1), moved, workers=2,
                                   policy=policy))
            row = self.prof("report", path)["threads"][1]
            self.assertEqual((row["steals"], row["from_others"]), (steals, 1))
            self.assertNotIn("sleeps", row)

    def test_load_is_warned_of(self):
        for cpu_ms, is_loaded in ((50, True), (95, False)):
            busy = span("pass", "cse", 0, 100) | {"tdur": 1000 * cpu_ms}
            waiting = span("gpu", "job", 100, 900) | {"tdur": 1000}
            path = self.save(trace(busy, waiting))
            report = self.prof("report", path)
            self.assertEqual((report["cpu_share"], report["under_load"]), (cpu_ms / 100, is_loaded))
            text = self.run_tool("braid-prof", "report", path).stdout
            self.assertEqual("had a CPU only 50% of the time" in text, is_loaded)

    def test_the_critical_path_follows_edges(self):
        report = self.prof("report", self.save(
            trace(*loop(1, 1, [25, 10, 5, 20]), edge(3, 5), edge(4, 5))))
        self.assertEqual(rows(report["critical_path"])[:2], [("cse", "d", 20), ("cse", "b", 10)])
        self.assertEqual(totals(report)[2], 31)

    def test_functions_are_named_by_their_module(self):
        events = [span("pipeline", "m", 10 * i, 9, op="builtin.module", symbol=name)
                  for i, name in enumerate("xy")]
        events += [span("pass", "cse", 10 * i + 1, 7 + i, op="func.func", symbol="f")
                   for i in range(2)]
        report = self.prof("report", self.save(trace(*events)))
        self.assertEqual(rows(report["functions"])[:2], [(None, "y::f", 8), (None, "x::f", 7)])

    def test_advice_is_ranked_by_gain(self):
        whole = span("pass", "canonicalize", 100, 200, op="builtin.module",
                     declare="pass p splits", children=100, largest_child=1, ops_before=100)
        path = self.save(trace(*loop(1, 20, [10, 10, 10, 10, 40], cost=1), PARSE, whole))
        advice = self.prof("report", path, "-j2")["advice"]
        gains = [(tip["kind"], milliseconds(tip["gain_s"])) for tip in advice]
        self.assertIn(("declare", 100), gains)
        self.assertIn(("order-from", 20), gains)
        self.assertEqual(gains, sorted(gains, key=lambda gain: -gain[1]))
        text = self.run_tool("braid-prof", "report", path, "-j2").stdout
        self.assertIn("'canonicalize' ran on one thread", text)
        self.assertIn("no calibration", text)

    def test_names_cannot_drive_a_terminal(self):
        path = self.save(trace(*loop(1, 1, range(1, 8), ODD_NAMES), command="\x1b\x9b"))
        text = self.run_tool("braid-prof", "report", path).stdout
        self.assertIn("@two\\0Alines\\1B[2J", text)
        self.assertNotRegex(text, "[\x1b\x9b]")


class SimulateTest(Case):
    def wall(self, document, *flags):
        return milliseconds(self.prof("simulate", self.save(document), *flags)["wall_s"])

    def test_workers_policies_and_orders(self):
        for flags, expected in [("-j1", 100), ("-j2", 60), ("-j2 --order=source", 80),
                                ("-j2 --sched=fifo", 80), ("-j2 --sched=fifo --order=cost", 60),
                                ("-j9 --sched=serial", 100), ("-j4 --sched=static", 70)]:
            self.assertEqual(self.wall(TAIL, *flags.split()), expected, flags)
        curve = self.prof("simulate", self.save(TAIL))["curve"]
        self.assertEqual([(p["workers"], milliseconds(p["wall_s"])) for p in curve],
                         [(1, 100)] + [(2**i, 60) for i in range(1, 9)])

    def test_what_if(self):
        for flags, expected in [("--faster-pass=cse", 40), ("--faster-pass=parse=4", 45),
                                ("--faster-function=@e", 40), ("--faster-function=a", 60),
                                ("--faster-pass=cse --faster-function=e=0.5", 60)]:
            self.assertEqual(self.wall(TAIL, "-j8", *flags.split()), expected, flags)

    def test_measured_costs_replace_wrong_estimates(self):
        misjudged = trace(PARSE, *loop(1, 20, [10, 10, 10, 10, 40], cost=1))
        self.assertEqual(self.wall(misjudged, "-j2"), 80)
        self.assertEqual(self.wall(misjudged, "-j2", "--order=measured"), 60)

    def test_a_shared_group_is_divisible_and_counted_once(self):
        verifier = trace(span("join", "join", 0, 80.001, group=1, shared=1),
                         span("task", "task", 0.001, 80, id=2, group=1),
                         span("join", "join", 80.001, 0.001, group=1, shared=1))
        self.assertEqual([self.wall(verifier, f"-j{n}") for n in (1, 8)], [80, 10])


class DiffTest(Case):
    def test_changes_are_matched_by_name_and_ranked(self):
        paths = self.save(TAIL), self.save(trace(PARSE, *loop(1, 20, [15, 13, 10], "eaz")), "b")
        diff = self.prof("diff", *paths, "--top=0")
        self.assertEqual(milliseconds(diff["wall"]["change_s"]), -42)
        self.assertEqual(rows(diff["passes"], "change_s"), [("cse", None, -42)])
        self.assertEqual([row[1:] for row in rows(diff["functions"], "change_s")],
                         [("e", -25), ("b", -10), ("c", -10), ("d", -10), ("z", 10), ("a", 3)])
        self.assertRegex(self.run_tool("braid-prof", "diff", *paths).stdout,
                         r"25.0 ms faster +-62.5%  @e\n(.*gone.*\n){3}.* slower +new  @z")


class CommandLineTest(Case):
    def test_mistakes_are_explained(self):
        self.save(TAIL, "t")
        for line, status, message in [
                ("", 2, "name a command"), ("t", 2, "'t' is not a command"),
                ("diff t", 2, "two traces"), ("html t", 2, "needs -o"),
                ("report t --sched=fifo", 2, "report does not take --sched"),
                ("report t --nope", 2, "unknown option '--nope'"),
                ("simulate t -j0", 2, "from 1 to 1024"), ("simulate t -j", 2, "needs a value"),
                ("simulate t --sched=x", 2, "are steal"), ("simulate t --order=x", 2, "measured"),
                ("simulate t --faster-pass=cse=0", 2, "factor"),
                ("simulate t --faster-pass=e", 1, "no pass 'e'"),
                ("html t -o ./t", 1, "would replace the trace"),
                ("html t -o /dev/full", 1, "cannot write")]:
            self.assertIn(message, self.run_tool("braid-prof", *line.split(), status=status).stderr)
