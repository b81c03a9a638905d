// Usage: node check.mjs TRACE...
// Chrome DevTools' trace engine must show every span of each trace on its thread.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { analyzeEvents } from "@paulirish/trace_engine/analyze-trace.mjs";

const describe = (spans) => spans.map((s) => JSON.stringify([s.tid, s.ts, s.name, s.args])).sort();

for (const path of process.argv.slice(2)) {
  const { traceEvents } = JSON.parse(readFileSync(path, "utf8"));
  const spans = describe(traceEvents.filter(({ ph }) => ph === "X"));
  const { data } = (await analyzeEvents(traceEvents)).parsedTrace;
  const threads = [...data.Renderer.processes.get(traceEvents[0].pid).threads];
  for (const [tid, thread] of threads) assert.equal(thread.name, `worker ${tid}`);
  const shown = threads.flatMap(([, thread]) => thread.entries)
    .filter((entry) => entry.ph === "X" && data.Renderer.entryToNode.has(entry));
  assert.deepEqual(describe(shown), spans);
  console.log(`${path}: ${shown.length} spans on ${threads.length} threads`);
}
