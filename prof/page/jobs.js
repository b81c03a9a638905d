// LLVM's jobs: the parts of an object, each with its steps and the function that holds it up.

const JOB_STEPS = ["translate", "optimize", "generate"];

function findJobs(spans) {
  const jobs = new Map();
  for (const span of spans) {
    let task = span.category === "llvm" && span.parent;
    while (task && task.category !== "task") task = task.parent;
    if (!task) continue;
    if (!jobs.has(task)) jobs.set(task, { task, steps: new Map(), functions: new Map() });
    const { steps, functions } = jobs.get(task);
    if (span.parent === task) steps.set(span.name, (steps.get(span.name) ?? 0) + lengthOf(span));
    if (span.symbol) functions.set(span.symbol, (functions.get(span.symbol) ?? 0) + span.own);
  }
  return [...jobs.values()].sort((a, b) => lengthOf(b.task) - lengthOf(a.task));
}

function showJobs({ top }, timeline) {
  const jobs = findJobs(timeline.spans);
  const slowest = ({ functions }) =>
    [...functions].reduce((best, each) => (each[1] > best[1] ? each : best), ["", -1])[0];
  const time = (heading, nsOf) =>
    ({ heading, kind: "number", cell: (job) => formatDuration(nsOf(job) ?? 0) });
  byId("jobs-section").hidden = !jobs.length;
  fillTable("jobs", [
    { heading: "Slowest function", kind: "name",
      cell: (job) => link(slowest(job) ? `@${slowest(job)}` : "data", () => timeline.visit(job.task)) },
    time("Job", ({ task }) => lengthOf(task)),
    ...JOB_STEPS.map((step) =>
      time(step[0].toUpperCase() + step.slice(1), ({ steps }) => steps.get(step))),
  ], jobs, top);
}
