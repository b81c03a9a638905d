// The totals and the tables, from what `braid-prof report --json` prints.

const OUTSIDE_SPANS = "(other)"; // as in tree.c

const OP_COLUMNS = [["Ops before", "ops_before"], ["After", "ops_after"]].map(([heading, key]) =>
  ({ heading, kind: "number", cell: (entry) => (key in entry ? formatNumber(entry[key]) : "") }));

function showTotals(totals) {
  for (const [name, value] of Object.entries(totals))
    byId("totals").append(element("div", element("dt", name), element("dd", value)));
}

function warnOfDrops(count) {
  if (count) warn(`The trace dropped ${plural(count, "event")}, so these figures are incomplete.`);
}

// Tabs are narrow, so what differs between them comes first.
function showTitle(subject, trace) {
  document.title = [subject, trace, "Braid profile"].filter(Boolean).join(" \u2013 ");
}

const outsideTotal = (outside, whole) => ({ "outside MLIR's passes": formatShare(outside, whole) });

function showHeading(report, trace) {
  const prefix = report.simulated ? "simulated " : "";
  showTitle(prefix + (report.file?.split("/").at(-1) ?? ""), trace);
  if (report.simulated) {
    byId("heading").append(" of a simulated run");
    byId("timeline-title").textContent = "Simulated timeline";
    byId("workers-title").textContent = "Simulated workers";
  }
  showTotals({
    [`${prefix}workers`]: formatNumber(report.workers),
    [`${prefix}wall`]: formatSeconds(report.wall_s),
    ...("outside_s" in report ? outsideTotal(report.outside_s, report.wall_s) : {}),
    work: formatSeconds(report.work_s),
    span: formatSeconds(report.span_s),
    parallelism: formatRatio(report.parallelism),
  });
  byId("command").textContent = report.command;
  if (report.cut_off) warn("The trace is cut off; this is what it has.");
  else if (report.failed) warn("The run failed; this is what it did until then.");
  if (report.under_load) warn(report.load_warning);
  warnOfDrops(report.dropped_events);
}

// Names are shortened. Flags stay whole, so that they can be copied.
const adviceText = ({ text }) =>
  Object.assign(element("div", text.replace(/(?<!\S)[@']\S+/g, shorten)), { title: text });

function showAdvice(report) {
  byId("advice-title").textContent = "Advice: predicted gain, out of " +
    `${formatSeconds(report.predicted_wall_s)} on ${plural(report.predicted_workers, "worker")}` +
    (report.assumed_flags.length ? `, with ${report.assumed_flags.join(" ")}` : "");
  fillTable("advice", [
    { heading: "Change", kind: "prose", cell: adviceText },
    ...timeColumns("Gain", "Of wall", "gain_s", report.predicted_wall_s),
  ], report.advice);
}

// `follow(query)` shows the spans that a row stands for.
function showReport({ report, top, trace }, follow) {
  const linkColumn = (heading, queryFor) => ({
    heading,
    kind: "name",
    cell(entry) {
      const query = queryFor(entry);
      return entry.pass === OUTSIDE_SPANS ? query.text : link(query.text, () => follow(query));
    },
  });
  showHeading(report, trace);
  showAdvice(report);
  fillTable("critical", [
    linkColumn("Pass and function", (entry) =>
      criticalQuery(entry.pass ?? "", entry.function ?? "")),
    ...timeColumns("Own time", "Of span", "time_s", report.span_s),
  ], report.critical_path, top);
  fillTable("passes", [
    linkColumn("Pass or phase", (entry) => passQuery(entry.pass ?? "")),
    ...timeColumns("Own time", "Of work", "time_s", report.work_s),
    ...(report.passes.some((entry) => entry.ops_before) ? OP_COLUMNS : []),
  ], report.passes, top);
  fillTable("functions", [
    linkColumn("Function", (entry) => functionQuery(entry.function)),
    ...timeColumns("Own time", "Of work", "time_s", report.work_s),
  ], report.functions, top);
  fillTable("workers", [
    { heading: "Thread", kind: "name", cell: ({ tid }) => threadName(tid) },
    ...timeColumns("Busy", "Of wall", "busy_s", report.wall_s),
    countColumn("Tasks", "tasks"),
    countColumn("Steals", "steals"),
  ], report.threads);
  byId("caveat").textContent = report.caveat;
}
