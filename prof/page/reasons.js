// Why work on a module was spread over the workers or not, and what would change that.

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function remedyFor({ declare, flag, limit, whole }) {
  if (declare)
    return [" If it holds, use ", element("code", `--declare=${shellWord(declare)}`), "."];
  if (flag === "auto-split") return [" Use ", element("code", "--auto-split=true"), "."];
  if (limit === whole) return limit ? [" No declaration would help."] : [];
  return limit && whole ? [` No declaration would help, since ${limit}.`] : [];
}

// Returns the parts of a few sentences.
function explain(reason) {
  const { shards, whole, limit } = reason;
  if (shards && !whole) return [`It was split into ${plural(shards, "shard")}.`];
  if (whole) return [`It ran whole, since ${whole}.`, ...remedyFor(reason)];
  return [limit ? `It was held to one thread, since ${limit}.` : "A declaration would speed it up.",
    ...remedyFor(reason)];
}

// A row of the report's table stands for the runs of a pass that had one reason.
function showModulePasses({ report, top }, timeline) {
  const runs = [...timeline.reasons].sort(([a], [b]) => lengthOf(b) - lengthOf(a));
  const longestRun = ({ pass, whole = "" }) =>
    runs.find(([span, reason]) => span.pass === pass && reason.whole === whole) ?? [];
  byId("modules-section").hidden = !report.module_passes.length;
  fillTable("modules", [
    { heading: "Pass", kind: "name",
      cell: (entry) => link(entry.pass ?? "", () => timeline.visit(longestRun(entry)[0])) },
    { heading: "How it ran", kind: "prose",
      cell: (entry) => element("div", ...explain(longestRun(entry)[1] ?? entry)) },
    ...timeColumns("All work in it", "Of work", "time_s", report.work_s),
  ], report.module_passes, top);
}
