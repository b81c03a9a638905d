// A build: its compiles over time and by rank. Each links to this page with its number in the
// address, so the browser's history needs no help.

const AXIS_STEPS = 4;

const nameOf = ({ program = "unknown", file, failed, interrupted }) =>
  [program, file, failed && (interrupted ? "(interrupted)" : "(failed)")].filter(Boolean).join(" ");

const insideOf = ({ wall_s, outside_s = 0 }) => wall_s - outside_s;

function place(node, start, length, whole) {
  node.style.left = `${100 * start / whole}%`;
  node.style.width = `${100 * length / whole}%`;
  return node;
}

function barOf(compile, outside, wall) {
  const { number, start_s, wall_s } = compile;
  const title = `${nameOf(compile)}\n${formatSeconds(wall_s)}, ` +
    `${formatShare(insideOf(compile), wall_s)} in MLIR's passes`;
  const bar = linkToPage({ compile: number }, title,
    ...outside.map(([start, length]) => place(element("i"), start, length, wall_s)),
    element("span", compile.file?.split("/").at(-1) ?? nameOf(compile)));
  return place(styled(compile.failed ? "bar failed" : "bar", bar), start_s, wall_s, wall);
}

// A compile takes the first row that is free when it starts.
function showBars({ compiles, wall_s }, outside) {
  const rows = [];
  for (const compile of [...compiles].sort((a, b) => a.start_s - b.start_s)) {
    let row = rows.find(({ end }) => end <= compile.start_s);
    if (!row) rows.push(row = { node: byId("bars").appendChild(element("div")) });
    row.end = compile.start_s + compile.wall_s;
    row.node.append(barOf(compile, outside[compile.number - 1], wall_s));
  }
  for (let step = 0; step <= AXIS_STEPS; step++)
    byId("axis").append(element("span", formatDuration(wall_s * 1e9 * step / AXIS_STEPS, 0)));
}

function slowestFunctionOf({ number, functions: [entry] }) {
  if (!entry) return "";
  const text = `@${entry.function}`;
  return linkToPage({ compile: number, function: entry.function }, text, text);
}

function showBuild({ report, outside, top, trace }) {
  showTitle(`a build of ${plural(report.num_compiles, "compile")}`, trace);
  byId("compile-view").hidden = true;
  byId("build-view").hidden = false;
  showTotals({
    compiles: formatNumber(report.num_compiles),
    wall: formatSeconds(report.wall_s),
    together: formatSeconds(report.compiles_s),
    ...outsideTotal(report.outside_s, report.compiles_s),
  });
  if (report.compiles.some((compile) => compile.cut_off))
    warn("The trace of a compile is cut off.");
  warnOfDrops(report.dropped_events);
  showBars(report, outside);
  fillTable("compiles", [
    countColumn("No.", "number"),
    { heading: "Compile", kind: "name",
      cell: (compile) =>
        linkToPage({ compile: compile.number }, compile.command, nameOf(compile)) },
    { heading: "Wall", kind: "number", cell: ({ wall_s }) => formatSeconds(wall_s) },
    { heading: "In MLIR's passes", kind: "number",
      cell: (compile) => formatShare(insideOf(compile), compile.wall_s) },
    { heading: "Slowest function", kind: "name", cell: slowestFunctionOf },
  ], report.compiles, top);
  fillTable("build-passes", [
    { heading: "Pass or phase", kind: "name", cell: (entry) => entry.pass ?? "" },
    ...timeColumns("Own time", "Of work", "time_s", report.work_s),
  ], report.passes, top);
}
